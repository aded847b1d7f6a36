//! Draws why a wide robot cannot cross the demo map: `cargo run --example picture -- why.png`.

use astar_planner::{Costmap, Inflation, OccupancyGrid, Picture, Planner, Request, Robot};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1).ok_or("name a PNG file to write")?;
    let costmap = Costmap::new(OccupancyGrid::demo(), &Robot::round(1.05), &Inflation::default())?;
    let attempt = Planner::default().plan(&costmap, &Request::new((3.0, 7.4), (8.6, 1.6)));
    let caption = attempt.explain().map(|why| why.to_string()).unwrap_or_default();
    Ok(Picture::new(&attempt, &caption).image().save(file)?)
}
