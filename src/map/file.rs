//! Maps in `map_server`'s format: a YAML file that describes an image.

use std::error::Error;
use std::path::{Path, PathBuf};

use image::DynamicImage;

use super::{Geometry, MapError, OccupancyGrid, Pose, image_file, moving_ai};
use crate::value::Value;
use crate::{text, yaml};

/// The grey that `map_saver` writes for unexplored cells.
const SAVER_UNKNOWN: u8 = 205;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

/// What the YAML file says.
struct Description {
    image_name: String,
    /// Where it was found.
    image: PathBuf,
    resolution: f64,
    origin: Pose,
    negate: bool,
    occupied_thresh: f64,
    free_thresh: f64,
    mode: Mode,
}

impl OccupancyGrid {
    /// Reads a `map_server` YAML file and its image, or a Moving AI `.map` file. The image may be PGM, PNG or BMP
    /// and, with the feature `pictures`, JPEG or TIFF.
    ///
    /// # Errors
    /// If either file is missing or broken. The error names the file and the cause.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, MapError> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map")) {
            return moving_ai::read_map(path).map_err(|cause| MapError::in_file(path, false, cause));
        }
        let description = Description::read(path).map_err(|cause| MapError::in_file(path, false, cause))?;
        let Description { image, image_name, .. } = &description;
        if *image != named_image(path, image_name) {
            log::info!("{}: {image_name} does not exist, so {} is used", path.display(), image.display());
        }
        description.load_image().map_err(|cause| MapError::in_file(image, true, cause))
    }
}

/// The files that loading a map reads.
pub fn files_of_map(path: &Path) -> Vec<PathBuf> {
    // A pipe can be read only once.
    let description = path.is_file().then(|| Description::read(path).ok()).flatten();
    description.map(|description| description.image).into_iter().chain([path.into()]).collect()
}

impl Description {
    fn read(path: &Path) -> Result<Self, Box<dyn Error>> {
        let yaml = yaml::read(path)?;
        let field = |key: &str| match yaml.entries().iter().filter(|(name, _)| name == key).collect::<Vec<_>>()[..] {
            [(_, value)] => Ok(Some(value)),
            [] => Ok(None),
            _ => Err(format!("the key `{key}` is repeated")),
        };
        let required = |key: &str| field(key)?.ok_or_else(|| format!("the key `{key}` is missing"));
        let word = |key: &str| required(key).map(Value::to_string);
        let number = |key: &str| finite(key, &word(key)?);

        let origin: Vec<_> = required("origin")?.items().iter().map(Value::to_string).collect();
        let [x, y, yaw] = origin.as_slice() else {
            return Err("`origin` must be a list of three numbers: [x, y, yaw]".into());
        };
        // Some savers write `-nan` for the yaw of an unrotated map.
        let yaw = if yaw.to_lowercase().ends_with("nan") { 0.0 } else { finite("origin", yaw)? };
        let negate = word("negate")?;
        let description = Self {
            image_name: word("image")?,
            image: find_image(path, &word("image")?),
            // Rounded as in an OccupancyGrid, so that a file and its topic give the same cells.
            resolution: f64::from(number("resolution")? as f32),
            origin: Pose::new(finite("origin", x)?, finite("origin", y)?, yaw),
            negate: text::boolean(&negate).ok_or_else(|| format!("`negate` must be 0 or 1, not `{negate}`"))?,
            occupied_thresh: number("occupied_thresh")?,
            free_thresh: number("free_thresh")?,
            mode: match field("mode")?.map(Value::to_string).unwrap_or_default().to_lowercase().as_str() {
                "" | "trinary" => Mode::Trinary,
                "scale" => Mode::Scale,
                "raw" => Mode::Raw,
                other => return Err(format!("`mode` must be trinary, scale or raw, not `{other}`").into()),
            },
        };
        description.check()?;
        Ok(description)
    }

