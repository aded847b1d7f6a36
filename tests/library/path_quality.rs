//! Paths beside those that Nav2's planners gave for the same queries.

use std::collections::BTreeMap;

use astar_planner::internals::*;
use serde::Deserialize;

use crate::support::{World, shared, shared_map};

#[derive(Clone, Debug, Default, Deserialize)]
struct Measures {
    planner: String,
    query: usize,
    error_code: u16,
    length: Option<f64>,
    cost: Option<f64>,
    clearance: Option<f64>,
    turning: Option<f64>,
    sharpest: Option<f64>,
}

fn turns(points: &[GridPoint]) -> impl Iterator<Item = f64> {
    points.windows(3).map(|corner| (corner[1] - corner[0]).angle(&(corner[2] - corner[1])))
}

fn measure(world: &World, query: usize, plan: &Plan) -> Measures {
    let (costs, geometry) = (world.costmap.view(), world.costmap.geometry());
    let points: Vec<_> = plan.poses.iter().map(|pose| GridPoint::new(pose.position.x, pose.position.y)).collect();
    let fine = resample(&points, geometry.resolution() / 4.0, |_, _| true);
    let total: f64 = fine
        .iter()
        .map(|&point| f64::from(costs.cost(geometry.cell_at(Point::new(point.x, point.y)).unwrap()).min(252)))
        .sum();
    Measures {
        planner: "ours".into(),
        query,
        error_code: 0,
        length: Some(plan.length()),
        cost: Some(plan.length() * (1.0 + 4.0 * total / fine.len() as f64 / 252.0)),
        clearance: Some(clearance(costs, &plan.poses)),
        turning: Some(turns(&points).sum()),
        sharpest: Some(turns(&resample(&points, 0.25, |_, _| true)).fold(0.0, f64::max).to_degrees()),
    }
}

#[test]
#[ignore = "needs ../shared"]
fn paths_are_as_short_and_clear_as_navfns_and_turn_less_than_any_nav2_planners() {
    for (name, turning) in
        [("nav2_tb3_sandbox", 0.9), ("nav2_depot", 0.6), ("nav2_warehouse", 0.6), ("nav2_100by100_20", 0.6)]
    {
        let table = |kind| csv::Reader::from_path(shared(&format!("nav2/baseline/{name}.{kind}.csv"))).unwrap();
        let mut rows: Vec<Measures> = table("nav2").deserialize().map(Result::unwrap).collect();
        let world = World::new(shared_map(name));
        for (index, query) in table("queries").deserialize().enumerate() {
            let [start_x, start_y, goal_x, goal_y]: [f64; 4] = query.unwrap();
            let plan = world.plan(Point::new(start_x, start_y), Point::new(goal_x, goal_y)).unwrap();
            world.assert_drivable(&plan.poses);
            rows.push(measure(&world, index, &plan));
        }
        let failed: Vec<_> = rows.iter().filter(|row| row.error_code != 0).map(|row| row.query).collect();
        // Ours as a share of NavFn's, and of the least of Nav2's.
        let shares = |measure: fn(&Measures) -> Option<f64>| {
            let mut totals = BTreeMap::<&str, f64>::new();
            for row in rows.iter().filter(|row| !failed.contains(&row.query)) {
                *totals.entry(&row.planner).or_default() += measure(row).unwrap();
            }
            let ours = totals.remove("ours").unwrap();
            (ours / totals["navfn"], ours / totals.into_values().fold(f64::INFINITY, f64::min))
        };
        assert!(shares(|row| row.length).0 <= 1.002, "{name}");
        assert!(shares(|row| row.cost).0 <= 1.002, "{name}");
        assert!(shares(|row| row.clearance).0 >= 0.98, "{name}");
        assert!(shares(|row| row.turning).1 <= turning, "{name}");
        assert!(shares(|row| row.sharpest).1 <= 0.9, "{name}");
    }
}
