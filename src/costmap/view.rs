//! Costs as the planner reads them.

use super::flat::{self, FlatSquares, SquareCost};
use super::{CostCurve, Costmap, LETHAL, Layout, UNKNOWN};
use crate::map::{Cell, Geometry, GridPoint, Window};
use crate::settings::{Robot, Rule};

/// Borrowed row-major costs in Nav2's values, our costmap's or anyone else's, with the robot that they are for.
#[derive(Clone, Copy)]
pub struct CostView<'a> {
    pub(super) geometry: &'a Geometry,
    pub(super) costs: &'a [u8],
    pub(super) robot: &'a Robot,
    /// What the costs were made from, if they are ours.
    pub(super) source: Option<&'a Costmap>,
    pub(super) curve: Option<&'a CostCurve>,
    pub(super) flat: Option<&'a FlatSquares>,
    pub(super) zones: Option<&'a Layout>,
    /// Whether every lethal cell is known to have its inflation.
    pub(super) is_fully_inflated: bool,
}

/// Whatever holds costs: a costmap, a view, or a reference or an `Arc` to either.
pub trait Costs {
    /// The costs.
    fn view(&self) -> CostView<'_>;
}

impl Costs for CostView<'_> {
    fn view(&self) -> CostView<'_> {
        *self
    }
}

impl<Pointer: std::ops::Deref<Target: Costs>> Costs for Pointer {
    fn view(&self) -> CostView<'_> {
        (**self).view()
    }
}

/// What is in a cell, whatever inflation has made of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terrain {
    /// Nothing.
    Floor,
    /// Nobody knows.
    Unknown,
    /// A keepout zone.
    Keepout,
    /// An obstacle.
    Wall,
}

impl<'a> CostView<'a> {
    /// A view of costs that are already inflated for this robot.
    ///
    /// # Panics
    /// If there is not exactly one cost for each cell.
    #[track_caller]
    pub fn new(geometry: &'a Geometry, costs: &'a [u8], robot: &'a Robot) -> Self {
        assert_eq!(costs.len(), geometry.window().area(), "one cost for each cell");
        Self { geometry, costs, robot, source: None, curve: None, flat: None, zones: None, is_fully_inflated: false }
    }

