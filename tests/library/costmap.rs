//! Inflation against the formula and against Nav2's own costmaps.

use astar_planner::internals::*;
use fastrand::Rng;
use proptest::prelude::*;

use crate::plain;
use crate::search::random_query;
use crate::support::*;

fn random_settings(rng: &mut Rng) -> Settings {
    settings!(
        robot.robot_radius = rng.f64() * 0.5,
        inflation.inflation_radius = rng.f64().powi(3) * 4.0,
        inflation.cost_scaling_factor = rng.f64() * 8.0,
        inflation.inflate_unknown = rng.bool(),
        inflation.track_unknown_space = rng.bool()
    )
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn costs_follow_the_formula_on_exact_distances(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let (mut map, mut settings) = (random_map(&mut rng, 150), random_settings(&mut rng));
        if seed.is_multiple_of(10) {
            // Distances that need the widest integers.
            (map, settings.inflation.inflation_radius, settings.inflation.cost_scaling_factor) = (with(open(400), block(9..=9, 30..=40), 100), 15.0, 0.1);
        }
        let geometry = *map.geometry();
        let walls: Vec<_> = geometry.window().cells().filter(|&cell| map.data()[geometry.index(cell)] == 100).collect();
        let inscribed = settings.robot.inscribed_radius();
        let costmap = inflate(map.clone(), &settings).unwrap();
        for cell in (0..1000).map(|_| random_cell(&mut rng, &geometry)) {
            let distance = plain::distance_to(&walls, cell.centre());
            let inflated = match distance * CELL {
                0.0 => 254,
                metres if metres <= inscribed => 253,
                _ if distance > (settings.inflation.inflation_radius / CELL).ceil() => 0,
                metres => (252.0 * (-settings.inflation.cost_scaling_factor * (metres - inscribed)).exp()) as u8,
            };
            let unknown = map.data()[geometry.index(cell)] == -1 && settings.inflation.track_unknown_space;
            let stays_unknown = unknown && inflated < if settings.inflation.inflate_unknown { 1 } else { 253 };
            prop_assert_eq!(costmap.view().cost(cell), if stays_unknown { 255 } else { inflated });
        }
    }

    #[test]
    fn any_changes_leave_the_costmap_that_a_fresh_start_gives(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let mut settings = random_settings(&mut rng);
        let mut costmap = inflate(random_map(&mut rng, 300), &settings).unwrap();
        for _ in 0..8 {
            match rng.u8(..6) {
                0 => costmap = costmap.with_map(random_map(&mut rng, 300)).unwrap(),
                1 => {
                    settings = random_settings(&mut rng);
                    costmap.configure(&settings.robot, &settings.inflation).unwrap();
                }
                _ => {
                    let geometry = *costmap.geometry();
                    let window = Window::around([0; 2].map(|_| random_cell(&mut rng, &geometry)));
                    let data: Vec<_> = (0..window.area()).map(|_| if rng.u8(..) == 0 { 100 } else { 0 }).collect();
                    let before = costmap.clone();
                    let changed = costmap.update_map(window, &data).unwrap();
                    let is_same = |cell| changed.contains(cell) || before.view().cost(cell) == costmap.view().cost(cell);
                    prop_assert!(geometry.window().cells().all(is_same));
                }
            }
            let query = random_query(&mut rng, costmap.view(), 1);
            let search = |costs| query.as_ref().map(|query| TileSearch::default().search(costs, query, Limits::NONE));
            prop_assert_eq!(search(costmap.view()), search(bare(costmap.geometry(), costmap.view().costs())));
            prop_assert!(costmap.view().costs() == inflate(costmap.map().clone(), &settings).unwrap().view().costs());
        }
    }

    #[test]
    fn margins_follow_any_changes_of_costs_that_lack_them(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let (mut map, mut settings, mut margins) = (random_map(&mut rng, 400), Settings::default(), Margins::default());
        for _ in 0..8 {
            let geometry = *map.geometry();
            match rng.u8(..6) {
                0 => map = random_map(&mut rng, 400),
                1 => settings.robot.robot_radius = rng.f64() * 0.5,
                _ => (0..3).for_each(|_| {
                    let window = Window::new(random_cell(&mut rng, &geometry), rng.i32(1..30), rng.i32(1..30));
                    map.fill(window, rng.choice([-1, 0, 100]).unwrap());
                }),
            }
            let plain: Vec<_> = map.data().iter().map(|&value| match value { -1 => UNKNOWN, 100 => LETHAL, _ => FREE }).collect();
            let curve = CostCurve::new(&settings.robot, &settings.inflation, CELL);
            let given = CostView::new(map.geometry(), &plain, &settings.robot).with_curve(Some(&curve));
            margins.update(given);
            let (mended, fresh) = (given.with_margins(&margins), inflate(map.clone(), &settings).unwrap());
            prop_assert!(mended.costs() == fresh.view().costs());
            let query = random_query(&mut rng, mended, 1);
            let search = |costs| query.as_ref().map(|query| TileSearch::default().search(costs, query, Limits::NONE));
            prop_assert_eq!(search(mended), search(fresh.view()));
        }
    }
}

