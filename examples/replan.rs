//! Replans for a moving robot while a wall appears in its way: `cargo run --example replan`.

use astar_planner::{
    Cell, Costmap, Geometry, OccupancyGrid, PlanOptions, Planner, Pose, Request, RouteMemory, Settings, Window,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut settings = Settings::default();
    settings.set("footprint", &"[[0.45, 0.3], [-0.45, 0.3], [-0.45, -0.3], [0.45, -0.3]]".into())?;
    let floor = OccupancyGrid::filled(Geometry::new(200, 200, 0.05, Pose::default())?, OccupancyGrid::FREE);
    let mut costmap = Costmap::new(floor, &settings.robot, &settings.inflation)?;
    let (planner, mut memory) = (Planner::new(&settings.planning), RouteMemory::default());

    let (mut robot, goal) = (Pose::new(1.0, 5.0, 0.0), Pose::new(9.0, 5.0, 0.0));
    for second in 0..30 {
        if second == 2 {
            costmap.update_map(Window::new(Cell::new(120, 80), 1, 40), &[OccupancyGrid::OCCUPIED; 40])?;
        }
        let options = PlanOptions { memory: Some(&mut memory), ..PlanOptions::default() };
        let plan = planner.plan_with(&costmap, &Request::new(robot, goal), options).into_result()?;
        println!("at {}, {:.2} m to go", robot.position, plan.length());
        // About half a metre on.
        let Some(&ahead) = plan.poses.get(10) else { return Ok(()) };
        robot = ahead;
    }
    Err("the robot did not arrive".into())
}
