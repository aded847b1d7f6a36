//! The six parameter services. r2r's own know no ranges and cannot refuse a set as a whole.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use r2r::QosProfile;
use r2r::rcl_interfaces::{msg, srv};

use super::clock::Clock;
use super::node::{Node, Publisher};
use crate::settings::{Descriptor, Value};

const USE_SIM_TIME: Descriptor =
    Descriptor { name: "use_sim_time", description: "Whether to follow a simulator's /clock.", range: None };

// The constants of rcl_interfaces/ParameterType.
const BOOL: u8 = 1;
const INTEGER: u8 = 2;
const DOUBLE: u8 = 3;
const STRING: u8 = 4;
const BYTE_ARRAY: u8 = 5;
const BOOL_ARRAY: u8 = 6;
const INTEGER_ARRAY: u8 = 7;
const DOUBLE_ARRAY: u8 = 8;
const STRING_ARRAY: u8 = 9;

/// A node's parameters, apart from `use_sim_time`.
pub trait Parameters: Clone + 'static {
    /// A node whose place this one takes as well, and what precedes the names of its parameters here.
    const GUEST: Option<(&str, &str)> = None;

    /// Every parameter, with its full name.
    fn descriptors(&self) -> Vec<(String, Descriptor)>;
    fn get(&self, name: &str) -> Option<Value>;
    fn set(&mut self, name: &str, value: &Value) -> Result<()>;
}

/// Lets a node change its own parameters as a client would.
pub struct Served<P>(Rc<RefCell<Server<P>>>);

impl<P: Parameters> Served<P> {
    /// Changes a parameter unless it has that value, and logs a refusal.
    pub fn set(&self, name: &str, value: Value) {
        let mut server = self.0.borrow_mut();
        if server.values.get(name).as_ref() != Some(&value) {
            server.set("", &[msg::Parameter { name: name.into(), value: to_message(value) }]);
        }
    }
}

/// Serves a node's parameters, and `use_sim_time` as it was `given` on the command line.
///
/// `apply` sees the first values and every change. If it fails the node does not start, or the
/// change is refused with that reason.
pub fn serve<P: Parameters>(
    node: &mut Node,
    first: P,
    given: &BTreeMap<String, Value>,
    mut apply: impl FnMut(&P) -> Result<()> + 'static,
) -> Result<Served<P>> {
    let mut values = Values { own: first, use_sim_time: false };
    if let Some(value) = given.get(USE_SIM_TIME.name) {
        let spelt = crate::text::boolean(&value.to_string()).map(Value::Bool);
        values.set(USE_SIM_TIME.name, spelt.as_ref().unwrap_or(value))?;
    }
    apply(&values.own)?;

    let server = Rc::new(RefCell::new(Server {
        values,
        apply: Box::new(apply),
        node_name: node.ros.fully_qualified_name()?,
        clock: node.clock(),
        events: node.publisher("/parameter_events", QosProfile::parameter_events())?,
    }));
    for (owner, section) in [("~", "")].into_iter().chain(P::GUEST) {
        offer_services(node, owner, section, &server)?;
    }
    let handle = Served(Rc::clone(&server));
    node.after_spin(move |ros| {
        let source = ros.get_time_source();
        // Each call does nothing if the clock is already in that state.
        if !server.borrow().values.use_sim_time {
            source.disable_sim_time();
        } else if let Err(error) = source.enable_sim_time(ros) {
            log::error!("Cannot subscribe to /clock: {error}");
        }
    });
    Ok(handle)
}

/// Offers the parameters whose names begin with `section`, without it, as those of the node `owner`.
fn offer_services<P: Parameters>(
    node: &mut Node,
    owner: &str,
    section: &'static str,
    shared: &Rc<RefCell<Server<P>>>,
) -> Result<()> {
    macro_rules! offer {
        ($name:literal, $service:ident, |$server:ident, $request:ident| $field:ident: $answer:expr) => {
            let shared = Rc::clone(shared);
            node.serve::<srv::$service::Service>(&format!("{owner}/{}", $name), move |$request| {
                let $server = &mut *shared.borrow_mut();
                srv::$service::Response { $field: $answer }
            })?;
        };
    }
    offer!("list_parameters", ListParameters, |server, request| result: server.list(section, &request.prefixes));
    offer!("describe_parameters", DescribeParameters, |server, request| descriptors:
        request.names.iter().map(|name| server.describe(section, name)).collect());
    offer!("get_parameters", GetParameters, |server, request| values:
        request.names.iter().map(|name| server.get(section, name)).collect());
    offer!("get_parameter_types", GetParameterTypes, |server, request| types:
        request.names.iter().map(|name| server.get(section, name).type_).collect());
    offer!("set_parameters", SetParameters, |server, request| results:
        request.parameters.chunks(1).map(|one| server.set(section, one)).collect());
    offer!("set_parameters_atomically", SetParametersAtomically, |server, request| result:
        server.set(section, &request.parameters));
    Ok(())
}

#[derive(Clone)]
struct Values<P> {
    own: P,
    use_sim_time: bool,
}

impl<P: Parameters> Parameters for Values<P> {
    fn descriptors(&self) -> Vec<(String, Descriptor)> {
        [self.own.descriptors(), vec![(USE_SIM_TIME.name.into(), USE_SIM_TIME)]].concat()
    }

