//! `Planner` and `RouteMemory`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use astar_planner::{Cell, Costmap, Costs, Geometry, MatrixOptions, PlanOptions, Pose, Request, Settings, Window};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{self, Occupancy};
use crate::errors::{plan_error, settings_error, value_error};
use crate::interrupt::interruptible;
use crate::map::Map;
use crate::plan::Plan;
use crate::reach::Reach;

/// One robot's last route. Pass it to each of that robot's plans, and they keep to the route unless it is blocked or
/// another is clearly cheaper.
#[pyclass(module = "astar_planner")]
#[derive(Default)]
pub struct RouteMemory(astar_planner::RouteMemory);

#[pymethods]
impl RouteMemory {
    #[new]
    fn new() -> Self {
        Self::default()
    }
}

/// A copy of a map, inflated for one robot, to plan on. Threads may share it.
///
/// Every setting in `SETTINGS` is a keyword. They override those in `params`, a node's parameter file or Nav2's.
#[pyclass(frozen, module = "astar_planner")]
pub struct Planner {
    settings: Settings,
    inner: astar_planner::Planner,
    /// Work under way keeps the costs that it began with, so the lock is never held while Python code runs.
    costmap: Mutex<Arc<Costmap>>,
}

impl Planner {
    fn lock(&self) -> MutexGuard<'_, Arc<Costmap>> {
        self.costmap.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn costmap(&self) -> Arc<Costmap> {
        Arc::clone(&self.lock())
    }

    pub fn geometry(&self) -> Geometry {
        *self.lock().geometry()
    }

    /// The costs as plans see them.
    pub fn zoned_costs(&self) -> impl Costs + use<> {
        self.inner.with_zones(self.costmap())
    }
}

#[pymethods]
impl Planner {
    #[new]
    #[pyo3(signature = (map, *, params = None, **settings))]
    fn new(py: Python, map: &Map, params: Option<PathBuf>, settings: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let keywords = settings.into_iter().flatten();
        let from_file = params.map(|file| Settings::default().with_file(file));
        let mut settings = from_file.transpose().map_err(settings_error)?.unwrap_or_default();
        for (name, value) in keywords {
            settings.set(&name.to_string(), &convert::setting(&value)?).map_err(settings_error)?;
        }
        let costmap = py.detach(|| Costmap::new(map.0.clone(), &settings.robot, &settings.inflation));
        let costmap = Mutex::new(Arc::new(costmap.map_err(value_error)?));
        Ok(Self { inner: astar_planner::Planner::new(&settings.planning), settings, costmap })
    }

