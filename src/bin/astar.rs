//! The command line.

fn main() -> std::process::ExitCode {
    astar_planner::cli::main()
}
