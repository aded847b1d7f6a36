//! Zones, and keeping to one side.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use astar_planner::internals::*;
use fastrand::Rng;

use crate::drives::{car, street};
use crate::inspector::{Inspector, RECT, polygon};
use crate::plain;
use crate::support::*;

fn read(bytes: impl AsRef<[u8]>) -> Result<Zones, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Zones::load(&file).map_err(|error| error.to_string())
}

fn zones(entries: &[&str]) -> Zones {
    read(format!("zones: [{{{}}}]", entries.join("}, {"))).unwrap()
}

fn robots() -> [Settings; 3] {
    [Settings::default(), polygon(RECT), car(Reversing::Anywhere)]
}

/// 10 x 10 m, with a block in the middle that leaves an aisle of 2.5 m all round.
fn ring_road() -> OccupancyGrid {
    with(
        with(OccupancyGrid::filled(geometry(200, 200), 100), block(2..=197, 2..=197), 0),
        block(52..=147, 52..=147),
        100,
    )
}

const SOUTH: &str = "name: aisle 3, kind: one_way, yaw: 0, polygon: [[3, 0], [7, 0], [7, 2.6], [3, 2.6]]";
const NORTH: &str = "name: north, kind: one_way, yaw: 0, polygon: [[3, 7.4], [7, 7.4], [7, 10], [3, 10]]";
const STAIRS: &str = "name: stairs, kind: keepout, polygon: [[5, 7], [5.01, 7], [5.01, 11], [5, 11]]";

fn random_zone(rng: &mut Rng, geometry: &Geometry) -> String {
    let (centre, size) = (geometry.centre(random_cell(rng, geometry)), 0.3 + 2.5 * rng.f64());
    let corners = (0..5).map(|corner| {
        Pose { position: centre, yaw: f64::from(corner) * TAU / 5.0 }
            .transform(Point::new(size * (0.3 + rng.f64()), 0.0))
    });
    let corners: Vec<_> = corners.map(|corner| [corner.x, corner.y]).collect();
    let yaw =
        if rng.bool() { rng.f64() * 6.0 } else { (geometry.origin().yaw + f64::from(rng.u8(..4)) * FRAC_PI_2) % TAU };
    let rule = match rng.u8(..8) {
        0 => "keepout".into(),
        1 => format!("avoid, cost: {}", rng.u8(1..100)),
        _ => format!("one_way, yaw: {yaw}"),
    };
    format!("kind: {rule}, polygon: {corners:?}")
}

fn random_site(rng: &mut Rng, settings: Settings) -> World {
    let map = random_map(rng, 140);
    let entries: Vec<_> = (0..rng.usize(1..6)).map(|_| random_zone(rng, map.geometry())).collect();
    World::with(
        map,
        changed!(settings, planning.zones_file = zones(&entries.iter().map(String::as_str).collect::<Vec<_>>())),
    )
}

/// The rule at a point, from the polygons alone.
fn rule_at(zones: &Zones, point: Point) -> Option<Rule> {
    let holds = |zone: &&Zone| {
        encloses(
            &zone.polygon.iter().map(|at| GridPoint::new(at.x, at.y)).collect::<Vec<_>>(),
            GridPoint::new(point.x, point.y),
        )
    };
    zones.all().iter().rfind(holds).map(|zone| zone.rule)
}

/// The most metres that a path goes against the flow in one go, well inside a zone.
fn metres_against(zones: &Zones, plan: &Plan) -> f64 {
    let lost = plan.poses.windows(2).scan(0.0_f64, |lost, pair| {
        let (way, rule) = (pair[1].position - pair[0].position, rule_at(zones, pair[0].position));
        let is_deep = [(0.04, 0.0), (-0.04, 0.0), (0.0, 0.04), (0.0, -0.04)]
            .iter()
            .all(|&(x, y)| rule_at(zones, pair[0].position + Vector::new(x, y)) == rule);
        let progress = match rule {
            Some(Rule::OneWay(yaw)) if is_deep => way.dot(&Vector::new(yaw.cos(), yaw.sin())),
            _ => 0.0,
        };
        *lost = (*lost - progress - 0.04 * way.norm()).max(0.0);
        Some(*lost)
    });
    lost.fold(0.0, f64::max)
}

