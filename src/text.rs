//! Text as people save and type it.

use std::io::{self, Read};
use std::path::Path;

/// Stops a wrong file, or an endless one, from filling the memory.
const MAX_BYTES: u64 = 256 << 20;

/// A file's text, in UTF-8 or in the encoding that its byte order mark names.
pub fn read(path: &Path) -> io::Result<String> {
    read_under(path, MAX_BYTES)
}

/// The same, for a kind of file that is never as large as `limit`.
pub fn read_under(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if std::fs::File::open(path)?.take(limit).read_to_end(&mut bytes)? as u64 == limit {
        return Err(io::Error::other(format!("the file must be under {} KiB", limit >> 10)));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A truth value in any spelling that ROS's YAML readers take.
pub fn boolean(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}
