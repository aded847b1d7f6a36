//! A picture's caption, legend and scale bar.

use super::WALL;
use super::canvas::{Canvas, Colour, Pixel, text_width};

const LINE_HEIGHT: f32 = 24.0;
const MARGIN: f32 = 10.0;
const SWATCH: f32 = 14.0;
const GAP: f32 = 5.0;
const LONGEST_BAR: f64 = 130.0;

/// One entry of a legend.
pub type Key = (&'static str, Colour);

/// Text, with what is drawn before it.
enum Item {
    Word(String),
    Key(&'static str, Colour),
    /// With its length in pixels.
    Bar(String, f32),
}

impl Item {
    fn width(&self) -> f32 {
        match self {
            Self::Word(word) => text_width(word) + GAP,
            Self::Key(name, _) => SWATCH + text_width(name) + 4.0 * GAP,
            Self::Bar(label, length) => length + text_width(label) + GAP,
        }
    }
}

/// Items, laid out in lines of a given width.
pub struct Footer {
    items: Vec<(Pixel, Item)>,
    pub height: u32,
}

impl Footer {
    pub fn new(width: u32, caption: &str, legend: &[Key], pixels_per_metre: f64) -> Self {
        let words = |line: &str| line.split_whitespace().map(|word| Item::Word(word.into())).collect::<Vec<_>>();
        let keys = legend.iter().map(|&(name, colour)| Item::Key(name, colour)).chain([scale_bar(pixels_per_metre)]);
        let (mut items, mut y) = (Vec::new(), MARGIN / 2.0);
        for paragraph in caption.lines().map(words).chain([keys.collect()]) {
            let mut x = MARGIN;
            for item in paragraph {
                if x + item.width() > width as f32 - MARGIN && x > MARGIN {
                    (x, y) = (MARGIN, y + LINE_HEIGHT);
                }
                let at = (x, y + LINE_HEIGHT / 2.0);
                x += item.width();
                items.push((at, item));
            }
            y += LINE_HEIGHT;
        }
        Self { items, height: (y + MARGIN / 2.0) as u32 }
    }

    pub fn draw(&self, canvas: &mut Canvas, top: u32) {
        for ((x, y), item) in &self.items {
            let (x, y) = (x.round(), y + top as f32);
            match item {
                Item::Word(word) => canvas.text((x, y), word, WALL),
                Item::Key(name, colour) => {
                    canvas.rectangle((x, y - SWATCH / 2.0), (SWATCH, SWATCH), *colour);
                    canvas.text((x + SWATCH + GAP, y), name, WALL);
                }
                Item::Bar(label, length) => {
                    canvas.line([(x, y - GAP), (x, y + 3.0), (x + length, y + 3.0), (x + length, y - GAP)], 2.0, WALL);
                    canvas.text((x + length + GAP, y), label, WALL);
                }
            }
        }
    }
}

fn scale_bar(pixels_per_metre: f64) -> Item {
    let (metres, digits) = round_length(LONGEST_BAR / pixels_per_metre);
    Item::Bar(format!("{metres:.digits$} m"), (metres * pixels_per_metre) as f32)
}

/// The most that is 1, 2 or 5 times a power of ten and within `longest`, and the decimals that it takes.
pub fn round_length(longest: f64) -> (f64, usize) {
    let exponent = longest.log10().floor();
    let power = 10_f64.powf(exponent);
    ([5.0 * power, 2.0 * power].into_iter().find(|&length| length <= longest).unwrap_or(power), -exponent as usize)
}