#[test]
fn routes_under_zones_cost_what_dijkstras_do_from_either_end() {
    holds(250, 500, |rng| {
        let world = random_site(rng, if rng.clone().bool() { point_robot() } else { Settings::default() });
        let attempt = world.attempt((0.0, 0.0), (0.0, 0.0));
        let (costs, mut search, steps) =
            (attempt.costs(), TileSearch::default(), StepCosts::new(&world.settings.planning));
        let floor: Vec<_> =
            costs.geometry().window().cells().filter(|&cell| steps.passable(costs.cost(cell))).collect();
        let Some(&start) = rng.choice(&floor) else { return 0 };
        let best = plain::dijkstra(costs, &Query { steps, sources: vec![start.into()], goal: start });
        let check = |_: &u32| {
            let goal = *rng.choice(&floor).unwrap();
            let forwards = search.search(costs, &Query { steps, sources: vec![start.into()], goal }, Limits::NONE).ok();
            let backwards = search.search(
                costs,
                &Query { steps: steps.reversed(), sources: vec![goal.into()], goal: start },
                Limits::NONE,
            );
            let cost = best[costs.geometry().index(goal)];
            assert_eq!(
                [forwards.as_ref().map(|route| route.cost), backwards.as_ref().ok().map(|route| route.cost)],
                [cost; 2]
            );
            for known in forwards.iter().chain(&backwards) {
                let query = Query { steps, sources: vec![start.into()], goal };
                let again = search.search_below(costs, &query, known, known.cost + 1, Limits::NONE).unwrap().unwrap();
                assert_eq!(steps.route_cost(costs, &again.cells), cost.map(u64::from));
            }
            assert_eq!(forwards.and_then(|route| steps.route_cost(costs, &route.cells)), cost.map(u64::from));
            cost.is_some()
        };
        (0..4).filter(check).count() as u32
    });
}

#[test]
fn no_path_of_any_drive_goes_against_the_flow_or_into_a_keepout_zone() {
    holds(150, 90, |rng| {
        let (settings, side) = (robots()[[0, 0, 0, 1, 2][rng.usize(..5)]].clone(), *rng.choice(Side::ALL).unwrap());
        let world = random_site(rng, changed!(settings, planning.keep_side = side, planning.max_planning_time = 1.0));
        let (inspector, zones) = (Inspector::new(&world), &world.settings.planning.zones_file);
        let is_out = |point| rule_at(zones, point) != Some(Rule::Keepout);
        let mut pose = || inspector.random_pose(rng, |pose| inspector.keeps(pose, 0.1) && is_out(pose.position));
        let requests: Vec<_> = (0..2).filter_map(|_| Some(Request::new(pose()?, pose()?))).collect();
        let check = |request: &&Request| {
            let Ok(plan) = world.ask(request) else { return false };
            if !matches!(plan.notes.first(), Some(Note::Escaped { .. })) {
                inspector.assert_promise(request, &plan);
                assert!(metres_against(zones, &plan) < 0.06, "{} m", metres_against(zones, &plan));
                assert!(plan.poses.iter().all(|pose| is_out(pose.position)));
            }
            true
        };
        requests.iter().filter(check).count() as u32
    });
}

#[test]
fn a_one_way_aisle_is_taken_one_way_and_left_lawfully() {
    for settings in robots() {
        let world = World::with(ring_road(), changed!(settings.clone(), planning.zones_file = zones(&[SOUTH])));
        assert!(world.inspected((1.5, 1.3, 0.0), (8.0, 1.3, 0.0)).length() < 7.0);
        let back = [(8.7, 1.5, FRAC_PI_2), (5.0, 1.3, 0.0)].map(|start| world.inspected(start, (1.3, 2.0, -FRAC_PI_2)));
        assert!(
            back.iter()
                .all(|plan| plan.length() > 17.0 && metres_against(&world.settings.planning.zones_file, plan) < 0.01)
        );
        let unlawful = World::with(ring_road(), settings).plan((8.0, 1.3, PI), (1.5, 1.3, PI)).unwrap();
        assert!(!world.planner().invalid_poses(&world.costmap, &unlawful.poses).is_empty());
    }
}

