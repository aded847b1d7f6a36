//! Anyone's costs with the zones of a file laid over them.

use std::sync::Arc;

use super::CostView;
use super::flat::FlatSquares;
use super::layout::Layout;
use crate::settings::Zones;

#[derive(Debug)]
pub struct Zoned {
    layout: Arc<Layout>,
    /// That of the costmap under it, if it is one of ours.
    revision: Option<u64>,
    costs: Vec<u8>,
    flat: Option<FlatSquares>,
}

impl Zoned {
    /// Nothing if there are no zones. Whatever still holds of the `last` result is used again.
    pub fn over(plain: CostView, zones: &Zones, last: Option<Arc<Self>>) -> Option<Arc<Self>> {
        if zones.all().is_empty() {
            return None;
        }
        let (geometry, curve, revision) = (plain.geometry, plain.margin_curve(), plain.source.map(|it| it.revision));
        let last = last
            .filter(|last| (&last.layout.zones, &last.layout.geometry, last.layout.curve) == (zones, geometry, curve));
        if last.as_ref().is_some_and(|last| revision.is_some() && last.revision == revision) {
            return last;
        }
        let layout = last
            .as_ref()
            .map_or_else(|| Arc::new(Layout::new(zones, geometry, curve)), |last| Arc::clone(&last.layout));
        let (mut costs, mut flat) = (last.and_then(Arc::into_inner).map(|last| last.costs).unwrap_or_default(), None);
        if layout.costly.is_empty() {
            costs.clear();
        } else {
            plain.costs.clone_into(&mut costs);
            layout.apply(&mut costs);
            flat = plain.flat.cloned();
            if let Some(flat) = &mut flat {
                layout.costly.iter().for_each(|&window| flat.update(geometry, &costs, window));
            }
        }
        Some(Arc::new(Self { layout, revision, costs, flat }))
    }
}

impl<'a> CostView<'a> {
    /// The same under the zones that were laid over these costs, if any.
    pub(crate) fn under(self, zoned: Option<&'a Zoned>) -> Self {
        match zoned {
            None => self,
            Some(Zoned { layout, costs, .. }) if costs.is_empty() => Self { zones: Some(layout), ..self },
            Some(Zoned { layout, costs, flat, .. }) => Self { zones: Some(layout), costs, flat: flat.as_ref(), ..self },
        }
    }
}
