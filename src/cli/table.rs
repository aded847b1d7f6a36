//! Named columns of a CSV file, as people and spreadsheets save it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

use crate::map::Point;
use crate::planner::Stop;
use crate::text;

const DELIMITERS: [u8; 4] = *b",;\t|";

pub struct Columns {
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
}

impl Columns {
    /// Converts each row of a file. An error names the file and the line.
    pub fn read<T>(&self, path: &Path, convert: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        let read = || self.parse(&text::read(path)?, convert);
        read().with_context(|| path.display().to_string())
    }

    fn parse<T>(&self, text: &str, mut convert: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        // The header settles the delimiter: only the right one splits it into the columns' names.
        for delimiter in DELIMITERS {
            let mut reader = ReaderBuilder::new();
            reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
            let mut rows = reader.from_reader(text.as_bytes()).into_records();
            let with_row = |row: StringRecord| Some((self.header(&row, delimiter != b',')?, row));
            let Some((header, names)) = rows.find_map(|row| with_row(row.ok()?)) else { continue };
            self.check_quotes(&names, delimiter)?;
            let header = header?;
            // With the space, because a spreadsheet's errors, such as `#N/A`, must not drop their rows.
            let is_blank = |row: &StringRecord| row.iter().all(str::is_empty) || row[0].starts_with("# ");
            let mut convert = |fields: StringRecord| {
                let line = fields.position().map_or(0, csv::Position::line);
                self.check_quotes(&fields, delimiter)?;
                if is_blank(&fields) {
                    return Ok(None);
                }
                header.row(fields).and_then(|row| convert(&row)).map(Some).with_context(|| format!("line {line}"))
            };
            return rows.map(|row| convert(row?)).filter_map(Result::transpose).collect();
        }
        bail!("no line names the columns {}", self.required.join(", "))
    }

    /// A quoted value may span lines, but one that also holds a row's numbers began with a stray quote.
    fn check_quotes(&self, row: &StringRecord, delimiter: u8) -> Result<()> {
        let numbers = self.required.iter().filter(|&&column| column != "name").count();
        let is_number = |part: &&str| parse_number(part.trim().trim_matches('"'), true).is_some();
        let holds_a_row = |field: &str| {
            field.contains(['\r', '\n'])
                && field.split(['\r', '\n', delimiter.into()]).filter(is_number).count() >= numbers
        };
        let line = row.position().map_or(0, csv::Position::line);
        ensure!(
            !row.iter().any(holds_a_row),
            "line {line}: a `\"` is not closed, so its value takes in the rows that follow"
        );
        Ok(())
    }

    /// `None` for a row that is not the header.
    fn header(&self, row: &StringRecord, decimal_commas: bool) -> Option<Result<Header>> {
        let plain = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let names: Vec<_> = row.iter().map(plain).collect();
        let places_of = |column| names.iter().enumerate().filter(move |(_, name)| **name == plain(column));
        self.required.iter().all(|column| places_of(column).next().is_some()).then(|| {
            let columns = self.required.iter().chain(self.optional);
            if let Some(column) = columns.clone().find(|column| places_of(column).count() > 1) {
                return Err(anyhow!("there are two columns named {column}"));
            }
            let places = columns.filter_map(|&column| Some((column, places_of(column).next()?.0))).collect();
            Ok(Header { places, width: names.len(), decimal_commas })
        })
    }
}

fn parse_number(field: &str, decimal_commas: bool) -> Option<f64> {
    let digits = field.replace('\u{2212}', "-");
    let number = if decimal_commas { digits.replace(',', ".") } else { digits }.parse().ok();
    number.filter(|number: &f64| number.is_finite())
}

struct Header {
    places: Vec<(&'static str, usize)>,
    width: usize,
    decimal_commas: bool,
}

impl Header {
    fn row(&self, fields: StringRecord) -> Result<Row<'_>> {
        if fields.iter().skip(self.width).any(|field| !field.is_empty()) {
            bail!(
                "{} values under {} columns; with decimal commas, separate the columns by semicolons",
                fields.len(),
                self.width
            );
        }
        Ok(Row { header: self, fields })
    }
}

pub struct Row<'a> {
    header: &'a Header,
    fields: StringRecord,
}

impl Row<'_> {
    /// A column's field, unless it is absent or empty.
    pub fn text(&self, column: &str) -> Option<&str> {
        let &(_, place) = self.header.places.iter().find(|(name, _)| *name == column)?;
        self.fields.get(place).filter(|field| !field.is_empty())
    }

    fn number(&self, column: &str) -> Result<Option<f64>> {
        let Some(field) = self.text(column) else { return Ok(None) };
        let number = parse_number(field, self.header.decimal_commas);
        number.map(Some).with_context(|| format!("{column} must be a finite number such as -1.25, not `{field}`"))
    }

    /// The stop in three columns, of which the last may be empty.
    pub fn stop(&self, [x, y, yaw]: [&str; 3]) -> Result<Stop> {
        let required = |column| self.number(column)?.with_context(|| format!("{column} is missing"));
        Ok(Stop { position: Point::new(required(x)?, required(y)?), yaw: self.number(yaw)? })
    }
}
