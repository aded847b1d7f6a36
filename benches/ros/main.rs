//! Times a planner over ROS, from the request to the path in hand. It works on any `compute_path_to_pose` server.

mod empty_server;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use futures::{FutureExt, StreamExt};
use r2r::QosProfile;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav2_msgs::action::ComputePathToPose::{GetResult, Goal, SendGoal};
use r2r::unique_identifier_msgs::msg::UUID;
use serde_json::json;

const PATIENCE: Duration = Duration::from_secs(30);
/// Nav2's action server can strand a goal that comes just as the last one ends.
const PAUSE: Duration = Duration::from_millis(2);
const SUCCEEDED: i8 = 4;
/// More than any cache holds.
const OTHER_WORK_BYTES: usize = 128 << 20;

/// Times a planner over ROS, and prints the means in milliseconds as JSON.
#[derive(Parser)]
enum Command {
    /// Send each query to an active action server, and the same traffic to an empty one of our own
    Action {
        /// Columns: start x, start y, goal x, goal y and, if wanted, start yaw, goal yaw
        queries: PathBuf,
        #[arg(long, default_value = "compute_path_to_pose")]
        name: String,
        /// Give it twice, and two planners take turns at each query, with one line of output each
        #[arg(long, default_value = "GridBased")]
        planner_id: Vec<String>,
        /// Empty the processor's caches before each query, as a robot's other work does
        #[arg(long)]
        cold: bool,
    },
    /// Send each query's goal on `goal_pose`, and wait for `plan`
    Topic { queries: PathBuf },
    #[command(hide = true)]
    EmptyServer { name: String },
}

/// The start and the goal, each as x, y and yaw.
type Query = [[f64; 3]; 2];

/// One answer, in milliseconds.
struct Timing {
    planner_id: String,
    acknowledgement: f64,
    round_trip: f64,
    planning: f64,
    poses: usize,
}

fn main() -> Result<()> {
    let command = Command::parse();
    let mut node = r2r::Node::create(r2r::Context::create()?, &format!("ros_bench_{}", std::process::id()), "")?;
    match command {
        Command::EmptyServer { name } => return empty_server::serve(&mut node, &name),
        Command::Topic { queries } => println!("{}", json!({ "round_trip": time_topic(&mut node, &read(&queries)?)? })),
        Command::Action { queries, name, planner_id, cold } => {
            #[allow(clippy::needless_update, reason = "later distributions have more fields")]
            let goal = |[start, goal]: Query, id: &String| Goal {
                start: pose(start),
                goal: pose(goal),
                planner_id: id.clone(),
                use_start: true,
                ..Goal::default()
            };
            let goals = read(&queries)?.into_iter().flat_map(|query| planner_id.iter().map(move |id| goal(query, id)));
            let answers = time_action(&mut node, &name, &goals.collect::<Vec<_>>(), cold)?;
            let empty = empty_server::Process::start()?;
            for id in &planner_id {
                println!("{}", summary(&mut node, &empty.name, id, &answers, cold)?);
            }
        }
    }
    Ok(())
}

fn read(file: &Path) -> Result<Vec<Query>> {
    let query = |row: csv::Result<Vec<f64>>| match row?[..] {
        [x, y, to_x, to_y] => Ok([[x, y, 0.0], [to_x, to_y, 0.0]]),
        [x, y, to_x, to_y, yaw, to_yaw] => Ok([[x, y, yaw], [to_x, to_y, to_yaw]]),
        _ => bail!("{} must have four or six columns", file.display()),
    };
    csv::Reader::from_path(file)?.deserialize().map(query).collect()
}

/// One planner's means, with that of an empty server that sends as many poses.
fn summary(
    node: &mut r2r::Node,
    empty_server: &str,
    planner_id: &str,
    answers: &[Timing],
    cold: bool,
) -> Result<serde_json::Value> {
    let own: Vec<_> = answers.iter().filter(|timing| timing.planner_id == planner_id).collect();
    ensure!(!own.is_empty(), "no goal succeeded with {planner_id}");
    let goals: Vec<_> = own.iter().map(|timing| empty_server::goal(timing.poses)).collect();
    let empty = time_action(node, empty_server, &goals, cold)?;
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    Ok(json!({
        "planner_id": planner_id,
        "solved": own.len(),
        "slowest_acknowledgement": own.iter().map(|timing| timing.acknowledgement).fold(0.0, f64::max),
        "round_trip": mean(own.iter().map(|timing| timing.round_trip).collect()),
        "planning": mean(own.iter().map(|timing| timing.planning).collect()),
        "empty_round_trip": mean(empty.iter().map(|timing| timing.round_trip).collect()),
    }))
}

