//! The travel distances between all of a site's stations.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::context::Context;
use super::leg::Failed;
use super::outcome::{Failure, Note, Plan, PlanError};
use super::request::{Request, Stop};
use super::scratch::Scratch;
use super::{PlanOptions, Planner, margins};
use crate::costmap::{CostView, Costs};
use crate::search::{AnySearch, NoRoute};

/// The lengths of the paths between stations, which are known by their indices.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// `lengths[from][to]` in metres, or `None` if there is no path. The way back may differ.
    pub lengths: Vec<Vec<Option<f64>>>,
    /// Why lengths are missing. Each such pair is in one gap.
    pub gaps: Vec<Gap>,
    /// The stations where the robot cannot stand, so that paths end nearby, each with the first such note.
    pub moved: Vec<(usize, Note)>,
}

/// Pairs with no path that share a station and a kind of failure.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// From and to. Never empty.
    pub pairs: Vec<(usize, usize)>,
    /// The first pair's failure, with its explanation.
    pub error: PlanError,
}

/// What a caller may add to [`Planner::matrix_with`].
#[derive(Clone, Copy, Default)]
pub struct MatrixOptions<'a> {
    /// Called after each pair of stations, a station and itself included.
    pub progress: Option<&'a dyn Fn()>,
    /// Asked every few microseconds. The work stops once it says yes.
    pub cancelled: Option<&'a dyn Fn() -> bool>,
}

impl Matrix {
    /// The most stations that a matrix may have.
    pub const MAX_STATIONS: usize = 2000;

    /// A line for the user about each gap and each moved station.
    pub fn remarks(&self, name: impl Fn(usize) -> String) -> Vec<String> {
        let gaps = self.gaps.iter().map(|Gap { pairs, error }| {
            let (from, to) = (name(pairs[0].0), name(pairs[0].1));
            let (others, ends) = (
                pairs.len() - 1,
                match pairs.get(1) {
                    Some(next) if next.0 != pairs[0].0 => format!("to {to} from {from}"),
                    _ => format!("from {from} to {to}"),
                },
            );
            format!(
                "no distance {ends}{}: {error}",
                if others > 0 { format!(" and {others} more") } else { String::new() }
            )
        });
        gaps.chain(self.moved.iter().map(|(station, note)| format!("at {}, {note}", name(*station)))).collect()
    }
}

impl Planner {
    /// Plans from every station to every other. For a round robot, one search serves a whole row.
    ///
    /// # Errors
    /// [`Failure::BadInput`] for bad settings, a station that is not finite, or more than [`Matrix::MAX_STATIONS`].
    pub fn matrix(&self, costs: impl Costs, stations: &[Stop]) -> Result<Matrix, PlanError> {
        self.matrix_with(costs, stations, MatrixOptions::default())
    }

    /// The same, with progress or a way to cancel.
    ///
    /// # Errors
    /// As for [`Planner::matrix`], or [`Failure::Cancelled`].
    pub fn matrix_with(
        &self,
        costs: impl Costs,
        stations: &[Stop],
        options: MatrixOptions,
    ) -> Result<Matrix, PlanError> {
        check(stations)?;
        let (costs, cancelled) = (costs.view(), options.cancelled.unwrap_or(&|| false));
        let (zoned, scratch) = (self.with_zones(costs), RefCell::<Scratch>::default());
        // A flood holds for one set of costs, and adding margins makes others.
        if !costs.may_lack_margins() {
            scratch.borrow_mut().route_search = AnySearch::Flood(Box::default());
        }
        let mut lengths = vec![vec![None; stations.len()]; stations.len()];
        let (mut failures, mut moved) = (Vec::new(), BTreeMap::new());
        for (from, row) in lengths.iter_mut().enumerate() {
            for (to, length) in row.iter_mut().enumerate() {
                let request = Request::new(stations[from], stations[to]);
                match (from != to).then(|| self.plan_pair(zoned.view(), &request, &scratch, cancelled)).transpose() {
                    Ok(None) => *length = Some(0.0),
                    Ok(Some(plan)) => {
                        *length = Some(plan.length());
                        for note in plan.notes.into_iter().filter(|note| matches!(note, Note::Moved { .. })) {
                            moved.entry(to).or_insert(note);
                        }
                    }
                    Err(error) if matches!(error.failure, Failure::BadInput | Failure::Cancelled) => return Err(error),
                    Err(error) => failures.push(((from, to), error)),
                }
                options.progress.inspect(|progress| progress());
            }
        }

        let mut gaps = group(failures, stations.len());
        for Gap { pairs, error } in gaps.iter_mut().filter(|gap| gap.error.failure == Failure::NoValidPath) {
            let request = Request::new(stations[pairs[0].0], stations[pairs[0].1]);
            let attempt = self.plan_with(costs, &request, PlanOptions { memory: None, cancelled: Some(cancelled) });
            if attempt.explain_unless(cancelled).is_some() {
                *error = attempt.into_result().err().unwrap_or_else(|| error.clone());
            }
            if cancelled() {
                return Err(Failure::from(NoRoute::Cancelled).because("planning was cancelled"));
            }
        }
        Ok(Matrix { lengths, gaps, moved: moved.into_iter().collect() })
    }

    /// Each pair has its own `max_planning_time`.
    fn plan_pair(
        &self,
        costs: CostView,
        request: &Request,
        scratch: &RefCell<Scratch>,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Plan, PlanError> {
        let context = Context::new(costs, &self.settings, scratch, cancelled)?;
        margins::plan(&context, request, None).map_err(|Failed(error, _)| error)
    }
}

fn check(stations: &[Stop]) -> Result<(), PlanError> {
    let is_finite = |Stop { position, yaw }: &Stop| (position.x + position.y + yaw.unwrap_or(0.0)).is_finite();
    let cause = if stations.len() > Matrix::MAX_STATIONS {
        format!("{} stations are more than the limit of {}", stations.len(), Matrix::MAX_STATIONS)
    } else if let Some(index) = stations.iter().position(|station| !is_finite(station)) {
        format!("station {index} must be finite")
    } else {
        return Ok(());
    };
    Err(Failure::BadInput.because(cause))
}

/// Puts each failure with those of the station at fault or, if unsure, of the one with more. So a bad station makes two gaps.
fn group(failures: Vec<((usize, usize), PlanError)>, stations: usize) -> Vec<Gap> {
    let (mut in_row, mut in_column) = (vec![0; stations], vec![0; stations]);
    for &((from, to), _) in &failures {
        in_row[from] += 1;
        in_column[to] += 1;
    }
    let mut gaps = BTreeMap::new();
    for ((from, to), error) in failures {
        let is_for_row = match error.failure {
            Failure::StartOutsideMap | Failure::StartOccupied => true,
            Failure::GoalOutsideMap | Failure::GoalOccupied => false,
            _ => in_row[from] > in_column[to],
        };
        let line = if is_for_row { (from, "row") } else { (to, "column") };
        let gap = gaps.entry((line, error.failure.name())).or_insert(Gap { pairs: Vec::new(), error });
        gap.pairs.push((from, to));
    }
    gaps.into_values().collect()
}