#[test]
fn a_one_way_zone_may_be_crossed_straight() {
    let lane = "kind: one_way, yaw: 1.57, polygon: [[4, -1], [6, -1], [6, 11], [4, 11]]";
    for settings in robots() {
        let world = World::with(open(200), changed!(settings, planning.zones_file = zones(&[lane])));
        for (from, to, yaw) in [(1.0, 9.0, 0.0), (9.0, 1.0, PI)] {
            assert_close(world.inspected((from, 5.0, yaw), (to, 5.0, yaw)).length(), 8.0, 0.01);
        }
    }
}

#[test]
fn the_zone_in_the_way_is_named() {
    let closed = with(ring_road(), block(100..=101, 148..=199), 100);
    for settings in robots() {
        let why = |map: &OccupancyGrid, entries: &[&str]| {
            let world = World::with(map.clone(), changed!(settings.clone(), planning.zones_file = zones(entries)));
            world.explain((8.5, 1.3, PI), (1.5, 1.3, PI)).to_string()
        };
        for (map, entries) in
            [(&closed, &[SOUTH][..]), (&ring_road(), &[NORTH, SOUTH]), (&ring_road(), &[STAIRS, SOUTH])]
        {
            assert!(
                why(map, entries).starts_with("only the one-way zone `aisle 3` is in the way, at (6."),
                "{}",
                why(map, entries)
            );
        }
        let barrier = "name: spill, kind: keepout, polygon: [[2, 0], [2.7, 0], [2.7, 2.7], [2.69, 2.7], [2.69, 0.01]]";
        assert!(why(&closed, &[barrier]).starts_with("only the keepout zone `spill`"));
        assert!(
            why(&closed, &[SOUTH, barrier]).starts_with("only zones are in the way, first the one-way zone `aisle 3`")
        );
        assert!(!why(&with(closed.clone(), block(100..=101, 0..=60), 100), &[SOUTH]).contains("zone"));
    }
}

#[test]
fn an_avoided_zone_and_a_graded_mask_cost_what_nav2s_filter_does() {
    let mask = with(open(200), block(80..=119, 60..=139), 70);
    let mut filtered = World::new(open(200));
    filtered.costmap.set_filters(vec![KeepoutFilter { mask: Arc::new(mask.clone()), ceiling: LETHAL }]);
    let folder = tempfile::tempdir().unwrap();
    let pixels: Vec<_> = mask.data().iter().map(|&value| value as u8).collect();
    std::fs::write(folder.path().join("m.pgm"), [b"P5 200 200 255\n".as_slice(), &pixels].concat()).unwrap();
    let yaml = "{image: m.pgm, mode: raw, resolution: 0.05, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.25}";
    std::fs::write(folder.path().join("m.yaml"), yaml).unwrap();
    let canteen = "kind: avoid, cost: 70, polygon: [[4, 3], [6, 3], [6, 7], [4, 7]]";
    for settings in [
        settings!(inflation.keepout_file = folder.path().join("m.yaml").display().to_string()),
        settings!(planning.zones_file = zones(&[canteen])),
    ] {
        let world = World::with(open(200), settings);
        let attempt = world.attempt((1.0, 5.0), (9.0, 5.0));
        assert!(attempt.costs().costs() == filtered.costmap.view().costs());
        assert!(attempt.result().unwrap().length() > 8.5);
    }
}

#[test]
fn zones_follow_a_map_that_changes_and_a_later_one_wins() {
    let gate = "kind: avoid, cost: 1, polygon: [[4, 7], [6, 7], [6, 10], [4, 10]]";
    let mut world = World::with(ring_road(), settings!(planning.zones_file = zones(&[STAIRS, gate])));
    assert!(world.plan((1.3, 8.7), (8.7, 8.7)).unwrap().length() < 8.0);
    world.costmap.update_map(block(120..=120, 148..=197), &[100; 50]).unwrap();
    assert!(world.plan((1.3, 8.7), (8.7, 8.7)).unwrap().length() > 17.0);
    world.settings.planning.zones_file = zones(&[SOUTH]);
    assert!(world.plan((8.7, 8.7), (1.3, 8.7)).is_err());
}

