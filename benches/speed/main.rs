//! Speed beside a peer in the same run, as Markdown tables: `cargo bench --bench speed [-- TABLE [ROW]]`.

mod body;
mod cars;
mod case;
mod classic;
mod cold;
mod costmaps;
mod export;
mod growth;
mod hard_cases;
mod hopeless;
mod maps;
mod peer;
mod plans;
mod robots;
mod tails;
mod tight;
mod traffic;

/// Parts of the names of the tables and rows to run.
struct Filter(Vec<String>);

impl Filter {
    fn wants_row(&self, name: &str) -> bool {
        self.0.get(1).is_none_or(|wanted| name.contains(wanted))
    }
}

fn main() {
    let filter = Filter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect());
    match &filter.0[..] {
        [command, folder] if command == "export" => return export::large_maps(folder.as_ref()),
        [command, folder] if command == "export-features" => return export::features(folder.as_ref()),
        [command, goal, robot] if command == "hopeless-row" => return hopeless::row(goal, robot),
        _ => {}
    }
    for (name, table) in [
        // First, before the allocator holds memory that would hide the maps'.
        ("scale", costmaps::scale_table as fn(&Filter)),
        ("plans", plans::table),
        ("cold", cold::table),
        ("classic", classic::table),
        ("body", body::table),
        ("tight", tight::table),
        ("cars", cars::table),
        ("traffic", traffic::table),
        ("hard", hard_cases::table),
        ("tails", tails::table),
        ("hopeless", hopeless::table),
        ("growth", growth::table),
    ] {
        if filter.0.first().is_none_or(|wanted| name.contains(wanted)) {
            println!("\n## {name}\n");
            table(&filter);
        }
    }
}
