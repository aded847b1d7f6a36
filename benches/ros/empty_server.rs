//! An action server that plans nothing, to measure what the middleware alone takes for a path of a given size.

use std::process::{Child, Command};
use std::time::Duration;

use anyhow::Result;
use futures::{FutureExt, StreamExt};
use r2r::QosProfile;
use r2r::nav2_msgs::action::ComputePathToPose::{GetResult, Goal, SendGoal};

/// The server in a process of its own, as a real one is.
pub struct Process {
    pub name: String,
    child: Child,
}

impl Process {
    pub fn start() -> Result<Self> {
        let name = format!("empty_server_{}", std::process::id());
        Ok(Self { child: Command::new(std::env::current_exe()?).args(["empty-server", &name]).spawn()?, name })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The goal that asks for so many poses.
pub fn goal(poses: usize) -> Goal {
    Goal { planner_id: poses.to_string(), ..Goal::default() }
}

pub fn serve(node: &mut r2r::Node, name: &str) -> Result<()> {
    let mut goals =
        node.create_service::<SendGoal::Service>(&format!("{name}/_action/send_goal"), QosProfile::services_default())?;
    let mut results = node
        .create_service::<GetResult::Service>(&format!("{name}/_action/get_result"), QosProfile::services_default())?;
    let mut poses = 0;
    loop {
        node.spin_once(Duration::from_secs(1));
        if let Some(Some(request)) = goals.next().now_or_never() {
            poses = request.message.goal.planner_id.parse()?;
            request.respond(SendGoal::Response { accepted: true, ..Default::default() })?;
        }
        if let Some(Some(request)) = results.next().now_or_never() {
            let mut response = GetResult::Response { status: crate::SUCCEEDED, ..Default::default() };
            response.result.path.poses = vec![crate::pose([0.0; 3]); poses];
            request.respond(response)?;
        }
    }
}
