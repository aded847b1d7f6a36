//! Whether the controllers in a Nav2 parameter file can follow a path that reverses.

use std::collections::BTreeMap;

use crate::ros::arguments;
use crate::settings::{Planning, Reversing, Robot, Value};

const CONTROLLER_NODE: &str = "controller_server";

/// Nav2's controllers, the key that lets each reverse, and whether it does by default.
const STOCK: [(&str, &str, bool); 4] = [
    ("RegulatedPurePursuitController", "allow_reversing", false),
    ("GracefulController", "allow_backward", false),
    ("DWBLocalPlanner", "min_vel_x", false),
    ("MPPIController", "vx_min", true),
];

/// The warning for the parameter files that this process was started with, in a robot's namespace.
pub fn reversing_warning<'a>(
    namespace: &str,
    robot: &Robot,
    planners: impl IntoIterator<Item = &'a Planning>,
) -> Option<String> {
    let controllers = arguments::peer_parameters(namespace, CONTROLLER_NODE).ok()?;
    planners.into_iter().find_map(|planning| check(&controllers, robot, planning))
}

/// A warning if paths may lead backwards, and the controller server's parameters show that it cannot follow them.
pub fn check(parameters: &BTreeMap<String, Value>, robot: &Robot, planning: &Planning) -> Option<String> {
    let default_ids = ["FollowPath".into()];
    let ids = parameters.get("controller_plugins").map_or(&default_ids[..], Value::items);
    let keys: Vec<_> = ids.iter().filter_map(|id| forbidding_key(parameters, &id.to_string())).collect();
    (planning.minds_heading(robot) && planning.reversing != Reversing::Never && !keys.is_empty()).then(|| {
        format!(
            "Paths may lead backwards, but the controller cannot reverse. \
            Change {} in {CONTROLLER_NODE}, or give the planner `reversing: never`",
            keys.join(" and ")
        )
    })
}

/// The key that keeps a controller from reversing. Nothing is assumed of controllers from elsewhere.
fn forbidding_key(parameters: &BTreeMap<String, Value>, id: &str) -> Option<String> {
    // A rotation shim shares its section with the controller behind it or, after Jazzy, has that in a section within.
    let places = [(".primary_controller", ".plugin"), ("", ".primary_controller"), ("", ".plugin")];
    let (section, class) = places.into_iter().find_map(|(within, key)| {
        Some((format!("{id}{within}"), parameters.get(&format!("{id}{within}{key}"))?.to_string()))
    })?;
    let (_, key, by_default) = STOCK.into_iter().find(|(name, ..)| class.ends_with(name))?;
    let key = format!("{section}.{key}");
    let reverses = parameters.get(&key).map_or(by_default, |value| match *value {
        Value::Bool(is_allowed) => is_allowed,
        Value::Double(speed) => speed < 0.0,
        Value::Integer(speed) => speed < 0,
        _ => true,
    });
    (!reverses).then_some(key)
}
