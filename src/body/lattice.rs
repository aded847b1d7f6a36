//! What the robot can do at each cell's centre, for 32 headings at once.

use super::shape::{Shape, Sweep};
use super::{Body, ROOMS};
use crate::map::{Blocks, Cell, GridPoint as Point, GridPose as Pose, Window};
use crate::path::cells_along;

/// One bit for each heading.
pub type Headings = u32;

pub const HEADINGS: usize = Headings::BITS as usize;
/// The moves of the first quarter turn. Each heading leads from one cell's centre to another's.
const QUARTER: [(i32, i32); HEADINGS / 4] = [(1, 0), (4, 1), (2, 1), (3, 2), (1, 1), (2, 3), (1, 2), (1, 4)];
const LONGEST_MOVE: f64 = 4.2;
/// The headings of a step to a neighbouring cell.
const SINGLE_STEPS: Headings = 0x1111_1111;
const BLOCK: i32 = 8;

const fn step(heading: usize) -> (i32, i32) {
    let (x, y) = QUARTER[heading % QUARTER.len()];
    [(x, y), (-y, x), (-x, -y), (y, -x)][heading / QUARTER.len()]
}

/// Each heading's angle, counter-clockwise from 0.
pub fn yaws() -> [f64; HEADINGS] {
    std::array::from_fn(|heading| {
        f64::from(step(heading).1).atan2(step(heading).0.into()).rem_euclid(std::f64::consts::TAU)
    })
}

/// How far from a cell a wall can forbid anything.
fn influence(body: &Body) -> f64 {
    body.shape.radius + body.margin_with(ROOMS.len() - 1) + LONGEST_MOVE
}

/// What walls forbid at one cell, for each degree of room.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blocked {
    /// Turning from each heading to the next.
    pub turns: [Headings; ROOMS.len()],
    /// Driving forwards at each heading, and so backwards to here.
    pub moves: [Headings; ROOMS.len()],
    /// Whether any wall is near enough to matter to a move from here.
    is_near_wall: bool,
}

impl Blocked {
    pub const fn can_turn_round(self) -> bool {
        self.turns[0] == 0
    }

    pub const fn can_drive(self, heading: usize) -> bool {
        self.moves[0] >> heading & 1 == 0
    }

    /// Those of `headings` that are worth driving at. Far from walls, single steps reach all that long moves do.
    pub const fn useful(self, headings: Headings) -> Headings {
        if self.is_near_wall { headings } else { headings & SINGLE_STEPS }
    }

    fn and(self, other: Self) -> Self {
        let both = |one: [Headings; ROOMS.len()], other: [Headings; ROOMS.len()]| {
            std::array::from_fn(|room| one[room] | other[room])
        };
        Self {
            turns: both(self.turns, other.turns),
            moves: both(self.moves, other.moves),
            is_near_wall: self.is_near_wall | other.is_near_wall,
        }
    }

    /// The headings that the robot can turn to from this one.
    pub fn arc(self, heading: usize) -> Headings {
        let turns = self.turns[0].rotate_right(heading as u32);
        let (left, right) = (turns.trailing_zeros(), turns.leading_zeros());
        if turns == 0 {
            Headings::MAX
        } else {
            (Headings::MAX >> (31 - left - right)).rotate_left(heading as u32).rotate_right(right)
        }
    }
}

/// One robot's moves, and what a wall forbids by its offset from the robot. It is kept between plans, and entries
/// are worked out when first needed.
#[derive(Debug, Default)]
pub struct Kernel {
    made_for: Option<(Shape, f64)>,
    yaws: [f64; HEADINGS],
    moves: Vec<Move>,
    offsets: Window,
    entries: Vec<Option<Blocked>>,
}

struct Block {
    /// All that matter to any of its cells, as their entries in the kernel when the robot is in its first cell.
    walls: Vec<u32>,
    cells: [Option<Blocked>; (BLOCK * BLOCK) as usize],
}

/// One move of the lattice.
#[derive(Debug)]
pub struct Move {
    pub offset: (i32, i32),
    pub length: f64,
    /// The offsets of the cells that the robot's centre crosses between the two ends.
    pub crossed: Vec<(i32, i32)>,
    drive: Sweep,
    turn: Sweep,
}

pub struct Lattice<'a> {
    pub body: &'a Body<'a>,
    pub yaws: [f64; HEADINGS],
    kernel: &'a mut Kernel,
    blocks: Blocks<Block, BLOCK>,
}

