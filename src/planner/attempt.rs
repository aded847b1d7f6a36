//! All that one request has found.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::diagnose;
use super::explain::Explanation;
use super::leg::Impasse;
use super::outcome::{Plan, PlanError};
use super::request::Request;
use super::scratch::{LastSearch, Lease};
use super::shown;
use crate::costmap::{CostView, Costs, Zoned};
use crate::map::{Point, Pose};
use crate::search::Trace;
use crate::settings::{Planning, Zone};

/// A plan or a failure, with the costs that it was made on. The explanation and the cells are worked out on demand.
///
/// It holds the search's memory, so drop it before the next request and that need allocate none.
#[derive(Debug)]
#[must_use]
pub struct Attempt<C> {
    pub(super) costs: C,
    pub(super) zoned: Option<Arc<Zoned>>,
    pub(super) request: Request,
    pub(super) settings: Planning,
    pub(super) result: Result<Plan, PlanError>,
    pub(super) planning_time: Duration,
    pub(super) impasse: Option<Box<Impasse>>,
    pub(super) explanation: OnceLock<Explanation>,
    pub(super) lease: Lease,
}

impl<C: Costs> Attempt<C> {
    /// The plan.
    ///
    /// # Errors
    /// A named failure, of which [`Attempt::explain`] may say more.
    pub const fn result(&self) -> Result<&Plan, &PlanError> {
        self.result.as_ref()
    }

    /// The plan.
    ///
    /// # Errors
    /// A named failure, whose message ends with the explanation if there is one.
    pub fn explained(&self) -> Result<&Plan, PlanError> {
        let with_why = |error: &PlanError| self.explain().map(|why| error.failure.because(format!("{error}: {why}")));
        self.result().map_err(|error| with_why(error).unwrap_or_else(|| error.clone()))
    }

    /// The plan, to keep.
    ///
    /// # Errors
    /// As for [`Attempt::explained`].
    pub fn into_result(self) -> Result<Plan, PlanError> {
        self.explained().err().map_or(self.result, Err)
    }

    /// Why no path joins the stops. That can take up to `max_planning_time` again, so answer a waiting robot first.
    pub fn explain(&self) -> Option<Explanation> {
        self.explain_unless(&|| false)
    }

    /// The same, but it gives up once `cancelled` says yes.
    pub fn explain_unless(&self, cancelled: &dyn Fn() -> bool) -> Option<Explanation> {
        let work_out = || diagnose::explain(self.impasse.as_ref()?, self.costs.view(), &self.settings, cancelled);
        self.explanation.get().or_else(|| work_out().map(|why| self.explanation.get_or_init(|| why))).cloned()
    }

    /// What was asked.
    pub const fn request(&self) -> &Request {
        &self.request
    }

    /// The zones that it kept to.
    pub fn zones(&self) -> &[Zone] {
        self.settings.zones_file.all()
    }

    /// What it was planned on.
    pub fn costs(&self) -> CostView<'_> {
        self.costs.view().under(self.zoned.as_deref())
    }

    /// From the request to the finished poses or the failure.
    pub const fn planning_time(&self) -> Duration {
        self.planning_time
    }

    /// The last search's open and closed cells when it had got this far: 1 for its end, less for a replay.
    pub fn trace(&self, progress: f64) -> Trace {
        let scratch = &self.lease.scratch;
        match (scratch.last_search, &scratch.poses) {
            (Some(LastSearch::Poses), Some(searches)) => {
                shown::pose_search(self.costs(), searches, self.poses(), progress)
            }
            (Some(_), _) => scratch.route_search.trace(self.costs(), progress),
            (None, _) => Trace::default(),
        }
    }

    fn poses(&self) -> &[Pose] {
        self.result().map_or(&[], |plan| &plan.poses)
    }

    /// The outlines of a polygon robot where its path is near walls or, once that is explained, where it is stuck.
    pub fn outlines(&self) -> Vec<Vec<Point>> {
        let stuck = self.explanation.get().and_then(Explanation::pose);
        shown::outlines(self.costs(), &self.settings, if stuck.is_some() { stuck.as_slice() } else { self.poses() })
    }

    /// How many tiles the last `astar` search touched: a measure of its work that does not depend on the machine.
    pub fn tiles_touched(&self) -> usize {
        let scratch = &self.lease.scratch;
        match (scratch.last_search, &scratch.poses) {
            (Some(LastSearch::Poses), Some(searches)) => searches.guide.tiles_touched(),
            (last, _) => last.map_or(0, |_| scratch.route_search.tiles_touched()),
        }
    }

    /// The same attempt, on a copy of its costs that outlives them.
    #[cfg(feature = "internals")]
    pub fn map_costs<D: Costs>(self, copy: impl FnOnce(C) -> D) -> Attempt<D> {
        let Self { costs, zoned, request, settings, result, planning_time, impasse, explanation, lease } = self;
        Attempt { costs: copy(costs), zoned, request, settings, result, planning_time, impasse, explanation, lease }
    }
}
