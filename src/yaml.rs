//! YAML from users, within limits that keep a broken file from taking all the time or memory.

use std::cell::Cell;
use std::error::Error;
use std::fmt;
use std::path::Path;

use serde::de::{self, DeserializeSeed, EnumAccess, IgnoredAny, MapAccess, SeqAccess, VariantAccess, Visitor};
use yaml_serde::Value;

use crate::text;

const MAX_BYTES: u64 = 256 << 10;
/// The parser's time for each value grows with the number of brackets around it.
const MAX_BRACKETS: usize = 2000;
/// What the values may take once aliases are expanded, and nested keys joined into names.
const MAX_EXPANDED_BYTES: usize = 16 << 20;

/// The document in a file.
pub fn read(path: &Path) -> Result<Value, Box<dyn Error>> {
    Ok(parse(&text::read_under(path, MAX_BYTES)?)?)
}

/// The document in a text.
pub fn parse(text: &str) -> Result<Value, yaml_serde::Error> {
    if text.matches(['[', '{']).count() > MAX_BRACKETS {
        return Err(de::Error::custom(format!("it opens more than the limit of {MAX_BRACKETS} brackets")));
    }
    Meter { total: &Cell::new(0), name: 0 }.deserialize(yaml_serde::Deserializer::from_str(text))?;
    yaml_serde::from_str(text)
}

/// Walks a document without storing it, and stops at the limit. The parser limits only the number of aliases.
#[derive(Clone, Copy)]
struct Meter<'a> {
    total: &'a Cell<usize>,
    /// The bytes of the keys above this value.
    name: usize,
}

impl Meter<'_> {
    fn add<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.total.set(self.total.get() + bytes);
        if self.total.get() > MAX_EXPANDED_BYTES {
            return Err(E::custom(format!("it expands to more than the limit of {} MiB", MAX_EXPANDED_BYTES >> 20)));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Meter<'_> {
    /// The length of a text, and 0 for other values.
    type Value = usize;

    fn deserialize<D: de::Deserializer<'de>>(self, value: D) -> Result<usize, D::Error> {
        self.add(size_of::<Value>() + self.name)?;
        value.deserialize_any(self)
    }
}

macro_rules! without_text {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<usize, E> { Ok(0) })*
    };
}

impl<'de> Visitor<'de> for Meter<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    without_text!(visit_none(), visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_str<E: de::Error>(self, text: &str) -> Result<usize, E> {
        self.add(text.len()).map(|()| text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<usize, A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(0)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<usize, A::Error> {
        while let Some(key) = entries.next_key_seed(self)? {
            entries.next_value_seed(Self { name: self.name + key, ..self })?;
        }
        Ok(0)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<usize, A::Error> {
        tagged.variant::<IgnoredAny>()?.1.newtype_variant_seed(self)
    }
}
