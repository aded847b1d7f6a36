//! A search growing, as a GIF.

use std::io::Write;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, DynamicImage, Frame, ImageResult};

use super::Picture;

const SIDE: u32 = 600;
const FRAMES: u32 = 40;
const FRAME_MS: u32 = 100;
const LAST_FRAME_MS: u32 = 2500;
/// From 1, the best colours, to 30, the quickest.
const QUANTISER_SPEED: i32 = 10;

impl Picture<'_> {
    /// Writes a looping GIF that ends on this picture.
    ///
    /// # Errors
    /// If writing fails.
    pub fn animate(&self, out: impl Write) -> ImageResult<()> {
        let window = self.crop();
        let mut encoder = GifEncoder::new_with_speed(out, QUANTISER_SPEED);
        encoder.set_repeat(Repeat::Infinite)?;
        for index in 1..=FRAMES {
            let (image, milliseconds) = if index < FRAMES {
                (self.draw_progress(window, SIDE, f64::from(index) / f64::from(FRAMES)), FRAME_MS)
            } else {
                (self.draw(window, SIDE), LAST_FRAME_MS)
            };
            let delay = Delay::from_numer_denom_ms(milliseconds, 1);
            encoder.encode_frame(Frame::from_parts(DynamicImage::from(image).into_rgba8(), 0, 0, delay))?;
        }
        Ok(())
    }
}
