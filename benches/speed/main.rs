//! Speed beside a peer in the same run, as Markdown tables: `cargo bench --bench speed [-- TABLE [ROW]]`.

mod case;
mod maps;
mod peer;
mod plans;

/// Parts of the names of the tables and rows to run.
struct Filter(Vec<String>);

impl Filter {
    fn wants(&self, table: &str, row: &str) -> bool {
        self.0.iter().zip([table, row]).all(|(wanted, name)| name.contains(wanted))
    }
}

fn main() {
    let filter = Filter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect());
    plans::table(&filter);
}