impl<'a> Lattice<'a> {
    pub fn new(body: &'a Body, kernel: &'a mut Kernel) -> Self {
        if kernel.made_for != Some(Kernel::key(body)) {
            *kernel = Kernel::new(body);
        }
        Self { body, yaws: kernel.yaws, kernel, blocks: Blocks::new(body.costs.geometry().window()) }
    }

    /// The move that drives forwards at a heading.
    #[inline]
    pub fn move_at(&self, heading: usize) -> &Move {
        &self.kernel.moves[heading]
    }

    pub fn pose(&self, cell: Cell, heading: usize) -> Pose {
        Pose { position: cell.centre(), yaw: self.yaws[heading] }
    }

    /// What is forbidden at a cell. Off the map, all is.
    #[inline]
    pub fn at(&mut self, cell: Cell) -> Blocked {
        let Self { body, kernel, blocks, .. } = self;
        let make = |window: Window| {
            let corners = [window.min, window.end.offset((-1, -1))].map(Cell::centre);
            let entry = |wall: Cell| kernel.offsets.index(wall.offset((-window.min.x, -window.min.y))) as u32;
            Block { walls: body.costs.walls_around(corners, influence(body)).map(entry).collect(), cells: [None; _] }
        };
        let Some((block, index)) = blocks.get(cell, make) else {
            return Blocked { turns: [Headings::MAX; _], moves: [Headings::MAX; _], is_near_wall: true };
        };
        *block.cells[index].get_or_insert_with(|| kernel.combine(body, &block.walls, index))
    }

    /// The cell that a move would lead to.
    #[inline]
    pub fn target(&self, cell: Cell, heading: usize, backwards: bool) -> Cell {
        cell.offset(self.move_at(if backwards { (heading + HEADINGS / 2) % HEADINGS } else { heading }).offset)
    }
}

impl Kernel {
    fn new(body: &Body) -> Self {
        let yaws = yaws();
        let moves = (0..HEADINGS).map(|heading| {
            let (offset, here) = (step(heading), Pose { position: Point::origin(), yaw: yaws[heading] });
            let (ends, there) =
                ([Cell::new(0, 0), Cell::new(offset.0, offset.1)], Point::new(offset.0.into(), offset.1.into()));
            let crossed = cells_along(ends[0].centre(), ends[1].centre()).filter(|cell| !ends.contains(cell));
            Move {
                offset,
                length: there.coords.norm(),
                crossed: crossed.map(|cell| (cell.x, cell.y)).collect(),
                drive: body.shape.sweep(here, Pose { position: there, ..here }),
                turn: body.shape.sweep(here, Pose { yaw: yaws[(heading + 1) % HEADINGS], ..here }),
            }
        });
        let offsets = Window::around([Cell::new(0, 0)]).grown(influence(body) as i32 + 1 + BLOCK);
        Self {
            made_for: Some(Self::key(body)),
            yaws,
            moves: moves.collect(),
            offsets,
            entries: vec![None; offsets.area()],
        }
    }

    /// All about a body that its kernel depends on.
    fn key(body: &Body) -> (Shape, f64) {
        (body.shape.clone(), body.margin_with(1))
    }

    /// What a block's walls forbid at its cell of this index.
    #[inline(never)]
    fn combine(&mut self, body: &Body, walls: &[u32], index: usize) -> Blocked {
        let (Self { moves, offsets, entries, .. }, side) = (self, BLOCK as usize);
        let (width, shift) = (offsets.width(), index / side * offsets.width() + index % side);
        let entry = |&wall: &u32| {
            let entry = wall as usize - shift;
            let offset = || offsets.min.offset(((entry % width) as i32, (entry / width) as i32));
            *entries[entry].get_or_insert_with(|| blocked_by(body, moves, offset()))
        };
        walls.iter().map(entry).fold(Blocked::default(), Blocked::and)
    }
}

/// What a wall at this offset from the robot forbids.
#[cold]
fn blocked_by(body: &Body, moves: &[Move], offset: Cell) -> Blocked {
    let wall = Point::new(offset.x.into(), offset.y.into());
    let hit = |sweep: fn(&Move) -> &Sweep| {
        let mut hit = [0; ROOMS.len()];
        for (heading, one) in moves.iter().enumerate() {
            let rooms =
                (0..ROOMS.len()).rev().take_while(|&room| body.shape.hits(sweep(one), wall, body.margin_with(room)));
            rooms.for_each(|room| hit[room] |= 1 << heading);
        }
        hit
    };
    if wall.coords.norm() > influence(body) {
        return Blocked::default();
    }
    Blocked { turns: hit(|one| &one.turn), moves: hit(|one| &one.drive), is_near_wall: true }
}
