//! YAML from users, within limits that keep a broken file from taking all the time or memory.

use std::error::Error;
use std::path::Path;

use serde_core::de::{Deserialize, Deserializer, MapAccess};
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};
use serde_untagged::UntaggedEnumVisitor;

use crate::text;
use crate::value::Value;

const MAX_BYTES: u64 = 256 << 10;

/// The document in a file.
pub fn read(path: &Path) -> Result<Value, Box<dyn Error>> {
    Ok(parse(&text::read_under(path, MAX_BYTES)?)?)
}

/// All documents in a file. Like ROS's parser, it takes a comment that touches a closing quote or bracket.
pub fn read_all(path: &Path) -> Result<Vec<Value>, Box<dyn Error>> {
    let text = text::read_under(path, MAX_BYTES)?;
    let parse = |text: &str| serde_saphyr::from_str_multiple_with_options(text, options());
    let space = |text: String, end: char| text.replace(&format!("{end}#"), &format!("{end} #"));
    Ok(parse(&text).or_else(|error| parse(&"\"']}".chars().fold(text, space)).or(Err(error)))?)
}

/// The document in a text.
pub fn parse(text: &str) -> Result<Value, serde_saphyr::Error> {
    serde_saphyr::from_str_with_options(text, options())
}

fn options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        // Both count what aliases expand to.
        budget: serde_saphyr::budget! { max_nodes: 250_000, max_total_scalar_bytes: 16 << 20, enforce_alias_anchor_ratio: false },
        // ROS merges repeated sections.
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        // A frame or a topic may be called `y`, `007` or `1_2`.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        with_snippet: false,
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(yaml: D) -> Result<Self, D::Error> {
        let visitor = UntaggedEnumVisitor::new()
            .unit(|| Ok("".into()))
            .bool(|value| Ok(Self::Bool(value)))
            .i128(|value| Ok(value.try_into().map_or(Self::Double(value as f64), Self::Integer)))
            .f64(|value| Ok(Self::Double(value)))
            .string(|text| Ok(text.into()))
            .seq(|items| items.deserialize().map(Self::List))
            .map(|mut map| {
                let entries = std::iter::from_fn(|| map.next_entry::<Self, Self>().transpose());
                let named = entries.map(|entry| entry.map(|(key, value)| (key.to_string(), value)));
                named.collect::<Result<_, _>>().map(Self::Map)
            });
        visitor.deserialize(yaml)
    }
}
