//! Plans on a map file, and says why if there is no path: `cargo run --example plan -- MAP.yaml X Y X Y`.
//! Without arguments it uses the demo map.

use astar_planner::{Costmap, Inflation, OccupancyGrid, Planner, Request, Robot};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let map = arguments.next().map_or_else(|| Ok(OccupancyGrid::demo()), OccupancyGrid::load)?;
    let numbers: Vec<f64> = arguments.map(|number| number.parse()).collect::<Result<_, _>>()?;
    let request = match numbers[..] {
        [start_x, start_y, goal_x, goal_y] => Request::new((start_x, start_y), (goal_x, goal_y)),
        [] => Request::new((1.1, 1.1), (9.1, 9.1)),
        _ => return Err("give the start's x and y, and then the goal's".into()),
    };

    let costmap = Costmap::new(map, &Robot::round(0.3), &Inflation::default())?;
    match Planner::default().plan(&costmap, &request).into_result() {
        Ok(plan) => println!("{:.2} m in {} poses", plan.length(), plan.poses.len()),
        Err(error) => println!("{error}"),
    }
    Ok(())
}
