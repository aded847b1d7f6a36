//! `astar matrix`.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::input::{MapArgs, warn_of_degrees};
use super::table::Columns;
use crate::planner::{Matrix, MatrixOptions, Planner, Stop};
use crate::settings::Settings;

const COLUMNS: Columns = Columns { required: &["name", "x", "y"], optional: &["yaw"] };

#[derive(Args)]
pub struct MatrixArgs {
    /// A CSV file with the columns name, x, y and optionally yaw
    #[arg(long, value_name = "F.csv")]
    stations: PathBuf,
    /// Print every name as it is, for a program to read, even if a spreadsheet would take it for a number or formula
    #[arg(long)]
    plain_names: bool,
    #[command(flatten)]
    map: MapArgs,
}

impl MatrixArgs {
    pub fn run(&self, out: &mut impl Write) -> Result<ExitCode> {
        let (names, stations): (Vec<_>, Vec<_>) = read_stations(&self.stations)?.into_iter().unzip();
        warn_of_degrees(stations.iter().copied());
        let (costmap, settings) = self.map.load(Settings::default(), [])?;
        let bar = ProgressBar::new(stations.len().pow(2) as u64)
            .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} pairs, {eta} left")?)
            .with_finish(ProgressFinish::AndClear);
        let options = MatrixOptions { progress: Some(&|| bar.inc(1)), cancelled: None };
        let matrix = Planner::new(&settings).matrix_with(&costmap, &stations, options)?;
        drop(bar);
        for remark in matrix.remarks(|station| format!("`{}`", names[station])) {
            log::warn!("{remark}");
        }
        out.write_all(&self.table(&names, &matrix)?)?;
        Ok(ExitCode::SUCCESS)
    }

    fn table(&self, names: &[String], matrix: &Matrix) -> Result<Vec<u8>> {
        // Excel reads UTF-8 only after a byte order mark.
        let needs_mark = !self.plain_names && !names.iter().all(|name| name.is_ascii());
        let mut table = csv::Writer::from_writer(Vec::from(if needs_mark { "\u{feff}" } else { "" }));
        let names: Vec<_> =
            names.iter().map(|name| if self.plain_names { name.clone() } else { as_text(name) }).collect();
        table.write_record(std::iter::once("from").chain(names.iter().map(String::as_str)))?;
        for (name, row) in names.into_iter().zip(&matrix.lengths) {
            let lengths = row.iter().map(|length| length.map(|metres| format!("{metres:.3}")).unwrap_or_default());
            table.write_record(std::iter::once(name).chain(lengths))?;
        }
        Ok(table.into_inner()?)
    }
}

fn read_stations(path: &Path) -> Result<Vec<(String, Stop)>> {
    let mut seen = HashSet::new();
    let stations = COLUMNS.read(path, |row| {
        let name = row.text("name").context("name is missing")?;
        ensure!(seen.insert(name.to_owned()), "there is a station `{name}` already");
        ensure!(seen.len() <= Matrix::MAX_STATIONS, "the limit is {} stations", Matrix::MAX_STATIONS);
        Ok((name.to_owned(), row.stop(["x", "y", "yaw"])?))
    })?;
    ensure!(!stations.is_empty(), "{}: there is no station under the header", path.display());
    Ok(stations)
}

/// A name that a spreadsheet would take for a number, date, truth value or formula becomes a formula that gives it.
fn as_text(name: &str) -> String {
    const MONTHS: &str = "january february march april may june july august september october november december";
    let lower = name.to_lowercase();
    let word = lower.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
    let is_date = word.len() >= 3 && word != lower && MONTHS.split(' ').any(|month| month.starts_with(word));
    if word.is_empty() || is_date || ["true", "false"].contains(&lower.as_str()) {
        format!("=\"{}\"", name.replace('"', "\"\""))
    } else {
        name.to_owned()
    }
}
