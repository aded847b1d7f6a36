//! The command line.

fn main() -> std::process::ExitCode {
    astar_planner::run_command_line()
}
