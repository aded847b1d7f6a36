//! One setting: its description, and its type to and from the values that interfaces pass.

use std::ops::RangeInclusive;

use crate::text;
use crate::value::Value;

/// Why a setting or a parameter file was refused.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// No setting has this name.
    #[error("there is no setting `{0}`")]
    Unknown(String),
    /// The value has the wrong type, or is out of range.
    #[error("{name} must be {expected}, not `{value}`")]
    Invalid {
        /// The setting.
        name: &'static str,
        /// What it takes.
        expected: String,
        /// What it was given.
        value: Value,
    },
    /// A parameter file is missing or broken.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: std::path::PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

/// What an interface needs to offer one setting.
#[derive(Clone, Debug)]
pub struct Descriptor {
    /// The parameter's name.
    pub name: &'static str,
    /// One sentence for the user.
    pub description: &'static str,
    /// The values that a number may take.
    pub range: Option<RangeInclusive<f64>>,
}

impl Descriptor {
    /// A value as a number in this parameter's range.
    ///
    /// # Errors
    /// If it is no such number.
    pub fn number(&self, value: &Value) -> Result<f64, SettingsError> {
        parse(self.name, self.range.clone(), value)
    }
}

pub(super) fn parse<T: Field>(
    name: &'static str,
    range: Option<RangeInclusive<f64>>,
    value: &Value,
) -> Result<T, SettingsError> {
    let in_range = |range: &RangeInclusive<f64>| f64::from_value(value).is_some_and(|number| range.contains(&number));
    let parsed = T::from_value(value).filter(|_| range.as_ref().is_none_or(in_range)).ok_or_else(|| {
        let limits = range.map(|range| format!(" from {} to {}", range.start(), range.end()));
        SettingsError::Invalid { name, expected: T::expected() + &limits.unwrap_or_default(), value: value.clone() }
    });
    parsed?.loaded()
}

/// A type that a setting can have.
pub(super) trait Field: Sized {
    /// Completes "must be ...".
    fn expected() -> String;
    fn from_value(value: &Value) -> Option<Self>;
    fn to_value(&self) -> Value;

    /// Reads any file that the value names.
    fn loaded(self) -> Result<Self, SettingsError> {
        Ok(self)
    }
}

impl Field for f64 {
    fn expected() -> String {
        "a number".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Double(number) => Some(*number),
            Value::Integer(number) => Some(*number as f64),
            other => other.to_string().trim().parse().ok(),
        }
    }

    fn to_value(&self) -> Value {
        Value::Double(*self)
    }
}

impl Field for u32 {
    fn expected() -> String {
        "a whole number".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        f64::from_value(value).filter(|number| number.fract() == 0.0).and_then(|number| (number as i64).try_into().ok())
    }

    fn to_value(&self) -> Value {
        Value::Integer((*self).into())
    }
}

impl Field for bool {
    fn expected() -> String {
        "true or false".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        text::boolean(&value.to_string())
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }
}

impl Field for String {
    fn expected() -> String {
        "text".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        matches!(value, Value::Text(_)).then(|| value.to_string())
    }

    fn to_value(&self) -> Value {
        Value::Text(self.clone())
    }
}
