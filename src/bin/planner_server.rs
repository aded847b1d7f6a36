//! The planner in the place of Nav2's `planner_server`.

fn main() -> std::process::ExitCode {
    astar_planner::internals::run_server()
}
