//! Scans, clears and keepout filters, against a plain model that keeps a byte for each cell.

use std::collections::HashMap;
use std::sync::Arc;

use astar_planner::internals::nav2::{DataType, SensorLayer, SensorSource, Voxels};
use astar_planner::internals::*;
use fastrand::Rng;
use nalgebra::{Isometry3, Point3};
use proptest::prelude::*;

use crate::support::*;

const LAYERS: usize = 2;

struct Model {
    map: OccupancyGrid,
    settings: Settings,
    /// The occupancy of each cell that a layer has seen.
    seen: [HashMap<Cell, i8>; LAYERS],
    filters: Vec<KeepoutFilter>,
}

impl Model {
    fn observe(&mut self, layer: usize, observation: &Observation, body: Window) {
        let (geometry, seen) = (*self.map.geometry(), &mut self.seen[layer]);
        let clear = |seen: &mut HashMap<_, _>, cell| {
            if observation.reveals_unknown {
                seen.insert(cell, 0)
            } else {
                seen.remove(&cell).filter(|&old| old == 0).and_then(|old| seen.insert(cell, old))
            }
        };
        let ends: Vec<_> = observation.rays.iter().filter_map(|ray| geometry.cell_at(ray[1])).collect();
        for ray in observation.rays.iter().chain(&observation.open_rays) {
            let [from, to] = ray.map(|end| Cell::containing(geometry.to_grid(end)));
            let (dx, dy) = (to.x - from.x, to.y - from.y);
            let steps = dx.abs().max(dy.abs());
            let rounded = |length: i32, step: i32| (2 * length * step + steps).div_euclid(2 * steps.max(1));
            let cells = (0..=steps).map(|step| from.offset((rounded(dx, step), rounded(dy, step))));
            for cell in cells.take_while(|&cell| geometry.contains(cell)).filter(|cell| !ends.contains(cell)) {
                clear(seen, cell);
            }
        }
        let hits = observation.hits.iter().filter_map(|&hit| geometry.cell_at(hit));
        seen.extend(hits.filter(|&cell| !body.contains(cell)).map(|cell| (cell, 100)));
        for cell in body.intersection(geometry.window()).cells() {
            clear(seen, cell);
        }
    }

    fn costs_from_scratch(&self) -> Vec<u8> {
        let geometry = *self.map.geometry();
        let mut data = self.map.data().to_vec();
        for (&cell, &value) in self.seen.iter().flatten() {
            data[geometry.index(cell)] = data[geometry.index(cell)].max(value);
        }
        let costmap = inflate(OccupancyGrid::new(geometry, data).unwrap(), &self.settings).unwrap();
        let thin_lines = |KeepoutFilter { mask, .. }: &KeepoutFilter| -> Vec<_> {
            let fine = mask.geometry().window().cells().filter(|_| mask.geometry().resolution() < CELL);
            let forbidden = fine.filter(|&cell| mask.data()[mask.geometry().index(cell)] == 100);
            forbidden.filter_map(|cell| geometry.cell_at(mask.geometry().centre(cell))).collect()
        };
        let filters: Vec<_> = self.filters.iter().map(|filter| (filter, thin_lines(filter))).collect();
        let filtered = |cell| {
            filters.iter().fold(costmap.view().cost(cell), |cost, (KeepoutFilter { mask, ceiling }, lines)| {
                let value = mask
                    .geometry()
                    .cell_at(geometry.centre(cell))
                    .map_or(-1, |at| mask.data()[mask.geometry().index(at)]);
                let value = if lines.contains(&cell) { 100 } else { value };
                let zone = ((f64::from(value) * 254.0 / 100.0).round() as u8).min(*ceiling);
                if value >= 0 && (cost == UNKNOWN || zone > cost) { zone } else { cost }
            })
        };
        geometry.window().cells().map(filtered).collect()
    }
}

