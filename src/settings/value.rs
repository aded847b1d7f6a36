//! Setting values as the interfaces pass them, and their conversion to and from the fields' types.

use std::fmt;

use crate::text;

/// A value of one of ROS's parameter types.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A real number.
    Double(f64),
    /// Text.
    Text(String),
    /// A list.
    List(Vec<Value>),
}

impl From<&yaml_serde::Value> for Value {
    fn from(yaml: &yaml_serde::Value) -> Self {
        let scalar =
            yaml.as_bool().map(Self::Bool).or(yaml.as_i64().map(Self::Integer)).or(yaml.as_f64().map(Self::Double));
        let list = || yaml.as_sequence().map(|items| Self::List(items.iter().map(Self::from).collect()));
        scalar.or_else(list).unwrap_or_else(|| Self::Text(text::from_yaml(yaml)))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Double(value) => write!(f, "{value:?}"),
            Self::Text(value) => value.fmt(f),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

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