    /// Every setting's value, in a new dictionary.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let values = PyDict::new(py);
        for (name, value) in Settings::DESCRIPTORS.iter().filter_map(|it| Some((it.name, self.settings.get(it.name)?)))
        {
            values.set_item(name, convert::from_setting(py, &value)?)?;
        }
        Ok(values)
    }

    /// The map, with all updates so far.
    #[getter]
    fn map(&self) -> Map {
        Map(self.costmap().map().clone())
    }

    /// A copy of the costs, zones included, by row and column: 253 and 254 are blocked, and 255 is unknown.
    #[getter]
    fn costs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        let costs = self.zoned_costs();
        convert::grid(py, costs.view().geometry(), costs.view().costs().to_vec())
    }

    /// Overwrites part of this planner's map with occupancy whose first cell is at `row` and `column`.
    #[pyo3(signature = (patch, *, row = 0, column = 0))]
    fn update(&self, py: Python, patch: &Bound<PyAny>, row: i64, column: i64) -> PyResult<()> {
        let patch = Occupancy::new(patch)?;
        let [x, y] = [column, row].map(|index| index.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
        // Refuses a patch that is larger than any map, before it is copied.
        let size = Geometry::new(patch.width, patch.height, 1.0, Pose::default()).map_err(value_error)?;
        let (window, data) = (Window::new(Cell::new(x, y), size.width() as i32, size.height() as i32), patch.data()?);
        py.detach(|| Arc::make_mut(&mut self.lock()).update_map(window, &data)).map(drop).map_err(value_error)
    }

    /// Plans from `start` through the waypoints `via` to `goal`, each (x, y) or (x, y, yaw).
    ///
    /// Raises `PlanError` if there is no path. With `memory`, replans keep their route.
    #[pyo3(signature = (start, goal, *, via = None, memory = None))]
    fn plan(
        this: &Bound<Self>,
        start: &Bound<PyAny>,
        goal: &Bound<PyAny>,
        via: Option<&Bound<PyAny>>,
        mut memory: Option<PyRefMut<RouteMemory>>,
    ) -> PyResult<Plan> {
        let via = via.map_or(Ok(Vec::new()), |via| convert::stops("each waypoint", via))?;
        let request = Request { start: convert::stop("start", start)?, via, goal: convert::stop("goal", goal)? };
        let (planner, memory) = (this.get(), memory.as_mut().map(|memory| &mut memory.0));
        let (time, why, result) = interruptible(this.py(), |cancelled| {
            let options = PlanOptions { memory, cancelled: Some(cancelled) };
            let attempt = planner.inner.plan_with(planner.costmap(), &request, options);
            let (time, why) = (attempt.planning_time(), attempt.explain_unless(cancelled));
            // With no explanation, `into_result` would look for one again, and could not be interrupted.
            let unexplained = attempt.result().err().filter(|_| why.is_none()).cloned();
            (time, why, unexplained.map_or_else(|| attempt.into_result(), Err))
        })?;
        let plan = result.map_err(|error| plan_error(this.py(), error, why.as_ref()))?;
        Ok(Plan { inner: plan, time, planner: this.clone().unbind() })
    }

    /// The indices of the poses that hit a wall or leave the map, such as those of an old plan. A valid path has none.
    fn invalid_poses(&self, py: Python, poses: &Bound<PyAny>) -> PyResult<Vec<usize>> {
        let stops = convert::stops("each pose", poses)?;
        let poses: Option<Vec<_>> = stops.iter().map(|it| Some(Pose { position: it.position, yaw: it.yaw? })).collect();
        let poses = poses.ok_or_else(|| value_error("each pose must be (x, y, yaw)"))?;
        Ok(py.detach(|| self.inner.invalid_poses(self.costmap(), &poses)))
    }

    /// The metres from each point (row) to each other (column), or infinity if there is no path.
    ///
    /// The reasons are warnings of the logger `astar_planner`.
    fn matrix<'py>(&self, py: Python<'py>, points: &Bound<PyAny>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let stations = convert::stops("each point", points)?;
        let matrix = interruptible(py, |cancelled| {
            let options = MatrixOptions { progress: None, cancelled: Some(cancelled) };
            self.inner.matrix_with(self.costmap(), &stations, options)
        })?;
        let matrix = matrix.map_err(|error| plan_error(py, error, None))?;
        for remark in matrix.remarks(|index| format!("point {index}")) {
            log::warn!(target: "astar_planner", "{remark}");
        }
        let lengths = matrix.lengths.iter().flatten().map(|length| length.unwrap_or(f64::INFINITY));
        PyArray1::from_iter(py, lengths).reshape([stations.len(); 2])
    }

    /// What the robot can get to from `start`, and the passages that decide it.
    ///
    /// Raises `PlanError` if it cannot start there.
    fn reach(this: &Bound<Self>, start: &Bound<PyAny>) -> PyResult<Reach> {
        let (planner, start) = (this.get(), convert::stop("start", start)?);
        let reach =
            interruptible(this.py(), |cancelled| planner.inner.reach_unless(planner.costmap(), start, cancelled))?;
        Ok(Reach { inner: reach.map_err(|error| plan_error(this.py(), error, None))?, planner: this.clone().unbind() })
    }
}
