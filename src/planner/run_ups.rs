//! Mending a polygon's path that a stock controller would drive into a wall: with a straight run out of the start
//! or into the goal, and with more room on the way.

use super::rehearsal::{LOOKAHEAD, first_mishap, pursue};
use super::scratch::LastSearch;
use super::vehicle::Vehicle;
use crate::collision::Frame;
use crate::map::GridPose;
use crate::motion::track::{self, Gear, Track};
use crate::motion::{Choice, Effort, Manoeuvre, Model, Searches};
use crate::path;
use crate::settings::Reversing;

/// The lengths of the straight runs, in lookaheads, as they are tried.
const RUNS: [f64; 3] = [0.0, 1.3, 2.2];
/// The turns on the spot, in radians to either side, between such a run and the pose at its end.
const TURNS: [f64; 14] = [0.0, 0.05, 0.1, 0.2, 0.35, 0.55, 0.8, 1.05, 1.3, 1.57, 1.9, 2.3, 2.7, 3.0];
/// A mishap within so many metres of an end is put down to that end.
const NEAR_AN_END: f64 = 1.2;
const CAUTIONS: [f64; 2] = [1.7, 2.6];
/// The mended path may be so many metres longer, or this share.
const LONGEST_DETOUR: (f64, f64) = (3.0, 0.35);

/// Where the controller hits a wall.
#[derive(Clone, Copy)]
enum Mishap {
    AtStart,
    AtGoal,
    OnTheWay,
}

/// Other poses between the same ends, if these need mending and can be mended.
pub(super) fn mend(vehicle: &Vehicle, poses: &[GridPose]) -> Option<Vec<GridPose>> {
    let mishap = place_of_mishap(&vehicle.model, poses)?;
    let scratch = &mut *vehicle.context.scratch.borrow_mut();
    let searches = scratch.poses.get_or_insert_default();
    let cells = std::mem::take(&mut searches.cells);
    let mended = try_in_turn(vehicle, poses, mishap, searches);
    if mended.is_some() {
        scratch.last_search = Some(LastSearch::Poses);
    } else {
        searches.cells = cells;
    }
    mended
}

/// Each attempt takes more care where the last one went wrong.
fn try_in_turn(
    vehicle: &Vehicle,
    poses: &[GridPose],
    mut mishap: Mishap,
    searches: &mut Searches,
) -> Option<Vec<GridPose>> {
    let (metre, length, mut mishaps) = (vehicle.model.metre, path::grid_length(poses), [0; 3]);
    let longest = length + (LONGEST_DETOUR.0 * metre).max(LONGEST_DETOUR.1 * length);
    loop {
        mishaps[mishap as usize] += 1;
        // Every attempt is cautious.
        mishaps[Mishap::OnTheWay as usize] = mishaps[Mishap::OnTheWay as usize].max(1);
        let [at_start, at_goal, on_the_way] = mishaps;
        let model = Model { caution: *CAUTIONS.get(on_the_way - 1)?, ..vehicle.model };
        let runs = [*RUNS.get(at_start)?, *RUNS.get(at_goal)?].map(|lookaheads| lookaheads * LOOKAHEAD * metre);
        let other = plan(vehicle, model, [poses[0], poses[poses.len() - 1]], runs, searches)?;
        match place_of_mishap(&vehicle.model, &other) {
            None if path::grid_length(&other) <= longest => return Some(other),
            place => mishap = place.unwrap_or(mishap),
        }
    }
}

fn place_of_mishap(model: &Model, poses: &[GridPose]) -> Option<Mishap> {
    let index = first_mishap(model, poses)?;
    let distances = [
        (path::grid_length(&poses[..=index]), Mishap::AtStart),
        (path::grid_length(&poses[index..]), Mishap::AtGoal),
        (NEAR_AN_END * model.metre, Mishap::OnTheWay),
    ];
    distances.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, mishap)| mishap)
}

fn plan(
    vehicle: &Vehicle,
    model: Model,
    ends: [GridPose; 2],
    runs: [f64; 2],
    searches: &mut Searches,
) -> Option<Vec<GridPose>> {
    let [outs, ins] = [(ends[0], runs[0]), (ends[1], -runs[1])].map(|(end, run)| run_ups(&model, end.into(), run));
    let [starts, goals] = [&outs, &ins].map(|tracks| tracks.iter().map(|(_, choice)| *choice).collect::<Vec<_>>());
    let model = Model { ends: [starts.first()?.0.position, goals.first()?.0.position], ..model };
    let manoeuvre = Manoeuvre {
        model,
        steps: vehicle.steps,
        reversing: Reversing::Never,
        starts: &starts,
        goals: &goals,
        tolerance: 0.0,
        effort: Effort::Hasty,
    };
    let between = manoeuvre.plan(searches).ok()?;
    let [out, into] = [(&outs, between[0]), (&ins, between[between.len() - 1])]
        .map(|(tracks, joint)| tracks.iter().find(|(_, choice)| choice.0.position == joint.position).map(|it| &it.0));
    let track = [out?.split_last()?.1, &between, &into?[1..]].concat();
    Some(track::sample(&track, path::pose_spacing(model.body.costs.geometry())))
}

/// The straight runs of this length from a pose, or to it if that is negative, that the controller gets along.
/// Each comes with its other end, the cheapest first.
fn run_ups(model: &Model, end: Frame, length: f64) -> Vec<(Track, Choice)> {
    if length == 0.0 {
        return vec![(vec![end], (end, 0.0))];
    }
    let run_up = |turn: f64| {
        let mut track: Track = [end].into_iter().chain(track::arc(end, 0.0, turn)).collect();
        let far = track[track.len() - 1].advanced(length);
        track.push(far);
        if length < 0.0 {
            track.reverse();
        }
        let price = model.price_track(&track, [Gear::Forward; 2], f64::INFINITY)?;
        let poses = track::sample(&track, path::pose_spacing(model.body.costs.geometry()));
        pursue(model, &poses, 0, poses.len()).is_none().then_some((track, (far, price.cost)))
    };
    let mut run_ups: Vec<_> = TURNS.iter().chain(&TURNS.map(|turn| -turn)[1..]).copied().filter_map(run_up).collect();
    run_ups.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
    run_ups
}
