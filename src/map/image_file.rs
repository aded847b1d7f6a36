//! A map's image, decoded within bounds that its file sets.

use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};
use memchr::memmem::rfind;

use super::{Geometry, Pose};

/// No image is packed tighter than a PNG of one bit a cell, deflated at that method's best ratio.
const MAX_CELLS_PER_BYTE: u64 = 8 * 1032;
/// What a decoder may unpack beside the pixels. A larger colour profile is skipped.
const METADATA_BYTES: u64 = 4 << 20;
const JPEG_START_OF_SCAN: &[u8] = b"\xff\xda";
const JPEG_END_OF_IMAGE: &[u8] = b"\xff\xd9";

/// Tells the format by the content, whatever the file's ending.
pub fn decode(path: &Path) -> Result<DynamicImage, Box<dyn Error>> {
    let (mut reader, length) = (ImageReader::open(path)?.with_guessed_format()?, path.metadata()?.len());
    let is_jpeg = reader.format() == Some(ImageFormat::Jpeg);
    // Buffers for parts of the file grow by doubling.
    let room_for = |pixels: u64| {
        let mut limits = Limits::no_limits();
        limits.max_alloc = Some(pixels + 2 * length + METADATA_BYTES);
        limits
    };
    reader.limits(room_for(0));
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    // Refuses a size that no map may have, before decoding.
    Geometry::new(width as usize, height as usize, 1.0, Pose::default())?;
    // The decoder sets memory aside for all that the header claims, before it reads any data.
    if u64::from(width) * u64::from(height) / MAX_CELLS_PER_BYTE > length {
        return Err(format!("the image is cut off: the file is too short for {width} x {height} cells").into());
    }
    if is_jpeg && !is_whole_jpeg(&std::fs::read(path)?) {
        return Err("the image is cut off: the JPEG has no end".into());
    }
    decoder.set_limits(room_for(decoder.total_bytes()))?;
    Ok(DynamicImage::from_decoder(decoder).map_err(|error| format!("the image is cut off or damaged: {error}"))?)
}

/// The decoder would fill what is missing with grey, and so lose the walls there.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    rfind(bytes, JPEG_END_OF_IMAGE) > rfind(bytes, JPEG_START_OF_SCAN)
}

/// What a file that could not be read really is, if that is a common mistake.
pub fn mistaken_for(path: &Path, is_meant_as_image: bool) -> Option<&'static str> {
    let mut head = Vec::new();
    // A pipe cannot be read again.
    path.is_file().then(|| File::open(path)?.take(64).read_to_end(&mut head))?.ok()?;
    let text = head.trim_ascii_start().to_ascii_lowercase();
    if text.starts_with(b"version https://git-lfs") {
        Some("this is a Git LFS pointer; fetch the file itself with `git lfs pull`")
    } else if text.starts_with(b"<!doctype html") || text.starts_with(b"<html") {
        Some("this is a web page; download the raw file instead")
    } else {
        let is_image = !is_meant_as_image && image::guess_format(&head).is_ok();
        is_image.then_some("this is an image; give the YAML file that describes it")
    }
}
