//! Text on a plate, and where to put it.

use super::overview::Overview;
use super::{Figure, shapes};
use crate::map::{Point, Vector};

const LINE_LENGTH: usize = 46;
/// The sides of a place on which a label may lie, the preferred first.
const SIDES: [(f64, f64); 8] =
    [(0.0, 1.0), (0.0, -1.0), (1.0, 0.0), (-1.0, 0.0), (1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)];

pub(super) struct Label {
    lines: Vec<String>,
    /// Of a line, in metres.
    height: f64,
    pub centre: Point,
}

impl Label {
    /// A label along the top of the overview, unless the text is blank.
    pub fn at_the_top(text: &str, overview: Overview) -> Option<Self> {
        let label = Self::new(text, overview.text_height())?;
        let top = overview.centre + Vector::new(0.0, overview.height);
        Some(Self { centre: overview.hold(top, label.half_size()), ..label })
    }

    /// A label a little over `clearance` from `place`, on the side where it hides least of what is `worth_seeing`.
    pub fn beside(
        place: Point,
        clearance: f64,
        (text, height): (&str, f64),
        worth_seeing: &[Point],
        overview: Overview,
    ) -> Option<Self> {
        let label = Self::new(text, height)?;
        let half_size = label.half_size();
        let hides = |centre: Point, point: Point| (point - centre).abs() < half_size.add_scalar(clearance);
        let offset = half_size.add_scalar(clearance + 1.5 * height);
        let centres = SIDES.map(|(x, y)| overview.hold(place + Vector::new(x, y).component_mul(&offset), half_size));
        let centre = centres.into_iter().min_by_key(|&centre| {
            (hides(centre, place), worth_seeing.iter().filter(|&&point| hides(centre, point)).count())
        })?;
        Some(Self { centre, ..label })
    }

    fn new(text: &str, height: f64) -> Option<Self> {
        let lines = wrap(text);
        (!lines.is_empty()).then(|| Self { lines, height, centre: Point::default() })
    }

    pub fn text(&self) -> Figure {
        Figure::Text { text: self.lines.join("\n"), height: self.height }
    }

    pub fn plate(&self) -> Figure {
        shapes::figure([shapes::rectangle(self.half_size())])
    }

    /// A line from the plate to `clearance` short of `place`, drawn from the label's centre.
    pub fn pointer(&self, place: Point, clearance: f64) -> Figure {
        let (target, half_size) = (place - self.centre, self.half_size());
        let edge = target.sup(&-half_size).inf(&half_size);
        let tip = (target - edge).try_normalize(clearance).map(|direction| target - direction * clearance);
        let line = tip.map(|tip| (Point::default() + edge, Point::default() + tip));
        shapes::figure(shapes::strokes(line.into_iter(), self.height / 12.0))
    }

    fn half_size(&self) -> Vector {
        let width = self.lines.iter().map(|line| line.chars().map(width_of).sum()).fold(0.0, f64::max);
        Vector::new(width + 1.0, self.lines.len() as f64 + 0.6) * self.height / 2.0
    }
}

/// About how wide a character of RViz's font is, in line heights.
const fn width_of(character: char) -> f64 {
    match character {
        ' ' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' | '.' | ',' | ':' | ';' | '\'' | '(' | ')' | '/' => 0.26,
        'm' | 'w' | 'A'..='Z' => 0.68,
        _ => 0.49,
    }
}

/// Short lines of printable ASCII. A viewer shows nothing else, and crashes on blank text.
fn wrap(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        let words: Vec<_> = paragraph.split_whitespace().collect();
        // A line breaks neither inside a point nor before a unit.
        let belong_together =
            |a: &&str, b: &&str| (a.starts_with('(') && a.ends_with(',')) || matches!(*b, "m" | "ms" | "s");
        for word in words.chunk_by(belong_together).map(|words| words.join(" ")) {
            if !line.is_empty() && line.len() + word.len() >= LINE_LENGTH {
                lines.push(std::mem::take(&mut line));
            }
            line.extend((!line.is_empty()).then_some(' '));
            line.extend(word.chars().map(|letter| if matches!(letter, ' '..='~') { letter } else { '?' }));
        }
        lines.extend((!line.is_empty()).then_some(line));
    }
    lines
}
