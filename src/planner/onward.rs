//! The headings with which a car can pass a waypoint and still go on.

use super::vehicle::Vehicle;
use crate::collision::Frame;
use crate::motion::track::Gear;
use crate::motion::{Choice, anchor};
use crate::path;

/// How far along the next leg it aims, in turning radii, as they are tried.
const AIMS: [f64; 3] = [3.0, 1.5, 5.0];

/// Those of a waypoint's poses from which one curve joins the next leg's 2D path, each with what that costs.
/// If there are none, all of them.
pub(super) fn leading_on(vehicle: &Vehicle, stances: Vec<Choice>) -> Vec<Choice> {
    let is_open = vehicle.model.drive.least_radius() > 0.0 && stances.len() > 1;
    is_open.then(|| priced(vehicle, &stances)).flatten().unwrap_or(stances)
}

fn priced(vehicle: &Vehicle, stances: &[Choice]) -> Option<Vec<Choice>> {
    let (Vehicle { context, model, steps, .. }, next) = (vehicle, vehicle.onward?);
    let [from, to] = [stances[0].0, next.headings().next()?].map(|frame| anchor(model, steps, &[], frame));
    let route = context.search(*steps, &[from?.into()], to?).ok()?;
    let centres: Vec<_> = route.cells.iter().map(|cell| cell.centre()).collect();
    let line = path::facing_ahead(&path::smooth(model.surface, &centres, &|_, _| true));
    AIMS.into_iter().find_map(|radii| {
        let index = (radii * model.drive.radius() / path::pose_spacing(context.costs.geometry())) as usize;
        let last = Frame::new(next.position, next.yaw.unwrap_or(line[line.len() - 1].yaw));
        let aim = line.get(index).map_or(last, |&pose| pose.into());
        let price =
            |frame| model.join(frame, aim, [Gear::Forward; 2], false, f64::INFINITY).map(|(_, price)| price.cost);
        let mut choices: Vec<_> = stances.iter().filter_map(|&(frame, _)| Some((frame, price(frame)?))).collect();
        choices.sort_by(|a, b| a.1.total_cmp(&b.1));
        let cheapest = choices.first()?.1;
        Some(choices.into_iter().map(|(frame, cost)| (frame, cost - cheapest)).collect())
    })
}