#[test]
fn the_defaults_give_nav2s_radius_and_costs() {
    let settings = Settings::default();
    assert_close(settings.robot.inscribed_radius(), 0.225_498, 1e-6);
    let costmap = inflate(wall(), &settings).unwrap();
    assert_eq!(
        costmap.view().costs()[50..66],
        [254, 253, 253, 253, 253, 234, 201, 173, 149, 128, 110, 95, 81, 70, 60, 0]
    );
    assert_eq!([0, 1, 128, 252, 253, 254, 255].map(to_occupancy), [0, 1, 50, 98, 99, 100, -1]);
}

#[test]
fn a_footprint_replaces_the_radius() {
    let mut settings = Settings::default();
    settings.set("footprint", &Value::from("[[0.45, 0.3], [0.45, -0.3], [-0.45, -0.3], [-0.45, 0.3]]")).unwrap();
    assert_close(settings.robot.inscribed_radius(), 0.31, 1e-9);
    assert_eq!(inflate(wall(), &settings).unwrap().view().costs()[56..58], [253, 223]);
}

#[test]
fn walls_start_at_the_lethal_threshold() {
    let map = with(with(open(40), block(5..=5, 0..=0), 64), block(30..=30, 0..=0), 65);
    let costmap = inflate(map, &Settings::default()).unwrap();
    assert_eq!([5, 30].map(|x| costmap.view().costs()[x]), [0, 254]);
}

#[test]
fn refused_changes_leave_the_costmap_as_it_was() {
    let mut costmap = inflate(with(open(1000), block(5..=5, 5..=5), 100), &Settings::default()).unwrap();
    let before = costmap.view().costs().to_vec();
    let too_far = costmap.configure(&Robot::default(), &Inflation { inflation_radius: 60.0, ..Inflation::default() });
    assert!(matches!(too_far, Err(CostmapError::ReachTooFar { .. })));
    let no_mask = costmap
        .configure(&Robot::round(1.0), &Inflation { keepout_file: "nowhere.yaml".into(), ..Inflation::default() });
    assert!(no_mask.unwrap_err().to_string().starts_with("keepout_file: nowhere.yaml"));
    assert!(costmap.update_map(block(999..=1000, 0..=0), &[100; 2]).unwrap_err().to_string().contains("outside"));
    assert!(costmap.update_map(block(0..=1, 0..=0), &[100; 3]).unwrap_err().to_string().contains("needs 2 values"));
    costmap.update_map(block(0..=9, 0..=0), &[0; 10]).unwrap();
    assert!(costmap.view().costs() == before);
}

#[test]
#[ignore = "needs ../shared"]
fn costs_equal_nav2s_but_for_its_wavefronts_errors() {
    let mut compared = 0;
    for entry in std::fs::read_dir(shared("nav2/costmaps")).unwrap() {
        let path = entry.unwrap().path();
        let (map, case) = path.file_stem().unwrap().to_str().unwrap().split_once("__").unwrap();
        let Some(case) = case.strip_prefix('r') else { continue };
        let number = |index| case.split('_').nth(index).unwrap().trim_start_matches(['i', 'k']).parse().unwrap();
        let settings = settings!(
            robot.robot_radius = number(0),
            inflation.inflation_radius = number(1),
            inflation.cost_scaling_factor = number(2),
            inflation.inflate_unknown = case.ends_with("inflate_unknown"),
            inflation.track_unknown_space = !case.ends_with("no_track_unknown")
        );
        let input =
            image::open(path.with_file_name(format!("{map}__input_occupancy.png"))).unwrap().flipv().into_luma8();
        let geometry =
            Geometry::new(input.width() as usize, input.height() as usize, 0.05_f32.into(), Pose::new(0.0, 0.0, 0.0));
        let grid = OccupancyGrid::new(geometry.unwrap(), input.iter().map(|&value| value as i8).collect()).unwrap();
        let ours = raw_costs(inflate(grid, &settings).unwrap().view());
        let theirs = image::open(&path).unwrap().into_luma8();
        let differing: Vec<_> = ours.iter().zip(theirs.iter()).filter(|(ours, theirs)| ours != theirs).collect();
        assert!(differing.len() <= 25 && differing.iter().all(|(ours, theirs)| ours > theirs), "{case}: {differing:?}");
        compared += 1;
    }
    assert_eq!(compared, 8);
}
