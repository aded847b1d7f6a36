//! Map files as people save them, and broken ones.

use std::path::{Path, PathBuf};

use astar_planner::internals::*;
use image::{DynamicImage, GrayAlphaImage, GrayImage};
use tempfile::TempDir;

use crate::support::{shared, shared_map};

const YAML: &str = "image: map.pgm\nresolution: 0.05\norigin: [1.0, -2.0, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";
const PIXELS: [u8; 6] = [0, 254, 205, 255, 128, 50];
const PGM: &[u8] = b"P5\n3 2\n255\n\x00\xfe\xcd\xff\x80\x32";
/// The image's bottom row comes first.
const GRID: [i8; 6] = [0, -1, 100, 100, 0, -1];

fn load(yaml: impl AsRef<[u8]>, image: &[u8]) -> Result<OccupancyGrid, String> {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("map.yaml"), yaml).unwrap();
    std::fs::write(folder.path().join("map.pgm"), image).unwrap();
    OccupancyGrid::load(folder.path().join("map.yaml")).map_err(|error| error.to_string())
}

fn encoded(image: impl Into<DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Saves a grid of free and occupied cells with its origin at (0, 0), and returns the YAML file.
pub fn save(grid: &OccupancyGrid, folder: &Path) -> PathBuf {
    let (geometry, greys) = (grid.geometry(), grid.data().iter().map(|&value| if value == 100 { 0 } else { 254 }));
    let image = GrayImage::from_vec(geometry.width() as u32, geometry.height() as u32, greys.collect()).unwrap();
    image::imageops::flip_vertical(&image).save(folder.join("map.png")).unwrap();
    let yaml =
        YAML.replace("pgm", "png").replace("1.0, -2.0", "0, 0").replace("0.05", &geometry.resolution().to_string());
    std::fs::write(folder.join("map.yaml"), yaml).unwrap();
    folder.join("map.yaml")
}

#[test]
fn the_clean_file_gives_the_grid() {
    let grid = load(YAML, PGM).unwrap();
    assert_eq!(grid.data(), GRID);
    assert_eq!(grid.geometry().cell_at(Point::new(1.12, -1.93)), Some(Cell::new(2, 1)));
}

#[test]
fn other_spellings_give_the_same_grid() {
    let texts = [
        YAML.replace('\n', "\r\n"),
        YAML.replace('\n', "\r"),
        format!("\u{feff}# Plan d'\u{e9}tage\n---\n{YAML}mode: TRINARY\nextra: !tag 1\n\n"),
        YAML.lines().rev().collect::<Vec<_>>().join("\n"),
        YAML.replace("0.05", "\"5e-2\"").replace("map.pgm", "'./map.pgm'").replace("negate: 0", "negate: False"),
        YAML.replace("[1.0, -2.0, 0.0]", "\n  - 1\n  - -2.\n  - 0"),
        YAML.replace("0.0]", "-nan]"),
        YAML.replace("0.0]", ".nan]"),
        YAML.replace("0.196", "0.25"),
        YAML.replace("map.pgm", "/home/somebody/maps/map.pgm"),
        YAML.replace("map.pgm", r"C:\maps\map.pgm"),
    ];
    let utf16 = format!("\u{feff}{YAML}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"# \xe9tage\n", YAML.as_bytes()].concat();
    for yaml in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        assert_eq!(load(&yaml, PGM), load(YAML, PGM), "{}", String::from_utf8_lossy(&yaml));
    }
}

#[test]
fn other_image_formats_give_the_same_grid() {
    let grey = DynamicImage::from(GrayImage::from_vec(3, 2, PIXELS.into()).unwrap());
    let images = [
        b"P2\n# a comment\n3 2\n255\n0 254 205\n255 128 50\n".into(),
        [b"P5 3 2 65535\n".as_slice(), PIXELS.map(|grey| [grey; 2]).as_flattened()].concat(),
        encoded(grey.clone(), image::ImageFormat::Png),
        encoded(grey.to_luma16(), image::ImageFormat::Png),
        encoded(grey.to_rgba8(), image::ImageFormat::Png),
        encoded(grey.to_rgb8(), image::ImageFormat::Bmp),
        encoded(grey.clone(), image::ImageFormat::Tiff),
        encoded(grey.to_rgb16(), image::ImageFormat::Tiff),
        encoded(grey, image::ImageFormat::Bmp),
    ];
    for image in images {
        assert_eq!(load(YAML, &image).unwrap().data(), GRID);
    }
    assert_eq!(load(YAML, b"P2 2 1 15 0 15").unwrap().data(), [100, 0]);
}

/// Black and white squares of 16 pixels.
fn chequers(side: u32) -> GrayImage {
    GrayImage::from_fn(side, side, |x, y| [if (x / 16 + y / 16) % 2 == 0 { 0 } else { 254 }].into())
}

#[test]
fn a_jpeg_loads_only_whole() {
    let [jpeg, png] = [image::ImageFormat::Jpeg, image::ImageFormat::Png].map(|format| encoded(chequers(256), format));
    assert_eq!(load(YAML, &jpeg).unwrap(), load(YAML, &png).unwrap());
    assert!(load(YAML, &jpeg[..jpeg.len() * 3 / 4]).unwrap_err().contains("cut off"));
}

#[test]
fn an_image_may_be_far_larger_than_its_file_or_its_metadata() {
    for format in [image::ImageFormat::Png, image::ImageFormat::Tiff] {
        assert_eq!(load(YAML, &encoded(chequers(3000), format)).unwrap().geometry().width(), 3000);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_colour_profile_takes_little_memory() {
    use image::ImageEncoder;

    let (folder, mut png) = (crate::cli::Folder::new(), Vec::new());
    let mut encoder = image::codecs::png::PngEncoder::new(&mut png);
    encoder.set_icc_profile(vec![0; 128 << 20]).unwrap();
    encoder.write_image(&PIXELS, 3, 2, image::ExtendedColorType::L8).unwrap();
    folder.write("map.png", png);
    let within_64_mib = "ulimit -d 65536 && exec \"$0\" costmap map.yaml --out costs.png";
    let mut shell = assert_cmd::Command::new("sh");
    shell.current_dir(&folder.0).args(["-c", within_64_mib, env!("CARGO_BIN_EXE_astar")]).assert().success();
}

#[test]
fn a_file_that_is_something_else_is_called_that() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
    let png = encoded(chequers(32), image::ImageFormat::Png);
    for (yaml, image, words) in [
        (YAML.as_bytes(), pointer.as_bytes(), "map.pgm: this is a Git LFS pointer"),
        (pointer.as_bytes(), PGM, "map.yaml: this is a Git LFS pointer"),
        (YAML.as_bytes(), b"\n\n<!DOCTYPE html>\n<html>", "map.pgm: this is a web page"),
        (PGM, PGM, "map.yaml: this is an image"),
        (&png, PGM, "map.yaml: this is an image"),
    ] {
        let error = load(yaml, image).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn modes_negation_and_transparency_follow_map_server() {
    let data = |yaml: String, image: &[u8]| load(yaml, image).unwrap().data().to_vec();
    assert_eq!(data(YAML.replace("negate: 0", "negate: true"), PGM), [100, -1, -1, 0, 100, 100]);
    assert_eq!(data(format!("{YAML}mode: scale"), PGM), [0, 67, 100, 100, 0, 0]);
    assert_eq!(data(format!("{YAML}mode: Raw"), PGM), [-1, -1, 50, 0, -1, -1]);
    let faint = encoded(GrayAlphaImage::from_vec(2, 1, vec![0, 255, 0, 254]).unwrap(), image::ImageFormat::Png);
    assert_eq!(data(YAML.into(), &faint), [100, -1]);
    assert_eq!(data(format!("{YAML}mode: raw"), &faint), [0, 0]);
}

#[test]
fn broken_files_are_named_with_the_cause_on_one_line() {
    let cases: [(String, &[u8], &str, &str); 15] = [
        (format!("{YAML}negate: 1"), PGM, "map.yaml", "`negate` is repeated"),
        (YAML.replace("resolution: 0.05\n", ""), PGM, "map.yaml", "`resolution` is missing"),
        (YAML.replace("0.05", ".nan"), PGM, "map.yaml", "`resolution` needs a finite number"),
        (YAML.replace("0.05", "0,05"), PGM, "map.yaml", "not `0,05`"),
        (YAML.replace("0.05", "0"), PGM, "map.yaml", "resolution must be"),
        (YAML.replace("1.0,", "nan,"), PGM, "map.yaml", "`origin` needs a finite number"),
        (YAML.replace(", 0.0]", "]"), PGM, "map.yaml", "three numbers"),
        (YAML.replace("0.65", "65"), PGM, "map.yaml", "`occupied_thresh` (65)"),
        (format!("{YAML}mode: fancy"), PGM, "map.yaml", "`fancy`"),
        (YAML.replace(']', ""), PGM, "map.yaml", "line"),
        (YAML.replace("map.pgm", "gone.pgm"), PGM, "gone.pgm", "No such file"),
        (YAML.into(), &PGM[..14], "map.pgm", "cut off"),
        (YAML.into(), b"P5 100000 100000 255\n", "map.pgm", "32767"),
        (YAML.into(), b"P5 30000 30000 255\n", "map.pgm", "too short"),
        (YAML.into(), b"hello", "map.pgm", "magic"),
    ];
    for (yaml, image, file, cause) in cases {
        let error = load(yaml, image).unwrap_err();
        assert!(error.contains(file) && error.contains(cause) && !error.contains('\n'), "{error}");
    }
}

#[test]
fn yaml_that_would_take_all_the_memory_or_time_is_refused() {
    let many = |text: &str| text.repeat(20_000);
    let file = tempfile::NamedTempFile::new().unwrap();
    for (yaml, cause) in [
        (format!("a: &a [{}]\nb: [{}]", many("1,"), many("*a,")), "budget"),
        (format!("a: &a {}\nb: !tag [{}]", many("x"), many("*a,")), "budget"),
        (many("["), "limit"),
        (many("- "), "budget"),
        ("a: &a [*a]".into(), "ecursi"),
        (many("# a long comment\n"), "256 KiB"),
    ] {
        std::fs::write(&file, &yaml).unwrap();
        for error in [load(&yaml, PGM).unwrap_err(), ParameterFile::read(file.path()).unwrap_err().to_string()] {
            assert!(error.contains(cause), "{error}");
        }
    }
    std::fs::write(&file, format!("? {}\n: {{{}}}", many("k"), many("a: {},"))).unwrap();
    assert!(ParameterFile::read(file.path()).unwrap_err().to_string().contains("over 255 bytes"));
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_map_loads_at_its_size() {
    let sources = std::fs::read_to_string(shared("maps/SOURCES.tsv")).unwrap();
    for fields in sources.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let geometry = *shared_map(fields[0]).geometry();
        assert_eq!([geometry.width(), geometry.height()].map(|side| side.to_string()), fields[5..7]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn unexplored_grey_is_unknown_in_real_maps() {
    for (name, unknown) in [("linorobot_playground", 127_283), ("nav2_depot", 8894)] {
        assert_eq!(shared_map(name).data().iter().filter(|&&value| value == -1).count(), unknown);
    }
}
