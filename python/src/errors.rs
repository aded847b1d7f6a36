//! The library's errors as exceptions.

use std::fmt::Display;

use astar_planner::{Explanation, Failure, SettingsError};
use pyo3::exceptions::{PyException, PyTypeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    astar_planner,
    PlanError,
    PyException,
    "There is no path.\n\n`error` names the failure, such as \"no_valid_path\". `explanation` says what is in the way \
     and `point` where; either may be None."
);

pub fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Python's own functions raise `TypeError` for a keyword that they do not know.
pub fn settings_error(error: SettingsError) -> PyErr {
    if matches!(error, SettingsError::Unknown(_)) {
        PyTypeError::new_err(error.to_string())
    } else {
        value_error(error)
    }
}

pub fn plan_error(py: Python, error: astar_planner::PlanError, why: Option<&Explanation>) -> PyErr {
    if error.failure == Failure::BadInput {
        return value_error(error);
    }
    let exception = PlanError::new_err(error.message);
    let describe = |value: &Bound<PyAny>| {
        value.setattr("error", error.failure.name())?;
        value.setattr("explanation", why.map(ToString::to_string))?;
        value.setattr("point", why.and_then(Explanation::point).map(|point| (point.x, point.y)))
    };
    describe(exception.value(py)).err().unwrap_or(exception)
}
