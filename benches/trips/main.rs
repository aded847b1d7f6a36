//! Simulated trips, as a Markdown table: `cargo bench --bench trips -- --help`.

#[path = "../speed/maps.rs"]
#[expect(dead_code, reason = "it also has the maps for timing")]
mod maps;
mod picture;
mod simulator;

use std::path::PathBuf;

use clap::Parser;
use simulator::{Follower, Scene, Site, Tally};

const REAL_MAPS: [&str; 5] = ["nav2_depot", "nav2_warehouse", "isaac_hospital", "aws_house", "willow"];
const SCENES: [(&str, Scene, Follower); 4] = [
    ("static, obeying", Scene::Static, Follower::Obeying),
    ("static, plain", Scene::Static, Follower::Plain),
    ("crowd, obeying", Scene::Crowd, Follower::Obeying),
    ("mapping, obeying", Scene::Mapping, Follower::Obeying),
];

#[derive(Parser)]
struct Arguments {
    /// Only the rows whose scene, robot and map contain all of these words
    words: Vec<String>,
    /// Trips for each robot on each static map; the other scenes get a tenth as many
    #[arg(long, default_value_t = 134)]
    trips: usize,
    /// Draw the trip with this seed in the first of those rows
    #[arg(long, requires = "picture")]
    seed: Option<u64>,
    #[arg(long, value_name = "PNG", requires = "seed")]
    picture: Option<PathBuf>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let arguments = Arguments::parse();
    let mut maps: Vec<_> = REAL_MAPS.into_iter().filter_map(|name| Some((name, maps::real(name)?))).collect();
    if maps.is_empty() || arguments.words.contains(&"demo".into()) {
        maps.extend([("offices", maps::offices(800, 0.05)), ("demo", astar_planner::OccupancyGrid::demo())]);
    }
    println!("| Scene | Robot | Map | Trips | Arrivals | Contacts | Stalls | Detours | Driven m | / first plans |");
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for (scene_name, scene, follower) in SCENES {
        for (robot, settings) in simulator::robots() {
            for (map_name, map) in &maps {
                let row = format!("{scene_name} | {robot} | {map_name}");
                let cannot_follow = follower == Follower::Plain && settings.planning.minimum_turning_radius > 0.0;
                if cannot_follow || !arguments.words.iter().all(|word| row.contains(word)) {
                    continue;
                }
                let site = Site::new(map.clone(), settings.clone());
                if let Some((seed, file)) = arguments.seed.zip(arguments.picture.as_ref()) {
                    let trip = site.random_trip(seed, scene);
                    let log = site.drive(&trip, follower).expect("that trip has no first plan");
                    println!(
                        "\n{:?} to {:?}: {:.2} m, first planned as {:.2} m",
                        trip.start,
                        trip.goal,
                        log.metres(),
                        log.plans[0].length()
                    );
                    log.failures.iter().take(3).for_each(|failure| println!("{failure}"));
                    return picture::draw(&site, &log).save(file).unwrap();
                }
                let count = if scene == Scene::Static { arguments.trips } else { arguments.trips.div_ceil(10) };
                let Tally { trips, metres, planned_metres, stalls, contacts, detours, arrivals } =
                    Tally::of(&site, scene, follower, count);
                let [contacts, stalls, detours] = [contacts, stalls, detours].map(|seeds| {
                    if seeds.is_empty() {
                        "0".into()
                    } else {
                        format!("{}, seeds {:?}", seeds.len(), &seeds[..seeds.len().min(6)])
                    }
                });
                println!(
                    "| {row} | {trips} | {arrivals} | {contacts} | {stalls} | {detours} | {metres:.0} | {:.3} |",
                    metres / planned_metres
                );
            }
        }
    }
}
