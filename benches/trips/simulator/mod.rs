//! A kinematic robot that replans every second, in simulated time. The tests use it too.

pub mod floor;
mod follower;
mod perception;
mod trip;

use astar_planner::internals::*;
use fastrand::Rng;
pub use follower::Follower;
pub use trip::{Log, Scene, Site, Trip};

/// In metres. An end with less room than this is beside a wall.
const BESIDE: f64 = 0.1;

pub fn robots() -> [(&'static str, Settings); 4] {
    let with = |robot| Settings { robot, ..Settings::default() };
    let rectangle = |front: f64, back: f64| {
        let corners = [(front, 0.3), (back, 0.3), (back, -0.3), (front, -0.3)].map(|(x, y)| Point::new(x, y));
        with(Robot { footprint: Some(Footprint::new(corners.into()).unwrap()), ..Robot::default() })
    };
    let planning = Planning { minimum_turning_radius: 1.0, reversing: Reversing::Anywhere, ..Planning::default() };
    let car = Settings { planning, ..rectangle(0.8, -0.2) };
    [
        ("round", with(Robot::round(0.3))),
        ("centred", rectangle(0.45, -0.45)),
        ("off-centre", rectangle(1.0, -0.1)),
        ("car", car),
    ]
}

impl Site {
    /// A trip between clear poses on known floor. With an odd seed, one end or both are beside a wall.
    pub fn random_trip(&self, seed: u64, scene: Scene) -> Trip {
        let (rng, geometry) = (&mut Rng::with_seed(seed), self.costmap.geometry());
        let body = Body::new(self.costmap.view(), &self.settings.planning);
        let keeps = |pose: GridPose, metres: f64| body.keeps_at(pose.into(), metres / geometry.resolution());
        let is_beside =
            if seed.is_multiple_of(2) { [false; 2] } else { [[true, false], [false, true], [true; 2]][rng.usize(..3)] };
        let [start, goal] = is_beside.map(|is_beside| {
            let poses = std::iter::repeat_with(|| GridPose {
                position: GridPoint::new(rng.f64() * geometry.width() as f64, rng.f64() * geometry.height() as f64),
                yaw: rng.f64() * std::f64::consts::TAU,
            });
            let mut on_floor =
                poses.filter(|pose| self.costmap.map().data()[geometry.index(Cell::containing(pose.position))] == 0);
            let suits = |&pose: &GridPose| keeps(pose, 0.012) && keeps(pose, BESIDE) != is_beside;
            geometry.pose_to_world(on_floor.find(suits).unwrap())
        });
        Trip { scene, seed, ..Trip::new(start, goal) }
    }
}

/// What became of some trips that had a first plan.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub trips: usize,
    pub metres: f64,
    pub planned_metres: f64,
    /// The seeds of those that stalled, that hit something, and that drove much further than first planned.
    pub stalls: Vec<u64>,
    pub contacts: Vec<u64>,
    pub detours: Vec<u64>,
    /// How many arrived without a hit.
    pub arrivals: usize,
}

impl Tally {
    /// The plain follower cannot reverse, so trips that are planned to do not count for it.
    pub fn of(site: &Site, scene: Scene, follower: Follower, count: usize) -> Self {
        let logs = (0..).map(|seed| (seed, site.drive(&site.random_trip(seed, scene), follower)));
        let mut tally = Self::default();
        for (seed, log) in logs.filter_map(|(seed, log)| Some((seed, log?))).take(count) {
            if follower == Follower::Plain && log.plans[0].notes.iter().any(|note| matches!(note, Note::Reverses(_))) {
                continue;
            }
            tally.trips += 1;
            tally.metres += log.metres();
            tally.planned_metres += log.plans[0].length();
            tally.arrivals += usize::from(log.has_arrived && log.contact.is_none());
            tally.stalls.extend((!log.has_arrived && log.contact.is_none()).then_some(seed));
            tally.contacts.extend(log.contact.map(|_| seed));
            tally.detours.extend((log.is_detour() && scene == Scene::Static).then_some(seed));
        }
        tally
    }
}
