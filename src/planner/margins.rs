//! Keeping a round body out of keepout zones that were not inflated. The search over poses takes them for walls.

use super::context::Context;
use super::leg::Failed;
use super::memory::RouteMemory;
use super::outcome::{Failure, Note, Plan};
use super::request::Request;
use super::tour;

/// Plans so that the body stays out of the zones or, if that leaves no route, its centre does.
///
/// Inflating the zones takes a copy of the costs, so it is done only if the path without that comes near one.
pub(super) fn plan(context: &Context, request: &Request, mut memory: Option<&mut RouteMemory>) -> Result<Plan, Failed> {
    let costs = context.costs;
    if context.body.has_heading || !costs.may_lack_margins() {
        return tour::plan(context, request, memory);
    }
    let entry = |plan: &Plan| costs.first_in_margin(&plan.poses.iter().map(|pose| pose.position).collect::<Vec<_>>());
    let before = memory.as_deref().cloned();
    let direct = tour::plan(context, request, memory.as_deref_mut())?;
    if entry(&direct).is_none() {
        return Ok(direct);
    }

    let mut plan_on = |other: &[u8]| {
        if let (Some(memory), Some(before)) = (&mut memory, &before) {
            memory.clone_from(before);
        }
        tour::plan(&context.with(costs.with_costs(other), context.settings), request, memory.as_deref_mut())
    };
    let mut inflated = costs.with_margins();
    match plan_on(&inflated) {
        Err(Failed(error, _)) if !matches!(error.failure, Failure::Timeout | Failure::Cancelled) => {}
        outcome => return outcome,
    }
    costs.open_margins(&mut inflated);
    let mut plan = plan_on(&inflated)?;
    plan.notes.extend(entry(&plan).map(Note::OverlapsKeepout));
    Ok(plan)
}