/// On every core, since each has caches of its own.
fn empty_the_caches(other_work: &mut [u8]) {
    let share = other_work.len() / std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        for part in other_work.chunks_mut(share) {
            scope.spawn(|| std::hint::black_box(part).iter_mut().step_by(64).for_each(|byte| *byte ^= 1));
        }
    });
}

fn pose([x, y, yaw]: [f64; 3]) -> PoseStamped {
    let mut pose = PoseStamped::default();
    (pose.header.frame_id, pose.pose.position.x, pose.pose.position.y) = ("map".into(), x, y);
    (pose.pose.orientation.z, pose.pose.orientation.w) = (yaw / 2.0).sin_cos();
    pose
}

fn wait<T>(node: &mut r2r::Node, future: impl Future<Output = T>) -> Result<T> {
    let (mut future, began) = (std::pin::pin!(future), Instant::now());
    loop {
        if let Some(output) = future.as_mut().now_or_never() {
            return Ok(output);
        }
        ensure!(began.elapsed() < PATIENCE, "the planner did not answer within {PATIENCE:?}");
        node.spin_once(Duration::from_millis(100));
    }
}

/// Gives discovery time to connect both directions.
fn settle(node: &mut r2r::Node) {
    let began = Instant::now();
    while began.elapsed() < Duration::from_secs(1) {
        node.spin_once(Duration::from_millis(100));
    }
}

/// The timings of the goals that succeeded.
fn time_action(node: &mut r2r::Node, name: &str, goals: &[Goal], cold: bool) -> Result<Vec<Timing>> {
    let send_goal =
        node.create_client::<SendGoal::Service>(&format!("{name}/_action/send_goal"), QosProfile::services_default())?;
    let get_result = node
        .create_client::<GetResult::Service>(&format!("{name}/_action/get_result"), QosProfile::services_default())?;
    wait(node, r2r::Node::is_available(&get_result)?)??;
    settle(node);
    let (mut timings, mut other_work) = (Vec::new(), cold.then(|| vec![0; OTHER_WORK_BYTES]));
    // The first goal may wait for discovery, so it is sent once more beforehand.
    for (index, goal) in goals.first().into_iter().chain(goals).cloned().enumerate() {
        std::thread::sleep(PAUSE);
        if let Some(other_work) = &mut other_work {
            empty_the_caches(other_work);
        }
        let planner_id = goal.planner_id.clone();
        let (goal_id, began) = (UUID { uuid: fastrand::u128(..).to_ne_bytes().into() }, Instant::now());
        let reply = wait(node, send_goal.request(&SendGoal::Request { goal_id: goal_id.clone(), goal })?)??;
        let acknowledgement = began.elapsed().as_secs_f64() * 1e3;
        ensure!(reply.accepted, "the goal was rejected: is the server active?");
        let GetResult::Response { status, result } = wait(node, get_result.request(&GetResult::Request { goal_id })?)??;
        timings.extend((index > 0 && status == SUCCEEDED).then(|| Timing {
            planner_id,
            acknowledgement,
            round_trip: began.elapsed().as_secs_f64() * 1e3,
            planning: f64::from(result.planning_time.sec) * 1e3 + f64::from(result.planning_time.nanosec) / 1e6,
            poses: result.path.poses.len(),
        }));
    }
    Ok(timings)
}

/// The mean time from a goal to its path. The planner must know where to start.
fn time_topic(node: &mut r2r::Node, queries: &[Query]) -> Result<f64> {
    let goals = node.create_publisher("goal_pose", QosProfile::default())?;
    let mut paths = node.subscribe::<r2r::nav_msgs::msg::Path>("plan", QosProfile::default())?;
    wait(node, goals.wait_for_inter_process_subscribers()?)??;
    settle(node);
    let began = Instant::now();
    for &[_, goal @ [x, y, _]] in queries {
        goals.publish(&pose(goal))?;
        let path = wait(node, paths.next())?.context("the subscription ended")?;
        ensure!(!path.poses.is_empty(), "there is no path to ({x}, {y})");
    }
    Ok(began.elapsed().as_secs_f64() * 1e3 / queries.len() as f64)
}
