//! The standalone planner: a map and a goal in, a path out.

fn main() -> std::process::ExitCode {
    astar_planner::internals::run_node()
}
