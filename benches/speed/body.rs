//! Polygon robots beside round ones of the same width.

use std::f64::consts::TAU;

use astar_planner::internals::*;
use fastrand::Rng;

use crate::case::{Case, inflate, quantile, time, with};
use crate::{Filter, maps};

const QUERIES: usize = 300;
const PASSES: usize = 3;

pub fn table(filter: &Filter) {
    println!(
        "| Map | Robot m | Planned | Circle's paths that collide | Median ms | / round | 99th percentile ms | / round |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let real = ["nav2_warehouse", "nav2_depot", "isaac_hospital"].map(|name| (name, maps::real(name), 0.9));
    let offices = [0.9, 2.0].map(|length| ("offices", Some(maps::offices(1500, 0.05)), length));
    for (name, map, length) in real.into_iter().chain(offices).filter(|(name, ..)| filter.wants_row(name)) {
        let Some(map) = map else { continue };
        let (round, mut polygon) = (with(&[("robot_radius", "0.3")]), Settings::default());
        let outline = format!("[[{0}, 0.3], [-{0}, 0.3], [-{0}, -0.3], [{0}, -0.3]]", length / 2.0);
        polygon.set("footprint", &outline.as_str().into()).unwrap();
        let case = Case::new(name, map, polygon);
        let (costs, mut rng, planner) = (case.costmap.view(), Rng::with_seed(6), Planner::default());

        // The robot stands somewhere possible, but is sent anywhere that its circle fits.
        let ends = case
            .random_ends(2 * QUERIES)
            .into_iter()
            .map(|ends| ends.map(|position| Pose { position, yaw: rng.f64() * TAU }));
        let fits =
            |[start, _]: &[Pose; 2]| Planner::new(&case.settings.planning).invalid_poses(costs, &[*start]).is_empty();
        let ends: Vec<_> = ends.filter(fits).take(QUERIES).collect();
        let round = inflate(case.costmap.map().clone(), &round).unwrap();
        let plan = |[start, goal]: [Pose; 2], costmap| planner.plan(costmap, &Request::new(start, goal));

        let [(solved, own_collide), (_, circles_collide)] = [&case.costmap, &round].map(|costmap| {
            let paths =
                ends.iter().filter_map(|&ends| Some([&ends[..1], &plan(ends, costmap).result().ok()?.poses].concat()));
            paths.fold((0, 0), |(all, bad), path| {
                (all + 1, bad + usize::from(!planner.invalid_poses(costs, &path).is_empty()))
            })
        });
        assert_eq!(own_collide, 0, "a polygon's path collides");
        // Query by query, so that a busy spell on the machine does not slow only one robot.
        let median = |ends, costmap| quantile([0; PASSES].map(|_| time(|| plan(ends, costmap).result().is_ok())), 0.5);
        let times: Vec<_> = ends.iter().map(|&ends| [&case.costmap, &round].map(|robot| median(ends, robot))).collect();
        let [ours, theirs] =
            [0, 1].map(|robot| [0.5, 0.99].map(|share| quantile(times.iter().map(|both| both[robot]), share)));
        let [median, tail] = [0, 1].map(|index| format!("{:.2} | {:.1}", ours[index], ours[index] / theirs[index]));
        println!("| {name} | {length} x 0.6 | {solved} of {} | {circles_collide} | {median} | {tail} |", ends.len());
    }
}