    fn check(&self) -> Result<(), Box<dyn Error>> {
        // Here, so that the error names the YAML file and not the image.
        Geometry::new(1, 1, self.resolution, self.origin)?;
        let (free, occupied) = (self.free_thresh, self.occupied_thresh);
        // Thresholds in per cent would silently remove every wall.
        if self.mode != Mode::Raw && !(free <= occupied && occupied <= 1.0) {
            return Err(format!(
                "`free_thresh` ({free}) must be at most `occupied_thresh` ({occupied}), and that at most 1"
            )
            .into());
        }
        Ok(())
    }

    fn load_image(&self) -> Result<OccupancyGrid, Box<dyn Error>> {
        let image = image_file::decode(&self.image)?;
        let geometry = Geometry::new(image.width() as usize, image.height() as usize, self.resolution, self.origin)?;

        let mut table: [i8; 256] = std::array::from_fn(|grey| self.occupancy(grey as u8));
        let (greys, transparent) = greys(image);
        let unexplored = &mut table[usize::from(SAVER_UNKNOWN)];
        if self.mode == Mode::Trinary && *unexplored == OccupancyGrid::FREE && greys.contains(&SAVER_UNKNOWN) {
            *unexplored = OccupancyGrid::UNKNOWN;
            log::info!(
                "{}: grey {SAVER_UNKNOWN} is the map saver's unexplored space, so it is read as unknown, \
                 although free_thresh {} would make it free",
                self.image.display(),
                self.free_thresh
            );
        }
        let mut data: Vec<i8> = greys.into_iter().map(|grey| table[usize::from(grey)]).collect();
        if self.mode != Mode::Raw {
            for (value, _) in data.iter_mut().zip(transparent).filter(|&(_, transparent)| transparent) {
                *value = OccupancyGrid::UNKNOWN;
            }
        }
        // The image's top row is the grid's last.
        data.reverse();
        data.chunks_mut(geometry.width()).for_each(<[i8]>::reverse);
        Ok(OccupancyGrid::new(geometry, data)?)
    }

    fn occupancy(&self, grey: u8) -> i8 {
        let chance = f64::from(if self.negate { grey } else { u8::MAX - grey }) / f64::from(u8::MAX);
        match self.mode {
            Mode::Raw if grey <= 100 => grey as i8,
            Mode::Raw => OccupancyGrid::UNKNOWN,
            _ if chance >= self.occupied_thresh => OccupancyGrid::OCCUPIED,
            _ if chance <= self.free_thresh => OccupancyGrid::FREE,
            Mode::Trinary => OccupancyGrid::UNKNOWN,
            Mode::Scale => {
                (100.0 * (chance - self.free_thresh) / (self.occupied_thresh - self.free_thresh)).round() as i8
            }
        }
    }
}

/// Each pixel's brightness and, unless the image is plain grey, whether it is less than opaque.
fn greys(image: DynamicImage) -> (Vec<u8>, Vec<bool>) {
    match image {
        DynamicImage::ImageLuma8(grey) => (grey.into_raw(), Vec::new()),
        other => other
            .into_rgba8()
            .pixels()
            .map(|pixel| {
                let [red, green, blue, alpha] = pixel.0.map(u32::from);
                // Rec. 601 luma.
                (((299 * red + 587 * green + 114 * blue + 500) / 1000) as u8, alpha < 255)
            })
            .unzip(),
    }
}

fn finite(key: &str, text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("`{key}` needs a finite number, not `{text}`"))
}

/// The image as named or, for a map that has moved from another computer, the one beside the YAML file.
fn find_image(yaml: &Path, name: &str) -> PathBuf {
    let (named, beside) = (named_image(yaml, name), yaml.with_file_name(file_name(name)));
    if named.exists() || !beside.is_file() { named } else { beside }
}

fn named_image(yaml: &Path, name: &str) -> PathBuf {
    yaml.with_file_name("").join(name)
}

/// The last part of a path from any system.
pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
