//! `Map`.

use std::path::PathBuf;

use astar_planner::{Geometry, OccupancyGrid, Pose};
use numpy::PyArray2;
use pyo3::exceptions::{PyAttributeError, PyTypeError};
use pyo3::prelude::*;

use crate::convert::{self, Occupancy};
use crate::errors::value_error;

/// An occupancy grid, which never changes.
///
/// `array[row, column]` holds 0 to 100 or -1 for unknown, or True for a wall. Columns run along x and rows along y,
/// so row 0 is an image's last. `origin` is the outer corner of `array[0, 0]`: (0, 0, 0) unless given.
#[pyclass(frozen, module = "astar_planner")]
pub struct Map(pub OccupancyGrid);

impl Map {
    fn from_array(array: &Bound<PyAny>, resolution: f64, origin: Pose) -> PyResult<Self> {
        let occupancy = Occupancy::new(array)?;
        let geometry = Geometry::new(occupancy.width, occupancy.height, resolution, origin).map_err(value_error)?;
        OccupancyGrid::new(geometry, occupancy.data()?).map(Self).map_err(value_error)
    }

    fn read_message(message: &Bound<PyAny>) -> PyResult<Self> {
        let field = |path: &str| path.split('.').try_fold(message.clone(), |value, name| value.getattr(name));
        let number = |path: &str| field(&format!("info.{path}"))?.extract::<f64>();
        let [x, y, z, w] = ["x", "y", "z", "w"].map(|part| number(&format!("origin.orientation.{part}")));
        let (x, y, z, w) = (x?, y?, z?, w?);
        let yaw = (2.0 * (w * z + x * y)).atan2(w * w + x * x - y * y - z * z);
        let origin = Pose::new(number("origin.position.x")?, number("origin.position.y")?, yaw);
        let shape = (field("info.height")?, field("info.width")?);
        let array = message.py().import("numpy")?.call_method1("reshape", (field("data")?, shape))?;
        Self::from_array(&array, number("resolution")?, origin)
    }
}

#[pymethods]
impl Map {
    #[new]
    #[pyo3(signature = (array, resolution = 0.05, origin = None))]
    fn new(array: &Bound<PyAny>, resolution: f64, origin: Option<&Bound<PyAny>>) -> PyResult<Self> {
        let origin = origin.map(|origin| convert::stop("origin", origin)).transpose()?;
        let origin = origin.map(|stop| Pose { position: stop.position, yaw: stop.yaw.unwrap_or(0.0) });
        Self::from_array(array, resolution, origin.unwrap_or_default())
    }

    /// Reads a map server's YAML file, or a Moving AI `.map` file.
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| OccupancyGrid::load(path)).map(Self).map_err(value_error)
    }

    /// Copies a `nav_msgs/OccupancyGrid`, or anything with the same fields.
    #[staticmethod]
    fn from_message(py: Python, message: &Bound<PyAny>) -> PyResult<Self> {
        Self::read_message(message).map_err(|error| {
            if error.is_instance_of::<PyAttributeError>(py) {
                PyTypeError::new_err(format!("expected an OccupancyGrid message: {}", error.value(py)))
            } else {
                error
            }
        })
    }

    /// A small maze, 10.2 m square, to try the planner on.
    #[staticmethod]
    fn demo() -> Self {
        Self(OccupancyGrid::demo())
    }

    /// A copy of the occupancy, by row and column.
    #[getter]
    fn array<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        convert::grid(py, self.0.geometry(), self.0.data().to_vec())
    }

    /// A cell's side in metres.
    #[getter]
    fn resolution(&self) -> f64 {
        self.0.geometry().resolution()
    }

    /// The x, y and yaw of the first cell's outer corner.
    #[getter]
    fn origin(&self) -> (f64, f64, f64) {
        let Pose { position, yaw } = self.0.geometry().origin();
        (position.x, position.y, yaw)
    }

    fn __repr__(&self) -> String {
        let geometry = self.0.geometry();
        format!("<Map of {} x {} cells, {geometry}>", geometry.width(), geometry.height())
    }
}
