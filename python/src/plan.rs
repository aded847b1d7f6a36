//! `Plan`.

use std::time::Duration;

use astar_planner::{Costs, Picture};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::convert;
use crate::planner::Planner;

/// A path. In a notebook it shows as a picture.
#[pyclass(frozen, module = "astar_planner")]
pub struct Plan {
    pub inner: astar_planner::Plan,
    pub time: Duration,
    /// Not its costs, or each plan that is kept would make an update copy them.
    pub planner: Py<Planner>,
}

#[pymethods]
impl Plan {
    /// A new array with a row of x, y and yaw for each pose, both ends included.
    #[getter]
    fn poses<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let rows: Vec<_> = self.inner.poses.iter().map(|pose| [pose.position.x, pose.position.y, pose.yaw]).collect();
        PyArray1::from_vec(py, rows.into_flattened()).reshape([self.inner.poses.len(), 3])
    }

    /// In metres.
    #[getter]
    fn length(&self) -> f64 {
        self.inner.length()
    }

    /// The cost of the route that the search found, in metres of free travel.
    #[getter]
    fn grid_cost(&self) -> f64 {
        self.inner.grid_cost
    }

    /// The milliseconds that planning took.
    #[getter]
    fn planning_ms(&self) -> f64 {
        self.time.as_secs_f64() * 1e3
    }

    /// Whatever the planner did on its own, such as moving the goal off a wall.
    #[getter]
    fn notes(&self) -> Vec<String> {
        self.inner.notes.iter().map(ToString::to_string).collect()
    }

    /// A PNG file's bytes: the path on the planner's costs as they are now.
    fn png(&self, py: Python) -> PyResult<Vec<u8>> {
        let costs = self.planner.get().zoned_costs();
        convert::png(py, || Picture::of_plan(&self.inner, costs.view()).image())
    }

    fn _repr_png_(&self, py: Python) -> PyResult<Vec<u8>> {
        self.png(py)
    }

    fn __repr__(&self) -> String {
        format!("<Plan of {:.2} m in {} poses>", self.length(), self.inner.poses.len())
    }
}
