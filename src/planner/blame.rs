//! Which zone is in the way of a robot that would get through without any.

use super::context::{Context, GridStop};
use super::explain::Explanation;
use super::tour::plan_leg;
use crate::costmap::Zoned;
use crate::map::{Cell, GridPose, Window};
use crate::path;
use crate::settings::Rule;

/// Zones that are lifted on trial, one at a time.
const MOST_SUSPECTS: usize = 8;

/// `plain` has the costs without the zones, on which the path was planned.
pub(super) fn zone(plain: &Context, stops: [GridStop; 2], poses: &[GridPose]) -> Option<Explanation> {
    let (zones, geometry) = (&plain.settings.zones_file, plain.costs.geometry());
    let overlay = Zoned::over(plain.costs, zones, None)?;
    let context = plain.with(plain.costs.under(Some(&overlay)), plain.settings);
    let (layout, reach) = (context.costs.zones()?, (plain.body.reach() + plain.body.padding) as i32 + 2);
    let against = path::against_the_flow(context.costs, poses).into_iter();
    let against = against.filter_map(|index| Some((index, layout.zone_at(Cell::containing(poses[index].position))?)));
    let entered = context.body.contacts(poses, context.body.padding + 1.0).filter_map(|index| {
        let near = Window::around([Cell::containing(poses[index].position)]).grown(reach).cells();
        let nearest = near
            .filter(|&cell| layout.rule_at(cell) == Some(Rule::Keepout))
            .min_by_key(|cell| (cell.centre() - poses[index].position).norm_squared() as u64);
        Some((index, layout.zone_at(nearest?)?))
    });
    let mut breaches: Vec<_> = against.chain(entered).collect();
    breaches.sort_by_key(|&(index, zone)| (zone, index));
    breaches.dedup_by_key(|breach| breach.1);
    breaches.sort_unstable();

    let is_all = |&&(_, zone): &&(usize, usize)| {
        let others = Zoned::over(plain.costs, &zones.without(zone), None);
        plan_leg(&plain.with(plain.costs.under(others.as_deref()), plain.settings), stops, None, None).is_ok()
    };
    let only = breaches.iter().take(MOST_SUSPECTS).find(is_all);
    let &(index, zone) = only.or(breaches.first())?;
    Some(Explanation::Zone {
        name: zones.all()[zone].name.clone(),
        rule: zones.all()[zone].rule,
        at: geometry.to_world(poses[index].position),
        is_alone: only.is_some(),
    })
}
