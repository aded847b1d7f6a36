//! Plans as a robot gets them: after other work has emptied the caches.

use std::hint::black_box;

use astar_planner::internals::*;

use crate::case::{Case, mean, medians, time};
use crate::{Filter, maps};

/// More than any cache holds.
const OTHER_WORK_BYTES: usize = 128 << 20;
const TURNS: usize = 3;

pub fn table(filter: &Filter) {
    println!("| Map | Warm ms | Cold ms | Cold, on bare costs as in the plugin | Cold replan on those |");
    println!("|---|---|---|---|---|");
    let mut other_work = vec![0_u8; OTHER_WORK_BYTES];
    for name in ["nav2_depot", "nav2_warehouse", "nav2_100by100_20", "cob_plant"] {
        let Some(map) = filter.wants_row(name).then(|| maps::real(name)).flatten() else { continue };
        let (case, planner) = (Case::new(name, map, Settings::default()), Planner::default());
        let (own, Settings { robot, inflation, .. }) = (case.costmap.view(), &case.settings);
        let curve = CostCurve::new(robot, inflation, own.geometry().resolution());
        let copy = own.costs().to_vec();
        let bare = CostView::new(own.geometry(), &copy, robot).with_curve(Some(&curve)).fully_inflated(true);

        let mut passes = <[Vec<_>; 4]>::default();
        for _ in 0..TURNS {
            let mut pass = |costs: CostView, is_cold: bool, memory: &mut RouteMemory| {
                let plan = |&ends| {
                    if is_cold {
                        black_box(&mut other_work).iter_mut().step_by(64).for_each(|byte| *byte ^= 1);
                    }
                    let options = PlanOptions { memory: Some(memory), cancelled: None };
                    time(|| planner.plan_with(costs, &Case::request(ends), options).result().is_ok())
                };
                case.ends.iter().map(plan).collect()
            };
            passes[1].push(pass(own, true, &mut RouteMemory::default()));
            passes[0].push(pass(own, false, &mut RouteMemory::default()));
            let mut memory = RouteMemory::default();
            passes[2].push(pass(bare, true, &mut memory));
            passes[3].push(pass(bare, true, &mut memory));
        }
        let figures = passes.map(|passes| format!("{:.3}", mean(&medians(&passes))));
        println!("| {name} | {} |", figures.join(" | "));
    }
}