    fn get(&self, name: &str) -> Option<Value> {
        if name == USE_SIM_TIME.name { Some(Value::Bool(self.use_sim_time)) } else { self.own.get(name) }
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        match value {
            _ if name != USE_SIM_TIME.name => self.own.set(name, value)?,
            Value::Bool(wanted) => self.use_sim_time = *wanted,
            _ => bail!("{name} must be true or false, not `{value}`"),
        }
        Ok(())
    }
}

type Apply<P> = Box<dyn FnMut(&P) -> Result<()>>;

struct Server<P> {
    values: Values<P>,
    apply: Apply<P>,
    node_name: String,
    clock: Clock,
    events: Publisher<msg::ParameterEvent>,
}

impl<P: Parameters> Server<P> {
    fn list(&self, section: &str, prefixes: &[String]) -> msg::ListParametersResult {
        let is_under = |name: &str, prefix: &str| name == prefix || name.starts_with(&format!("{prefix}."));
        let names =
            self.values.descriptors().into_iter().filter_map(|(name, _)| Some(name.strip_prefix(section)?.to_owned()));
        let wanted = |name: &String| prefixes.is_empty() || prefixes.iter().any(|prefix| is_under(name, prefix));
        msg::ListParametersResult { names: names.filter(wanted).collect(), prefixes: Vec::new() }
    }

    fn describe(&self, section: &str, name: &str) -> msg::ParameterDescriptor {
        let mut described = msg::ParameterDescriptor {
            name: name.to_owned(),
            type_: self.get(section, name).type_,
            ..Default::default()
        };
        if let Some((_, known)) =
            self.values.descriptors().into_iter().find(|(known, _)| known.strip_prefix(section) == Some(name))
        {
            known.description.clone_into(&mut described.description);
            match known.range.map(std::ops::RangeInclusive::into_inner) {
                Some((from, to)) if described.type_ == INTEGER => {
                    described.integer_range =
                        vec![msg::IntegerRange { from_value: from as i64, to_value: to as i64, step: 1 }];
                }
                Some((from_value, to_value)) => {
                    described.floating_point_range = vec![msg::FloatingPointRange { from_value, to_value, step: 0.0 }];
                }
                None => {}
            }
        }
        described
    }

    fn get(&self, section: &str, name: &str) -> msg::ParameterValue {
        self.values.get(&format!("{section}{name}")).map(to_message).unwrap_or_default()
    }

    fn set(&mut self, section: &str, changes: &[msg::Parameter]) -> msg::SetParametersResult {
        let refusal = self.try_set(section, changes).err().map(|error| format!("{error:#}"));
        if let Some(reason) = &refusal {
            log::warn!("Refusing a parameter: {reason}");
        }
        msg::SetParametersResult { successful: refusal.is_none(), reason: refusal.unwrap_or_default() }
    }

    fn try_set(&mut self, section: &str, changes: &[msg::Parameter]) -> Result<()> {
        let mut values = self.values.clone();
        for msg::Parameter { name, value } in changes {
            let value = from_message(value).with_context(|| format!("{name} cannot take a value of that type"))?;
            values.set(&format!("{section}{name}"), &value)?;
        }
        (self.apply)(&values.own)?;
        self.values = values;

        let as_stored = |change: &msg::Parameter| msg::Parameter {
            name: format!("{section}{}", change.name),
            value: self.get(section, &change.name),
        };
        self.events.publish(&msg::ParameterEvent {
            stamp: self.clock.header("").stamp,
            node: self.node_name.clone(),
            changed_parameters: changes.iter().map(as_stored).collect(),
            ..Default::default()
        });
        Ok(())
    }
}

fn to_message(value: Value) -> msg::ParameterValue {
    let mut message = msg::ParameterValue::default();
    match value {
        Value::Bool(value) => (message.type_, message.bool_value) = (BOOL, value),
        Value::Integer(value) => (message.type_, message.integer_value) = (INTEGER, value),
        Value::Double(value) => (message.type_, message.double_value) = (DOUBLE, value),
        Value::Text(_) | Value::Map(_) => (message.type_, message.string_value) = (STRING, value.to_string()),
        Value::List(items) => {
            (message.type_, message.string_array_value) = (STRING_ARRAY, items.iter().map(Value::to_string).collect());
        }
    }
    message
}

fn from_message(message: &msg::ParameterValue) -> Option<Value> {
    Some(match message.type_ {
        BOOL => Value::Bool(message.bool_value),
        INTEGER => Value::Integer(message.integer_value),
        DOUBLE => Value::Double(message.double_value),
        STRING => Value::Text(message.string_value.clone()),
        // A client sends an empty list as whichever kind of array it tries first.
        BYTE_ARRAY => Value::List(message.byte_array_value.iter().map(|&item| Value::Integer(item.into())).collect()),
        BOOL_ARRAY => Value::List(message.bool_array_value.iter().copied().map(Value::Bool).collect()),
        INTEGER_ARRAY => Value::List(message.integer_array_value.iter().copied().map(Value::Integer).collect()),
        DOUBLE_ARRAY => Value::List(message.double_array_value.iter().copied().map(Value::Double).collect()),
        STRING_ARRAY => Value::List(message.string_array_value.iter().map(|item| item.as_str().into()).collect()),
        _ => return None,
    })
}
