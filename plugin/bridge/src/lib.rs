//! The planner as its Nav2 plugin sees it. Every function may be called from any thread.

mod costs;
mod markers;
mod parameters;
mod planner;
mod robot;

use parameters::{parameters, read_section};
use planner::{Planner, new_planner};
use robot::describe_robot;

#[allow(unsafe_code, reason = "cxx generates the calls, and checks both sides' signatures")]
#[cxx::bridge(namespace = "astar_planner::bridge")]
mod ffi {
    #[derive(Clone, Copy)]
    struct Point {
        x: f64,
        y: f64,
    }

    #[derive(Clone, Copy)]
    struct Pose {
        x: f64,
        y: f64,
        yaw: f64,
    }

    /// Nav2's costmap, which must not change during the call.
    struct Costmap<'a> {
        costs: &'a [u8],
        width: usize,
        height: usize,
        resolution: f64,
        origin: Point,
        /// Already padded.
        footprint: &'a [Point],
        /// The metres up to which every obstacle is known to be inflated.
        inflation_radius: f64,
        /// Of that inflation, or 0 if it is not known.
        cost_scaling_factor: f64,
        /// What the footprint was padded by.
        footprint_padding: f64,
        /// Filters come after the inflation, so the lethal cells that they add have none.
        has_filters: bool,
    }

    struct Section {
        /// With the values that the section gives as their defaults.
        parameters: Vec<Parameter>,
        /// The keys that have no effect.
        unused: String,
    }

    struct Request {
        start: Pose,
        via: Vec<Pose>,
        goal: Pose,
        /// Whether the markers are to show the search, which takes a copy of the costs.
        watched: bool,
    }

    /// Success, or the exception to throw.
    enum Outcome {
        Planned,
        Cancelled,
        StartOutsideMap,
        GoalOutsideMap,
        GoalOccupied,
        Timeout,
        NoValidPath,
        Unknown,
    }

    struct Answer {
        outcome: Outcome,
        /// Why there is no path, or else the notes, if any.
        message: String,
        poses: Vec<Pose>,
        planning_ms: f64,
    }

    enum Kind {
        Bool,
        Integer,
        Double,
        Text,
    }

    /// What it takes to declare a setting.
    struct Parameter {
        name: String,
        description: String,
        constraints: String,
        kind: Kind,
        default_text: String,
    }

    struct Assignment {
        name: String,
        value: String,
    }

    /// With neither triangles nor text, it deletes its predecessor.
    struct Marker {
        group: String,
        id: i32,
        pose: Pose,
        elevation: f64,
        colour: [f32; 4],
        triangles: Vec<Point>,
        text: String,
        text_height: f64,
    }

    unsafe extern "C++" {
        include!("cancellation.hpp");
        include!("rust/cxx.h");

        type Cancellation;
        fn requested(self: &Cancellation) -> bool;
    }

    extern "Rust" {
        /// The settings that belong in the plugin's section.
        fn parameters() -> Vec<Parameter>;
        /// Reads the keys that the user's file has for the plugin with this name, which may have been Smac's.
        fn read_section(name: &str, given: &[Assignment]) -> Result<Section>;
        /// What the planner makes of a padded footprint, for the log.
        fn describe_robot(footprint: &[Point], padding: f64) -> String;

        type Planner;
        fn new_planner() -> Box<Planner>;
        /// Makes all the changes, or none and throws the reason.
        fn configure(self: &Planner, changes: &[Assignment]) -> Result<()>;
        /// What to say if the controllers in this process's parameter files cannot follow the paths; else nothing.
        fn controller_warning(self: &Planner, robot_namespace: &str, footprint: &[Point], padding: f64) -> String;
        /// Plans, keeping to the last route to the same goal while that is sensible.
        fn plan(self: &Planner, costmap: &Costmap, request: &Request, cancellation: &Cancellation) -> Answer;
        /// The last failure's message, with its explanation if that is quickly found. It needs no costmap.
        fn explain(self: &Planner, cancellation: &Cancellation) -> String;
        /// The last request's markers. None if they have been taken already, or while it is planning.
        fn take_markers(self: &Planner) -> Vec<Marker>;
    }
}

impl From<ffi::Point> for astar_planner::Point {
    fn from(point: ffi::Point) -> Self {
        Self::new(point.x, point.y)
    }
}

impl From<astar_planner::Point> for ffi::Point {
    fn from(point: astar_planner::Point) -> Self {
        Self { x: point.x, y: point.y }
    }
}

impl From<ffi::Pose> for astar_planner::Pose {
    fn from(pose: ffi::Pose) -> Self {
        Self::new(pose.x, pose.y, pose.yaw)
    }
}

impl From<astar_planner::Pose> for ffi::Pose {
    fn from(pose: astar_planner::Pose) -> Self {
        Self { x: pose.position.x, y: pose.position.y, yaw: pose.yaw }
    }
}
