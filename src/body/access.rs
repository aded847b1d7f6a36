//! Getting between an exact pose and the lattice, and whether a pose can be got to at all.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use super::lattice::{Blocked, HEADINGS, Headings, Lattice};
use super::shape::PIECE_TURN;
use super::{Body, End, direction, heading, moves, turn_between, turn_on_the_spot};
use crate::map::{Blocks, Cell, GridPoint as Point, GridPose as Pose, Window, set_bits};

/// Every cell this near to a pose is tried.
const NEAR: i32 = 2;
/// So are cells at these angles from its heading, and at these multiples of the robot's radius.
/// A robot close alongside a wall gets away from it only at a shallow angle.
const SHALLOW_TURNS: [f64; 7] = [0.0, 0.03, -0.03, 0.06, -0.06, 0.12, -0.12];
const SHALLOW_RUNS: [f64; 4] = [0.4, 1.0, 2.0, 3.5];

/// A track from an exact pose to a pose of the lattice.
pub struct Access {
    pub track: Vec<Pose>,
    pub cell: Cell,
    pub heading: usize,
    pub backwards: bool,
}

/// How far the robot can turn on the spot from a pose.
pub struct Leeway<'a> {
    body: &'a Body<'a>,
    walls: Vec<Point>,
    pose: Pose,
    /// Counter-clockwise and clockwise, to within a piece of a sweep.
    free: [f64; 2],
}

impl<'a> Leeway<'a> {
    pub fn new(body: &'a Body, pose: Pose) -> Self {
        let walls = body.walls_near(pose.position, pose.position, body.reach());
        let mut leeway = Self { body, walls, pose, free: [0.0; 2] };
        leeway.free = [1.0, -1.0].map(|sign| {
            let mut turns = (0..=(TAU / PIECE_TURN) as u32).map(|piece| f64::from(piece) * PIECE_TURN);
            turns.find(|turn| !leeway.is_clear(sign * turn, sign * (turn + PIECE_TURN))).unwrap_or(TAU)
        });
        leeway
    }

    fn is_clear(&self, from: f64, to: f64) -> bool {
        let [from, to] = [from, to].map(|turn| Pose { yaw: self.pose.yaw + turn, ..self.pose });
        self.body.misses(&self.walls, from, to)
    }

    pub fn is_full(&self) -> bool {
        self.free[0] >= TAU
    }

    /// The track that turns to a heading, the long way round if need be.
    pub fn turn_to(&self, yaw: f64) -> Option<Vec<Pose>> {
        let short = turn_between(self.pose.yaw, yaw);
        let turn = [short, short - TAU.copysign(short)].into_iter().find(|&turn| {
            let free = self.free[usize::from(turn < 0.0)];
            turn.abs() <= free || (turn.abs() < free + PIECE_TURN && self.is_clear(free.copysign(turn), turn))
        })?;
        Some([self.pose].into_iter().chain(turn_on_the_spot(self.pose, turn)).collect())
    }
}

/// The ways from a pose that fits onto the lattice: turn, drive straight to a cell's centre, and turn a little.
pub fn accesses(lattice: &Lattice, end: End, backwards: bool, is_passable: impl Fn(Cell) -> bool) -> Vec<Access> {
    let body = lattice.body;
    let leeway = end.pose().map(|pose| Leeway::new(body, pose));
    let turn_to =
        |yaw| leeway.as_ref().map_or(Some(vec![Pose { position: end.position, yaw }]), |leeway| leeway.turn_to(yaw));
    let mut cells: Vec<_> = Window::around([Cell::containing(end.position)]).grown(NEAR).cells().collect();
    if let Some(yaw) = end.yaw.filter(|_| !leeway.as_ref().is_some_and(Leeway::is_full)) {
        let reach = if backwards { -body.reach() } else { body.reach() };
        let ahead = |turn| SHALLOW_RUNS.map(|run| Cell::containing(end.position + direction(yaw + turn) * reach * run));
        cells.extend(SHALLOW_TURNS.into_iter().flat_map(ahead));
        cells.sort_unstable();
        cells.dedup();
    }
    let walls =
        body.walls_near(end.position, end.position, body.reach() * (SHALLOW_RUNS[3] + 1.0) + f64::from(2 * NEAR));
    // A robot that stands in forbidden unknown space has to cross some.
    let starts_known = body.keeps_to_known(end.position, end.position);

    let mut found = Vec::new();
    for cell in cells.into_iter().filter(|&cell| is_passable(cell)) {
        let yaw = heading(end.position, cell.centre(), backwards);
        let (from, to) = (Pose { position: end.position, yaw }, Pose { position: cell.centre(), yaw });
        if !moves(from, to) {
            let stands = |heading| body.misses(&walls, lattice.pose(cell, heading), lattice.pose(cell, heading));
            let on_the_spot =
                |heading| Some(Access { track: turn_to(lattice.yaws[heading])?, cell, heading, backwards: false });
            found.extend((0..HEADINGS).filter_map(on_the_spot).filter(|access| stands(access.heading)));
            continue;
        }
        let Some(turn) = turn_to(yaw) else { continue };
        if !body.misses(&walls, from, to) || (starts_known && !body.keeps_to_known(from.position, to.position)) {
            continue;
        }
        let after = lattice.yaws.partition_point(|&lattice_yaw| lattice_yaw <= yaw.rem_euclid(TAU));
        for heading in [after - 1, after % HEADINGS]
            .into_iter()
            .filter(|&heading| body.misses(&walls, to, lattice.pose(cell, heading)))
        {
            found.push(Access {
                track: [turn.as_slice(), &[to, lattice.pose(cell, heading)]].concat(),
                cell,
                heading,
                backwards,
            });
        }
    }
    found
}

/// Whether the lattice leads from some accesses to a cell that `is_out`, in the given gears.
/// After `budget` steps it is taken to, so a no is certain.
pub fn leads_out(
    lattice: &mut Lattice,
    accesses: &[Access],
    gears: &[bool],
    budget: usize,
    is_passable: impl Fn(Cell) -> bool,
    is_out: impl Fn(Cell, Blocked) -> bool,
) -> bool {
    let mut seen = Blocks::<[Headings; 64], 8>::new(lattice.body.costs.geometry().window());
    // The headings that a state stands for, if it is new.
    let mut visit = |lattice: &mut Lattice, cell: Cell, heading: usize, is_driven_from: bool| {
        let seen = seen.get(cell, |_| [0; _]).map(|(block, index)| &mut block[index])?;
        let blocked = (*seen >> heading & 1 == 0 && is_passable(cell)).then(|| lattice.at(cell))?;
        (!is_driven_from || blocked.can_drive(heading)).then(|| {
            *seen |= blocked.arc(heading);
            (cell, blocked.arc(heading))
        })
    };
    let mut queue: VecDeque<_> =
        accesses.iter().filter_map(|access| visit(lattice, access.cell, access.heading, false)).collect();
    for _ in 0..budget {
        let Some((cell, arc)) = queue.pop_front() else { return false };
        let blocked = lattice.at(cell);
        if is_out(cell, blocked) {
            break;
        }
        for heading in set_bits(blocked.useful(arc)) {
            for &backwards in gears.iter().filter(|&&backwards| backwards || blocked.can_drive(heading)) {
                queue.extend(visit(lattice, lattice.target(cell, heading, backwards), heading, backwards));
            }
        }
    }
    true
}
