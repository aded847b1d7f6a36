//! The planner as a Python module. Doc comments here are its docstrings.

mod convert;
mod errors;
mod interrupt;
mod map;
mod plan;
mod planner;
mod reach;

use astar_planner::Settings;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use pyo3_log::{Caching, Logger};

/// The compiled part of the package.
#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    // This fails only if the module is loaded again, and the first logger serves then.
    Logger::new(py, Caching::Nothing)?.filter(log::LevelFilter::Info).install().ok();
    let settings = Settings::DESCRIPTORS.iter().map(|setting| (setting.name, setting.description));
    module.add("SETTINGS", settings.into_py_dict(py)?)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("PlanError", py.get_type::<errors::PlanError>())?;
    module.add_class::<map::Map>()?;
    module.add_class::<plan::Plan>()?;
    module.add_class::<planner::Planner>()?;
    module.add_class::<planner::RouteMemory>()?;
    module.add_class::<reach::Passage>()?;
    module.add_class::<reach::Reach>()
}
