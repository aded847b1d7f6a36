//! `Reach` and `Passage`.

use astar_planner::CellSet;
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::convert;
use crate::planner::Planner;

/// The floor that a robot can get to, and the rest. It prints as a report, and in a notebook it shows as a picture.
#[pyclass(frozen, module = "astar_planner")]
pub struct Reach {
    pub inner: astar_planner::Reach,
    pub planner: Py<Planner>,
}

impl Reach {
    fn mask<'py>(&self, py: Python<'py>, cells: &CellSet) -> PyResult<Bound<'py, PyArray2<bool>>> {
        let geometry = self.planner.get().geometry();
        let mut mask = vec![false; geometry.window().area()];
        cells.runs().for_each(|run| mask[geometry.span(run.y, run.columns)].fill(true));
        convert::grid(py, &geometry, mask)
    }
}

#[pymethods]
impl Reach {
    /// By row and column, the known cells that the robot can stand in and get to.
    #[getter]
    fn reachable<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<bool>>> {
        self.mask(py, &self.inner.reachable)
    }

    /// Those that it could stand in but cannot get to.
    #[getter]
    fn unreachable<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<bool>>> {
        self.mask(py, &self.inner.unreachable)
    }

    /// In square metres.
    #[getter]
    fn reachable_area(&self) -> f64 {
        self.inner.reachable_area
    }

    /// In square metres.
    #[getter]
    fn unreachable_area(&self) -> f64 {
        self.inner.unreachable_area
    }

    /// The passages that the robot just passes or just fails, the tightest first.
    #[getter]
    fn passages(&self) -> Vec<Passage> {
        self.inner.passages.iter().cloned().map(Passage).collect()
    }

    /// A PNG file's bytes: the floor and the numbered passages.
    fn png(&self, py: Python) -> PyResult<Vec<u8>> {
        convert::png(py, || self.inner.image(self.planner.get().zoned_costs()))
    }

    fn _repr_png_(&self, py: Python) -> PyResult<Vec<u8>> {
        self.png(py)
    }

    fn __repr__(&self) -> String {
        self.inner.to_string()
    }
}

/// The narrowest point of the widest way to some part of the floor.
#[pyclass(frozen, module = "astar_planner")]
pub struct Passage(astar_planner::Passage);

#[pymethods]
impl Passage {
    /// Its x and y.
    #[getter]
    fn point(&self) -> (f64, f64) {
        (self.0.at.x, self.0.at.y)
    }

    /// In metres, between the centres of wall cells.
    #[getter]
    fn width(&self) -> f64 {
        self.0.width
    }

    /// The width less the padded robot's.
    #[getter]
    fn margin(&self) -> f64 {
        self.0.margin
    }

    /// Whether the robot gets to both sides.
    #[getter]
    fn passes(&self) -> bool {
        self.0.passes
    }

    /// Why it does not, if the width is not the reason.
    #[getter]
    fn obstacle(&self) -> Option<&str> {
        self.0.obstacle.as_deref()
    }

    fn __repr__(&self) -> String {
        format!("<Passage: {}>", self.0)
    }
}
