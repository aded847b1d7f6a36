//! The services and the topic of a managed node.

use std::cell::Cell;
use std::rc::Rc;

use anyhow::Result;
use r2r::lifecycle_msgs::{msg, srv};

use super::node::{LIVE, Node};

/// The primary states, and the ones that a transition passes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Unconfigured = 1,
    Inactive = 2,
    Active = 3,
    Finalized = 4,
    Configuring = 10,
    CleaningUp = 11,
    ShuttingDown = 12,
    Activating = 13,
    Deactivating = 14,
}
use State::{
    Activating, Active, CleaningUp, Configuring, Deactivating, Finalized, Inactive, ShuttingDown, Unconfigured,
};

impl State {
    const ALL: [Self; 9] =
        [Unconfigured, Inactive, Active, Finalized, Configuring, CleaningUp, ShuttingDown, Activating, Deactivating];

    fn message(self) -> msg::State {
        msg::State { id: self as u8, label: format!("{self:?}").to_lowercase() }
    }
}

/// An id, a label, and the states from, through and to which it leads.
#[derive(Clone, Copy)]
struct Transition(u8, &'static str, [State; 3]);

const CONFIGURE: Transition = Transition(1, "configure", [Unconfigured, Configuring, Inactive]);
const ACTIVATE: Transition = Transition(3, "activate", [Inactive, Activating, Active]);
const TRANSITIONS: [Transition; 7] = [
    CONFIGURE,
    Transition(2, "cleanup", [Inactive, CleaningUp, Unconfigured]),
    ACTIVATE,
    Transition(4, "deactivate", [Active, Deactivating, Inactive]),
    Transition(5, "shutdown", [Unconfigured, ShuttingDown, Finalized]),
    Transition(6, "shutdown", [Inactive, ShuttingDown, Finalized]),
    Transition(7, "shutdown", [Active, ShuttingDown, Finalized]),
];

fn description(id: u8, label: &str, from: State, to: State) -> msg::TransitionDescription {
    let transition = msg::Transition { id, label: label.into() };
    msg::TransitionDescription { transition, start_state: from.message(), goal_state: to.message() }
}

fn descriptions(start: Option<State>) -> Vec<msg::TransitionDescription> {
    let transitions = TRANSITIONS.iter().filter(|Transition(.., [from, ..])| start.is_none_or(|start| start == *from));
    transitions.map(|&Transition(id, label, [from, through, _])| description(id, label, from, through)).collect()
}

/// Makes the node a managed one. `pass` does the work of the state that a transition passes
/// through; if it fails, the node stays where it was.
pub fn serve(node: &mut Node, autostart: bool, mut pass: impl FnMut(State) -> Result<()> + 'static) -> Result<()> {
    let shared = Rc::new(Cell::new(Unconfigured));
    let (state, events) = (Rc::clone(&shared), node.publisher("~/transition_event", LIVE)?);
    let announce = move |msg::TransitionDescription { transition, start_state, goal_state }| {
        events.publish(&msg::TransitionEvent { transition, start_state, goal_state, ..Default::default() });
    };
    let mut make = move |Transition(id, label, [from, through, to])| {
        if state.get() != from {
            return false;
        }
        announce(description(id, label, from, through));
        let passed = pass(through).inspect_err(|error| log::error!("Cannot {label}: {error:#}")).is_ok();
        let success_id = 10 * id.min(5);
        if passed {
            state.set(to);
            log::info!("The server is {}", to.message().label);
            announce(description(success_id, "transition_success", through, to));
        } else {
            announce(description(success_id + 1, "transition_failure", through, from));
        }
        passed
    };
    if autostart && make(CONFIGURE) {
        make(ACTIVATE);
    }

    node.serve::<srv::ChangeState::Service>("~/change_state", move |request| {
        let msg::Transition { id, label } = &request.transition;
        let is_meant = |known: &Transition| if label.is_empty() { known.0 == *id } else { known.1 == label };
        srv::ChangeState::Response { success: TRANSITIONS.into_iter().filter(is_meant).any(&mut make) }
    })?;
    let state = Rc::clone(&shared);
    node.serve::<srv::GetState::Service>("~/get_state", move |_| srv::GetState::Response {
        current_state: state.get().message(),
    })?;
    node.serve::<srv::GetAvailableStates::Service>("~/get_available_states", |_| srv::GetAvailableStates::Response {
        available_states: State::ALL.map(State::message).to_vec(),
    })?;
    for (name, state) in [("~/get_available_transitions", Some(shared)), ("~/get_transition_graph", None)] {
        node.serve::<srv::GetAvailableTransitions::Service>(name, move |_| srv::GetAvailableTransitions::Response {
            available_transitions: descriptions(state.as_deref().map(Cell::get)),
        })?;
    }
    Ok(())
}