fn random_observation(rng: &mut Rng, geometry: &Geometry) -> (Observation, Window) {
    let sensor = random_cell(rng, geometry);
    // With an odd number of steps, no ray passes exactly between two cells.
    let mut odd = || 2 * rng.i32(-12..12) + 1;
    let ends: Vec<_> = (0..30).map(|_| geometry.centre(sensor.offset((odd(), odd())))).collect();
    let body = Window::new(sensor.offset((-2, -1)), rng.i32(0..8), rng.i32(0..8));
    let corners =
        [(body.min.x, body.min.y), (body.end.x, body.min.y), (body.end.x, body.end.y), (body.min.x, body.end.y)];
    let observation = Observation {
        rays: ends[..20].iter().map(|&end| [geometry.centre(sensor), end]).collect(),
        open_rays: ends[20..].iter().map(|&end| [geometry.centre(sensor), end]).collect(),
        hits: ends.into_iter().filter(|_| rng.bool()).collect(),
        body: corners.map(|(x, y)| geometry.to_world(GridPoint::new(x.into(), y.into()))).to_vec(),
        reveals_unknown: rng.u8(..4) > 0,
    };
    (observation, body)
}

fn random_filter(rng: &mut Rng, near: Point) -> KeepoutFilter {
    let origin = Pose { position: near + Vector::new(rng.f64(), rng.f64()), yaw: rng.f64() };
    let geometry = Geometry::new(9, 7, CELL * (0.5 + 3.0 * rng.f64()), origin).unwrap();
    let values = (0..63).map(|_| rng.choice([-1, 0, 25, 99, 100]).unwrap()).collect();
    KeepoutFilter {
        mask: Arc::new(OccupancyGrid::new(geometry, values).unwrap()),
        ceiling: rng.choice([200, LETHAL]).unwrap(),
    }
}