    /// The grid's size and place.
    pub const fn geometry(&self) -> &'a Geometry {
        self.geometry
    }

    /// The robot that the costs are inflated for, and so the one that is planned for.
    pub const fn robot(&self) -> &'a Robot {
        self.robot
    }

    /// The same costs for checking another body against their walls.
    #[doc(hidden)]
    #[must_use]
    pub const fn for_robot(self, robot: &'a Robot) -> Self {
        Self { robot, ..self }
    }

    /// The same, known to have been inflated by this formula.
    #[doc(hidden)]
    #[must_use]
    pub const fn with_curve(self, curve: Option<&'a CostCurve>) -> Self {
        Self { curve, ..self }
    }

    /// The same, with or without the promise that no filter has added lethal cells after the inflation.
    #[doc(hidden)]
    #[must_use]
    pub const fn fully_inflated(self, is_fully_inflated: bool) -> Self {
        Self { is_fully_inflated, ..self }
    }

    /// The same with other costs for its cells.
    pub(crate) const fn with_costs(self, costs: &'a [u8]) -> Self {
        Self { costs, flat: None, ..self }
    }

    /// No cell costs less than this gives for its distance from a wall, unless it is unknown or the wall a filter's.
    pub(crate) const fn curve(&self) -> Option<&'a CostCurve> {
        self.curve
    }

    /// Whether any cell may cost more than that.
    pub(crate) fn may_have_zones(&self) -> bool {
        self.source.is_none_or(|source| !source.layers.filters.is_empty() || source.layers.graded.is_some())
            || self
                .zones
                .is_some_and(|layout| layout.zones.all().iter().any(|zone| matches!(zone.rule, Rule::Avoid(_))))
    }

    /// Whether any lethal cell may lack its inflation.
    pub(crate) const fn may_lack_margins(&self) -> bool {
        !self.is_fully_inflated
    }

    /// The zones of `zones_file`, if these costs are under any.
    #[doc(hidden)]
    #[inline]
    pub const fn zones(&self) -> Option<&'a Layout> {
        self.zones
    }

    pub(crate) fn inflates_unknown(&self) -> bool {
        self.source.is_some_and(|source| source.inflation.inflate_around_unknown)
    }

    /// The costs made again without keepout zones or without inflating unknown space, if that is asked and can be done.
    pub(crate) fn without(&self, keepout: bool, inflated_unknown: bool) -> Option<Costmap> {
        self.source.filter(|_| keepout || inflated_unknown)?.without(keepout, inflated_unknown)
    }

    /// All costs, the origin's row first.
    pub const fn costs(&self) -> &'a [u8] {
        self.costs
    }

    /// A cell's cost; lethal off the map.
    #[inline]
    pub fn cost(&self, cell: Cell) -> u8 {
        if self.geometry.contains(cell) { self.costs[self.geometry.index(cell)] } else { LETHAL }
    }

    /// Whether [`Self::common_cost`] can answer without reading a square's cells.
    #[inline]
    pub(crate) const fn knows_flat_squares(&self) -> bool {
        self.flat.is_some()
    }

    /// The cost of one of the search's squares.
    #[inline(always)]
    pub(crate) fn common_cost(&self, column: i32, row: i32) -> SquareCost {
        if self.zones.is_some_and(|zones| zones.is_barred(column, row)) {
            return SquareCost::MIXED;
        }
        match self.flat {
            Some(known) => known.get(column, row),
            None => flat::common_cost(self.geometry, self.costs, column, row),
        }
    }

    /// The lethal cells whose centres are within `margin` of the box between two points, by row and by column. All in cells.
    pub(crate) fn walls_around(&self, [a, b]: [GridPoint; 2], margin: f64) -> impl Iterator<Item = Cell> + use<'a> {
        // Truncating is flooring wherever it matters, which is on the map.
        let first = |a: f64, b: f64| (a.min(b) - margin + 0.5 - 1e-9) as i32;
        let end = |a: f64, b: f64| (a.max(b) + margin + 0.5) as i32;
        let window =
            Window { min: Cell::new(first(a.x, b.x), first(a.y, b.y)), end: Cell::new(end(a.x, b.x), end(a.y, b.y)) };
        let (window, Self { geometry, costs, .. }) = (window.intersection(self.geometry.window()), *self);
        window.rows().filter(move |_| !window.is_empty()).flat_map(move |y| {
            let row = &costs[geometry.span(y, window.columns())];
            let first = memchr::memchr(LETHAL, row);
            let between = first.map_or(0..0, |first| first..memchr::memrchr(LETHAL, row).unwrap_or(first) + 1);
            between.filter(|&x| row[x] == LETHAL).map(move |x| Cell::new(window.min.x + x as i32, y))
        })
    }

    /// Whether any cell may be in a keepout zone.
    pub fn has_keepout(&self) -> bool {
        self.source.is_some_and(|source| source.layers.has_keepout() || !source.layers.filters.is_empty())
    }

    /// What is in a cell; a wall off the map.
    pub fn terrain(&self, cell: Cell) -> Terrain {
        if self.zones.is_some_and(|zones| zones.rule_at(cell) == Some(Rule::Keepout)) {
            return Terrain::Keepout;
        }
        match (self.source.filter(|_| self.geometry.contains(cell)), self.cost(cell)) {
            (Some(source), _) => source.layers.terrain(cell),
            (None, LETHAL) => Terrain::Wall,
            (None, UNKNOWN) => Terrain::Unknown,
            (None, _) => Terrain::Floor,
        }
    }
}
