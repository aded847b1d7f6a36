//! What `keep_side` and twenty zones add to a plan.

use astar_planner::internals::*;
use fastrand::Rng;

use crate::case::{Case, mean, medians};
use crate::{Filter, maps};

const TURNS: usize = 5;

/// Of each five, three are one-way strips of 2 x 8 m, and the others a keepout and an avoided square of 2 m.
pub fn random_zones_file(case: &Case, count: usize) -> String {
    let (ends, mut rng) = (case.random_ends(count), Rng::with_seed(3));
    let zone = |(index, [corner, _]): (usize, &[Point; 2])| {
        let yaw = f64::from(rng.u8(..4)) * std::f64::consts::FRAC_PI_2;
        let (rule, length) = match index % 5 {
            0 => ("keepout".into(), 2.0),
            1 => ("avoid, cost: 50".into(), 2.0),
            _ => (format!("one_way, yaw: {yaw}"), 8.0),
        };
        let corners = [(0.0, 0.0), (length, 0.0), (length, 2.0), (0.0, 2.0)];
        let corners = corners.map(|(x, y)| Pose { position: *corner, yaw }.transform(Point::new(x, y)));
        format!("- {{kind: {rule}, polygon: {:?}}}\n", corners.map(|at| [at.x, at.y]))
    };
    ["zones:\n".into()].into_iter().chain(ends.iter().enumerate().map(zone)).collect()
}

pub fn random_zones(case: &Case, count: usize) -> Zones {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, random_zones_file(case, count)).unwrap();
    Zones::load(&file).unwrap()
}

pub fn table(filter: &Filter) {
    println!("| Map | No rules: mean ms | `keep_side`, times that | Twenty zones | Both |");
    println!("|---|---|---|---|---|");
    for name in ["nav2_depot", "nav2_warehouse", "isaac_hospital", "nav2_100by100_20"] {
        let Some(map) = filter.wants_row(name).then(|| maps::real(name)).flatten() else { continue };
        let case = Case::new(name, map, Settings::default());
        let (none, twenty) = (Zones::default(), random_zones(&case, 20));
        let rules = [(Side::None, &none), (Side::Right, &none), (Side::None, &twenty), (Side::Right, &twenty)];
        let planners = rules.map(|(keep_side, zones)| {
            Planner::new(&Planning { keep_side, zones_file: zones.clone(), ..Planning::default() })
        });
        let mut passes = <[Vec<_>; 4]>::default();
        for (index, planner) in planners.iter().enumerate().cycle().take(4 * TURNS) {
            passes[index]
                .push(case.time_pass(|ends| planner.plan(&case.costmap, &Case::request(ends)).result().is_ok()));
        }
        let [plain, side, zones, both] = passes.map(|passes| mean(&medians(&passes)));
        println!("| {name} | {plain:.3} | {:.2} | {:.2} | {:.2} |", side / plain, zones / plain, both / plain);
    }
}
