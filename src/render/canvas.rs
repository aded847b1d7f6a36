//! Anti-aliased lines, discs and text on a white image.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};
use image::{Rgb, RgbImage};
use tiny_skia::{
    FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, PremultipliedColorU8, Rect, Stroke, Transform,
};

/// Red, green and blue.
pub type Colour = [u8; 3];
/// Pixels from the top left corner.
pub type Pixel = (f32, f32);

/// The height of text, in pixels.
pub const TEXT_SIZE: f32 = 16.0;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("a valid font"));

pub struct Canvas(Pixmap);

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        let mut pixmap = Pixmap::new(width.max(1), height.max(1)).expect("a size that pictures can have");
        pixmap.fill(tiny_skia::Color::WHITE);
        Self(pixmap)
    }

    fn pixel(&mut self, x: u32, y: u32) -> Option<&mut PremultipliedColorU8> {
        let width = self.0.width();
        self.0.pixels_mut().get_mut((y * width + x) as usize).filter(|_| x < width)
    }

    /// Covers this share of one pixel.
    pub fn tint(&mut self, x: u32, y: u32, colour: Colour, share: f32) {
        if let Some(pixel) = self.pixel(x, y) {
            let [red, green, blue] = mix([pixel.red(), pixel.green(), pixel.blue()], colour, share);
            *pixel = tiny_skia::ColorU8::from_rgba(red, green, blue, u8::MAX).premultiply();
        }
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Pixel>, width: f32, colour: Colour) {
        let mut builder = PathBuilder::new();
        for (x, y) in points {
            if builder.is_empty() { builder.move_to(x, y) } else { builder.line_to(x, y) }
        }
        let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(path) = builder.finish() {
            self.0.stroke_path(&path, &paint(colour), &stroke, Transform::identity(), None);
        }
    }

    pub fn disc(&mut self, (x, y): Pixel, radius: f32, colour: Colour) {
        if let Some(path) = PathBuilder::from_circle(x, y, radius) {
            self.0.fill_path(&path, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn ring(&mut self, (x, y): Pixel, radius: f32, width: f32, colour: Colour) {
        if let Some(path) = PathBuilder::from_circle(x, y, radius) {
            self.0.stroke_path(
                &path,
                &paint(colour),
                &Stroke { width, ..Stroke::default() },
                Transform::identity(),
                None,
            );
        }
    }

    pub fn rectangle(&mut self, (x, y): Pixel, (width, height): Pixel, colour: Colour) {
        if let Some(rectangle) = Rect::from_xywh(x, y, width, height) {
            self.0.fill_rect(rectangle, &paint(colour), Transform::identity(), None);
        }
    }

    /// Writes one line from its left end, `y` being its middle.
    pub fn text(&mut self, (mut x, y): Pixel, text: &str, colour: Colour) {
        let font = FONT.as_scaled(TEXT_SIZE);
        for letter in text.chars() {
            let mut glyph = font.scaled_glyph(letter);
            glyph.position = ab_glyph::point(x, (y + TEXT_SIZE * 0.3).round());
            x += font.h_advance(glyph.id);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|dx, dy, share| self.tint(corner.x as u32 + dx, corner.y as u32 + dy, colour, share));
            }
        }
    }

    pub fn into_image(self) -> RgbImage {
        RgbImage::from_fn(self.0.width(), self.0.height(), |x, y| {
            let pixel = self.0.pixels()[(y * self.0.width() + x) as usize];
            Rgb([pixel.red(), pixel.green(), pixel.blue()])
        })
    }
}

/// The width of one line of text, in pixels.
pub fn text_width(text: &str) -> f32 {
    let font = FONT.as_scaled(TEXT_SIZE);
    text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
}

/// The colour that is `share` of the way from one to the other.
pub fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    let channel =
        |index: usize| f32::from(from[index]) + (f32::from(to[index]) - f32::from(from[index])) * share.min(1.0);
    std::array::from_fn(|index| (channel(index) + 0.5) as u8)
}

fn paint([red, green, blue]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}