#[test]
fn a_zones_file_reads_as_people_type_it_or_names_the_fault() {
    let clean = zones(&[SOUTH]);
    let typed = "\u{feff}# Hall A\r\nzones:\r\n- name: \"aisle 3\"\r\n  kind: One-Way\r\n  yaw: '0.0'\r\n  polygon:\r\n  - [3,0]\r\n  - [7.0, 0]\r\n  - [7, 2.6]  # door\r\n  - [3, 2.6]";
    assert_eq!(read(typed).unwrap().all(), clean.all());
    assert!(read("zones:").unwrap().all().is_empty());
    for (from, to, cause) in [
        ("one_way", "oneday", "`kind`"),
        ("yaw: 0", "yaw: 90", "radians"),
        ("yaw: 0", "yew: 0", "`yew`"),
        ("yaw: 0", "yaw: 0, yaw: 1", "twice"),
        ("one_way, yaw: 0", "avoid, cost: 100", "1 to 99"),
        ("[7, 0], [7, 2.6]", "[7, 2.6], [7, 0]", "cross"),
        ("[7, 0]", "[7,0,5]", "`polygon`"),
        ("[7, 0]", "[.nan, 0]", "`polygon`"),
    ] {
        let error = read(format!("zones: [{{{}}}]", SOUTH.replace(from, to))).unwrap_err();
        assert!(error.contains("zone `aisle 3`") && error.contains(cause), "{error}");
    }
    let mut settings = settings!(planning.zones_file = clean.clone());
    assert!(settings.set("zones_file", &"/no/such.yaml".into()).unwrap_err().to_string().contains("such.yaml"));
    assert_eq!(settings.planning.zones_file, clean);
}

fn y_at(plan: &Plan, x: f64) -> f64 {
    plan.poses.iter().map(|pose| pose.position).min_by(|a, b| (a.x - x).abs().total_cmp(&(b.x - x).abs())).unwrap().y
}

#[test]
fn opposing_robots_pass_clear_of_each_other() {
    for settings in robots() {
        for (side, sign) in [(Side::Right, 1.0), (Side::Left, -1.0)] {
            let world = World::with(street(40, &[]), changed!(settings.clone(), planning.keep_side = side));
            let [east, west] = [(1.0, 9.0, 0.0), (9.0, 1.0, PI)]
                .map(|(from, to, yaw)| world.inspected((from, 2.0, yaw), (to, 2.0, yaw)));
            assert!(
                [4.5, 5.0, 5.5].iter().all(|&x| sign * (y_at(&west, x) - y_at(&east, x)) > 0.7),
                "{}",
                y_at(&east, 5.0)
            );
            assert!(east.poses[..east.poses.len() - 1].windows(2).all(|pair| {
                turn_between(pair[0].yaw, pair[1].yaw).abs() < 0.06 || pair[0].position == pair[1].position
            }));
        }
    }
}

#[test]
fn doors_are_still_taken_in_the_middle_and_open_floor_straight() {
    let right = settings!(planning.keep_side = Side::Right);
    let map = with(with(street(40, &[]), block(100..=101, 20..=59), 100), block(100..=101, 32..=47), 0);
    let plan = World::with(map, right.clone()).inspected((0.7, 1.55), (9.3, 1.55));
    assert_close(y_at(&plan, 5.05), 2.0, 0.04);
    assert!(y_at(&plan, 2.0) < 1.7);
    assert_close(World::with(open(200), right).inspected((1.0, 1.0), (9.0, 7.0)).length(), 10.0, 1e-6);
}

#[test]
fn a_robot_that_replans_stays_on_its_side() {
    let mut world = World::with(street(40, &[]), settings!(planning.keep_side = Side::Right));
    let mut robot = Point::new(0.7, 2.0);
    for _ in 0..11 {
        robot = world.replan(robot, (9.5, 2.0)).poses[10].position;
    }
    assert!(robot.y < 1.65, "{robot}");
}
