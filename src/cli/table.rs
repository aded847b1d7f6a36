//! Named columns of a CSV file, as people and spreadsheets save it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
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
            let Some(header) = rows.find_map(|row| self.header(&row.ok()?, delimiter != b',')) else { continue };
            let header = header?;
            // With the space, because a spreadsheet's errors, such as `#N/A`, must not drop their rows.
            let is_blank = |row: &StringRecord| row.iter().all(str::is_empty) || row[0].starts_with("# ");
            let mut convert = |fields: StringRecord| {
                let line = fields.position().map_or(0, csv::Position::line);
                header.row(fields).and_then(|row| convert(&row)).with_context(|| format!("line {line}"))
            };
            return rows.filter(|row| !row.as_ref().is_ok_and(is_blank)).map(|row| convert(row?)).collect();
        }
        bail!("no line names the columns {}", self.required.join(", "))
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
        let digits = field.replace('\u{2212}', "-");
        let number = if self.header.decimal_commas { digits.replace(',', ".") } else { digits }.parse().ok();
        let number = number.filter(|number: &f64| number.is_finite());
        number.map(Some).with_context(|| format!("{column} must be a finite number such as -1.25, not `{field}`"))
    }

    /// The stop in three columns, of which the last may be empty.
    pub fn stop(&self, [x, y, yaw]: [&str; 3]) -> Result<Stop> {
        let required = |column| self.number(column)?.with_context(|| format!("{column} is missing"));
        Ok(Stop { position: Point::new(required(x)?, required(y)?), yaw: self.number(yaw)? })
    }
}
