//! Keeping a round body out of keepout zones that were not inflated. The search over poses takes them for walls.

use super::context::Context;
use super::leg::Failed;
use super::memory::RouteMemory;
use super::outcome::{Failure, Note, Plan};
use super::request::Request;
use super::tour;
use crate::costmap::CostView;

/// Plans so that the body stays out of the zones or, if that leaves no route, its centre does.
///
/// Inflating the zones takes a copy of the costs, so it is done only if the path without that comes near one.
pub(super) fn plan(context: &Context, request: &Request, mut memory: Option<&mut RouteMemory>) -> Result<Plan, Failed> {
    let costs = context.costs;
    if context.body.has_heading || !costs.may_lack_margins() {
        return tour::plan(context, request, memory);
    }
    let entry = |plan: &Plan| costs.first_in_margin(&plan.poses.iter().map(|pose| pose.position).collect::<Vec<_>>());
    let before = memory.as_deref().cloned();
    let direct = tour::plan(context, request, memory.as_deref_mut())?;
    if entry(&direct).is_none() {
        return Ok(direct);
    }

    let mut margins = std::mem::take(&mut context.scratch.borrow_mut().margins);
    margins.update(costs);
    let mut plan_on = |other: CostView| {
        if let (Some(memory), Some(before)) = (&mut memory, &before) {
            memory.clone_from(before);
        }
        tour::plan(&context.with(other, context.settings), request, memory.as_deref_mut())
    };
    let outcome = match plan_on(costs.with_margins(&margins)) {
        Err(Failed(error, _)) if !matches!(error.failure, Failure::Timeout | Failure::Cancelled) => {
            plan_on(costs.with_costs(&margins.opened())).map(|mut plan| {
                plan.notes.extend(entry(&plan).map(Note::OverlapsKeepout));
                plan
            })
        }
        outcome => outcome,
    };
    context.scratch.borrow_mut().margins = margins;
    outcome
}
