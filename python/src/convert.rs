//! Between Python's values and the library's.

use std::io::Cursor;
use std::path::PathBuf;

use astar_planner::{Geometry, OccupancyGrid, Stop, Value};
use image::{ImageFormat, RgbImage};
use numpy::{Element, PyArray1, PyArray2, PyArrayDescrMethods, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBool;

use crate::errors::value_error;

/// `what` names the argument in an error.
pub fn stop(what: &str, value: &Bound<PyAny>) -> PyResult<Stop> {
    let expected = || format!("{what} must be (x, y) or (x, y, yaw)");
    let numbers: Vec<f64> =
        value.extract().map_err(|cause| PyTypeError::new_err(format!("{}: {cause}", expected())))?;
    match numbers[..] {
        [x, y] => Ok((x, y).into()),
        [x, y, yaw] => Ok((x, y, yaw).into()),
        _ => Err(value_error(format!("{}, not {numbers:?}", expected()))),
    }
}

pub fn stops(what: &str, values: &Bound<PyAny>) -> PyResult<Vec<Stop>> {
    values.try_iter()?.map(|value| stop(what, &value?)).collect()
}

/// Text, a list or a path is passed on as the text that a flag would have.
pub fn setting(value: &Bound<PyAny>) -> PyResult<Value> {
    Ok(if value.is_none() {
        "".into()
    } else if value.hasattr("tolist")? {
        Value::Text(value.call_method0("tolist")?.to_string())
    } else if let Ok(path) = value.extract::<PathBuf>() {
        Value::Text(path.display().to_string())
    } else if let Ok(corners) = value.extract::<Vec<Vec<f64>>>() {
        Value::Text(format!("{corners:?}"))
    } else if let Ok(flag) = value.cast::<PyBool>() {
        Value::Bool(flag.is_true())
    } else {
        Value::Text(value.str()?.to_string())
    })
}

pub fn from_setting<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Integer(number) => number.into_bound_py_any(py),
        Value::Double(number) => number.into_bound_py_any(py),
        other => other.to_string().into_bound_py_any(py),
    }
}

/// Occupancy in a two-dimensional array of any layout and integer type.
pub struct Occupancy<'py> {
    array: Bound<'py, PyUntypedArray>,
    pub width: usize,
    pub height: usize,
}

impl<'py> Occupancy<'py> {
    /// Copies nothing from an array, so that its size can be refused first.
    pub fn new(value: &Bound<'py, PyAny>) -> PyResult<Self> {
        let array = value.py().import("numpy")?.call_method1("asarray", (value,))?.cast_into::<PyUntypedArray>()?;
        let &[height, width] = array.shape() else {
            return Err(value_error(format!("occupancy must have 2 dimensions, not {}", array.ndim())));
        };
        if !b"biu".contains(&array.dtype().kind()) {
            return Err(PyTypeError::new_err(format!("occupancy must be integers or booleans, not {}", array.dtype())));
        }
        Ok(Self { array, width, height })
    }

    /// Row-major values.
    pub fn data(&self) -> PyResult<Vec<i8>> {
        for extreme in ["min", "max"].into_iter().filter(|_| !self.array.is_empty()) {
            let value = self.array.call_method0(extreme)?.call_method0("item")?;
            if value.lt(OccupancyGrid::UNKNOWN)? || value.gt(OccupancyGrid::OCCUPIED)? {
                return Err(value_error(format!("occupancy must be 0 to 100, or -1 for unknown, not {value}")));
            }
        }
        let bytes = self.array.call_method1("astype", ("int8", "C"))?.cast_into::<PyArray2<i8>>()?;
        let mut data = bytes.to_vec().map_err(value_error)?;
        if self.array.dtype().kind() == b'b' {
            for value in &mut data {
                *value *= OccupancyGrid::OCCUPIED;
            }
        }
        Ok(data)
    }
}

/// A value for each cell, indexed by row and column.
pub fn grid<'py, T: Element>(py: Python<'py>, geometry: &Geometry, data: Vec<T>) -> PyResult<Bound<'py, PyArray2<T>>> {
    PyArray1::from_vec(py, data).reshape([geometry.height(), geometry.width()])
}

/// Draws without the GIL.
pub fn png(py: Python, draw: impl FnOnce() -> RgbImage + Send) -> PyResult<Vec<u8>> {
    let mut bytes = Cursor::default();
    py.detach(|| draw().write_to(&mut bytes, ImageFormat::Png)).map_err(value_error)?;
    Ok(bytes.into_inner())
}
