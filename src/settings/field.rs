//! The types that settings have, to and from the values that interfaces pass.

use crate::text;
use crate::value::Value;

/// A type that a setting can have.
pub(super) trait Field: Sized {
    /// Completes "must be ...".
    fn expected() -> String;
    fn from_value(value: &Value) -> Option<Self>;
    fn to_value(&self) -> Value;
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
