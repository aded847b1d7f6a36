//! Requests from a CSV file, as people and spreadsheets save it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use csv::{ReaderBuilder, StringRecord, Trim};

use crate::map::Point;
use crate::planner::{Request, Stop};
use crate::text;

/// The first four are required.
const COLUMNS: [&str; 6] = ["start_x", "start_y", "goal_x", "goal_y", "start_yaw", "goal_yaw"];
const DELIMITERS: [u8; 4] = *b",;\t|";

pub fn read(path: &Path) -> Result<Vec<Request>> {
    let read = || parse(&text::read(path)?);
    read().with_context(|| path.display().to_string())
}

fn parse(text: &str) -> Result<Vec<Request>> {
    // The header settles the delimiter: only the right one splits it into the columns' names.
    for delimiter in DELIMITERS {
        let mut reader = ReaderBuilder::new();
        let reader =
            reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All).from_reader(text.as_bytes());
        let mut rows = reader.into_records();
        let Some(header) = rows.find_map(|row| Header::new(&row.ok()?, delimiter != b',')) else { continue };
        let header = header?;
        // With the space, because a spreadsheet's errors, such as `#N/A`, must not drop their rows.
        let is_blank = |row: &StringRecord| row.iter().all(str::is_empty) || row[0].starts_with("# ");
        let request = |row: StringRecord| {
            header.request(&row).with_context(|| format!("line {}", row.position().map_or(0, csv::Position::line)))
        };
        return rows.filter(|row| !row.as_ref().is_ok_and(is_blank)).map(|row| request(row?)).collect();
    }
    bail!("no line names the columns {}", COLUMNS[..4].join(", "))
}

struct Header {
    /// Where each of [`COLUMNS`] is.
    places: [Option<usize>; 6],
    width: usize,
    decimal_commas: bool,
}

impl Header {
    /// `None` for a row that is not the header.
    fn new(row: &StringRecord, decimal_commas: bool) -> Option<Result<Self>> {
        let plain = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let names: Vec<_> = row.iter().map(plain).collect();
        let found =
            COLUMNS.map(|column| (0..names.len()).filter(|&index| names[index] == plain(column)).collect::<Vec<_>>());
        found[..4].iter().all(|places| !places.is_empty()).then(|| {
            match found.iter().position(|places| places.len() > 1) {
                Some(column) => Err(anyhow!("there are two columns named {}", COLUMNS[column])),
                None => Ok(Self {
                    places: found.each_ref().map(|places| places.first().copied()),
                    width: names.len(),
                    decimal_commas,
                }),
            }
        })
    }

    fn request(&self, row: &StringRecord) -> Result<Request> {
        if row.iter().skip(self.width).any(|field| !field.is_empty()) {
            bail!(
                "{} values under {} columns; with decimal commas, separate the columns by semicolons",
                row.len(),
                self.width
            );
        }
        let number = |column: usize| -> Result<Option<f64>> {
            let Some(field) = self.places[column].and_then(|place| row.get(place)).filter(|field| !field.is_empty())
            else {
                return Ok(None);
            };
            let digits = field.replace('\u{2212}', "-");
            let number = if self.decimal_commas { digits.replace(',', ".") } else { digits }.parse().ok();
            let number = number.filter(|number: &f64| number.is_finite());
            number
                .map(Some)
                .with_context(|| format!("{} must be a finite number such as -1.25, not `{field}`", COLUMNS[column]))
        };
        let required = |column: usize| number(column)?.with_context(|| format!("{} is missing", COLUMNS[column]));
        let end = |index: usize| -> Result<Stop> {
            Ok(Stop { position: Point::new(required(2 * index)?, required(2 * index + 1)?), yaw: number(4 + index)? })
        };
        Ok(Request::new(end(0)?, end(1)?))
    }
}