/// Makes one random change to both, and returns the window that the costmap says has changed.
fn change(rng: &mut Rng, costmap: &mut Costmap, model: &mut Model) -> Window {
    let (geometry, layer) = (*model.map.geometry(), rng.usize(..LAYERS));
    match rng.u8(..12) {
        0 => {
            model.map = if rng.bool() { random_map(rng, 90) } else { OccupancyGrid::filled(geometry, -1) };
            if *model.map.geometry() != geometry {
                model.seen = Default::default();
            }
            *costmap = costmap.with_map(model.map.clone()).unwrap();
            costmap.geometry().window()
        }
        1 => {
            model.settings = settings!(
                robot.robot_radius = rng.f64() * 0.3,
                inflation.inflation_radius = rng.f64(),
                inflation.track_unknown_space = rng.bool(),
                inflation.inflate_unknown = rng.bool(),
                inflation.inflate_around_unknown = rng.u8(..4) == 0
            );
            costmap.configure(&model.settings.robot, &model.settings.inflation).unwrap();
            geometry.window()
        }
        2 | 3 => {
            let window = Window::around([random_cell(rng, &geometry), random_cell(rng, &geometry)]);
            let data: Vec<_> = window.cells().map(|_| rng.choice([-1, -1, 0, 0, 0, 0, 100]).unwrap()).collect();
            model.map.update(window, &data).unwrap();
            costmap.update_map(window, &data).unwrap()
        }
        4 | 5 => {
            let (middle, reach, inside) = (geometry.centre(random_cell(rng, &geometry)), rng.f64(), rng.bool());
            let is_forgotten = |point: Point| ((point - middle).amax() < reach) == inside;
            model.seen[layer].retain(|&cell, _| !is_forgotten(geometry.centre(cell)));
            costmap.forget(layer, is_forgotten)
        }
        6 => {
            model.filters = (0..rng.u8(..3)).map(|_| random_filter(rng, geometry.origin().position)).collect();
            costmap.set_filters(model.filters.clone())
        }
        _ => {
            let (observation, body) = random_observation(rng, &geometry);
            model.observe(layer, &observation, body);
            let changed = costmap.observe(layer, &observation);
            assert!(costmap.observe(layer, &observation).is_empty(), "a repeated scan changes nothing");
            changed
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_sequence_of_changes_leaves_the_costmap_that_is_built_from_scratch(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let (map, settings) = (random_map(&mut rng, 90), Settings::default());
        let mut costmap = inflate(map.clone(), &settings).unwrap();
        let mut model = Model { map, settings, seen: Default::default(), filters: Vec::new() };
        for step in 0..30 {
            let before = costmap.clone();
            let changed = change(&mut rng, &mut costmap, &mut model);
            prop_assert!(costmap.view().costs() == model.costs_from_scratch(), "step {step}");
            let mut others = costmap.geometry().window().cells().filter(|&cell| !changed.contains(cell));
            prop_assert!(others.all(|cell| costmap.view().cost(cell) == before.view().cost(cell)), "step {step}");
        }
    }
}

#[test]
fn a_scan_inflates_the_same_window_on_a_map_of_any_size() {
    let observation = Observation { hits: vec![centre(50, 60)], ..Observation::default() };
    let windows = [100, 1500].map(|side| inflate(open(side), &Settings::default()).unwrap().observe(0, &observation));
    assert_eq!(windows, [block(36..=64, 46..=74); 2]);
}

#[test]
fn a_box_that_is_seen_from_too_far_to_mark_stays_until_rays_pass_through_it() {
    let mut costmap = inflate(open(100), &Settings::default()).unwrap();
    let face: Vec<_> = (40..50).map(|y| centre(70, y)).collect();
    let marked = |costmap: &Costmap| (40..50).filter(|&y| costmap.view().cost(Cell::new(70, y)) == LETHAL).count();
    let rays = |from, beyond| face.iter().map(|&end| [from, end + Vector::new(beyond, 0.0)]).collect();
    costmap.observe(0, &Observation { hits: face.clone(), ..Observation::default() });
    // Head on, and at so flat an angle that each ray clips the cells of the ones before.
    for laser in [centre(15, 45), centre(62, 0)] {
        costmap.observe(0, &Observation { rays: rays(laser, 0.0), ..Observation::default() });
        assert_eq!(marked(&costmap), 10);
    }
    costmap.observe(0, &Observation { rays: rays(centre(15, 45), CELL), ..Observation::default() });
    assert_eq!(marked(&costmap), 0);
}

#[test]
fn absurd_observations_change_nothing() {
    let mut costmap = inflate(open(50), &Settings::default()).unwrap();
    for far in [f64::INFINITY, 1e300, -1e300] {
        let (far, near) = (Point::new(far, far), centre(5, 5));
        let observation = Observation {
            rays: vec![[near, far], [far, near]],
            hits: vec![far],
            body: vec![far, far, near],
            ..Observation::default()
        };
        assert!(costmap.observe(0, &observation).is_empty());
    }
}

#[test]
fn a_keepout_filter_is_not_inflated_and_is_named_as_the_cause() {
    let mut costmap = inflate(open(50), &Settings::default()).unwrap();
    let mask = Arc::new(with(open(50), block(20..=30, 0..=49), 100));
    costmap.set_filters(vec![KeepoutFilter { mask, ceiling: LETHAL }]);
    let at = |x| (costmap.view().cost(Cell::new(x, 9)), costmap.view().terrain(Cell::new(x, 9)));
    assert_eq!([at(19), at(20)], [(0, Terrain::Floor), (LETHAL, Terrain::Keepout)]);
}

fn laser() -> SensorSource {
    SensorSource {
        name: String::new(),
        topic: String::new(),
        data_type: DataType::LaserScan,
        sensor_frame: String::new(),
        marking: Some(0.5..=2.5),
        clearing: Some(0.25..=3.0),
        heights: 0.0..=3.0,
        inf_is_valid: true,
        persistence: 0.0,
        longest_silence: 0.0,
    }
}

/// What a sensor at x = 1 and this height sees, in a layer that marks from 0.1 to 2 m.
fn sight(source: &SensorSource, voxels: Option<Voxels>, height: f64, echoes: impl Iterator<Item = Echo>) -> Sighting {
    let layer = SensorLayer {
        name: String::new(),
        enabled: true,
        clears_footprint: true,
        reveals_unknown: true,
        heights: 0.1..=2.0,
        voxels,
        sources: Vec::new(),
    };
    let (pose, origin) = (Isometry3::translation(1.0, 0.0, height), Point3::new(1.0, 0.0, height));
    Sensor { source, layer: &layer, geometry: open(100).geometry(), pose, origin }.sight(echoes)
}

fn hit(x: f64, y: f64, z: f64) -> Echo {
    Echo { point: Point3::new(x, y, z), is_hit: true }
}

/// The x at which the first ray begins and ends, and that of the first hit.
fn extent(observation: &Observation) -> (Option<[f64; 2]>, Option<f64>) {
    let ray = observation.rays.iter().chain(&observation.open_rays).next();
    (ray.map(|ray| ray.map(|end| (end.x * 1e6).round() / 1e6)), observation.hits.first().map(|hit| hit.x))
}

#[test]
fn a_ray_clears_only_the_voxels_that_it_passes_through() {
    let voxels = Some(Voxels { bottom: 0.0, thickness: 0.25, count: 4 });
    let levels = |height, rise| {
        let sighting = sight(&laser(), voxels, height, [hit(2.0, 0.0, rise)].into_iter());
        sighting.levels.iter().map(|(&level, observation)| (level, extent(observation))).collect::<Vec<_>>()
    };
    assert_eq!(levels(0.3, 0.0), [(1, (Some([1.25, 3.0]), Some(3.0)))]);
    assert_eq!(levels(0.375, 0.25), [(1, (Some([1.25, 2.0]), None)), (2, (Some([2.0, 3.0]), Some(3.0)))]);
    assert_eq!(levels(0.625, -0.25), [(1, (Some([2.0, 3.0]), Some(3.0))), (2, (Some([1.25, 2.0]), None))]);
    assert_eq!(levels(0.875, 0.25), [(3, (Some([1.25, 2.0]), None))]);
    assert_eq!(levels(1.125, -0.25), [(3, (None, Some(3.0)))]);
}

#[test]
fn a_dense_cloud_is_one_ray_a_cell_and_its_floor_clears_old_marks() {
    let camera = SensorSource { data_type: DataType::PointCloud2, ..laser() };
    let floor =
        (0..40_000).map(|at| hit(1.001 + f64::from(at % 200) / 200.0, 0.001 + f64::from(at / 200) / 200.0, -0.45));
    let observation = &sight(&camera, None, 0.5, floor).levels[&0];
    assert_eq!((observation.open_rays.len(), observation.hits.len()), (400, 0));

    let mut costmap = inflate(open(100), &Settings::default()).unwrap();
    costmap.observe(0, &Observation { hits: vec![centre(50, 10)], ..Observation::default() });
    costmap.observe(0, observation);
    assert_eq!(costmap.view().cost(Cell::new(50, 10)), FREE);
}

#[test]
fn rays_mark_and_clear_within_their_ranges_and_heights() {
    let source = laser();
    let see = |range: f32, height: f64, source: &SensorSource| {
        let scan = Scan { first_angle: 0.0, angle_step: 0.1, valid: 0.1..8.0, ranges: &[range] };
        sight(source, None, height, scan.echoes(source.inf_is_valid)).levels.get(&0).map(extent).unwrap_or_default()
    };
    assert_eq!(see(2.0, 0.2, &source), (Some([1.25, 3.0]), Some(3.0)));
    assert_eq!(see(0.375, 0.2, &source), (Some([1.25, 1.375]), None));
    assert_eq!(see(4.0, 0.2, &source), (Some([1.25, 4.0]), None));
    assert_eq!(see(2.0, 2.5, &source), (Some([1.25, 3.0]), None));
    assert_eq!(see(f32::INFINITY, 0.2, &source), (Some([1.25, 4.0]), None));
    assert_eq!(see(f32::INFINITY, 0.2, &SensorSource { inf_is_valid: false, ..source.clone() }), (None, None));
    for (range, height) in [(f32::NAN, 0.2), (f32::NEG_INFINITY, 0.2), (0.05, 0.2), (8.0, 0.2), (2.0, 3.5)] {
        assert_eq!(see(range, height, &source), (None, None), "{range} at {height}");
    }
}
