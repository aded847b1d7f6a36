//! Settings that name one of a few choices.

use super::field::Field;
use crate::value::Value;

macro_rules! choices {
    ($(#[$meta:meta])* $kind:ident { $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $kind {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $kind {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that users give.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl Field for $kind {
            fn expected() -> String {
                format!("one of {}", [$($name),*].join(", "))
            }

            fn from_value(value: &Value) -> Option<Self> {
                Self::ALL.iter().copied().find(|choice| choice.name().eq_ignore_ascii_case(value.to_string().trim()))
            }

            fn to_value(&self) -> Value {
                self.name().into()
            }
        }
    };
}

choices! {
    /// How the search picks what to expand next.
    Algorithm {
        /// A* over tiles of cells: as exact as `Classic`, and far faster.
        Astar = "astar",
        /// Textbook A*: the least g + h of all open cells.
        Classic = "classic",
        /// The least g.
        Dijkstra = "dijkstra",
        /// First in, first out.
        Bfs = "bfs",
        /// The least h.
        Greedy = "greedy",
        /// The best of the children just generated, backing up at a dead end.
        Local = "local",
    }
}

choices! {
    /// How a cell-by-cell search estimates the distance to the goal.
    Heuristic {
        /// By straight and diagonal steps.
        Octile = "octile",
        /// As the crow flies.
        Euclidean = "euclidean",
        /// By straight steps.
        Manhattan = "manhattan",
        /// Between `Euclidean` and `Manhattan`.
        Blend = "blend",
    }
}

/// Which steps a route may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connectivity {
    /// Along rows and columns.
    Four = 4,
    /// Diagonally too, where both cells beside the step are free.
    Eight = 8,
}

impl Field for Connectivity {
    fn expected() -> String {
        "4 or 8".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        [Self::Four, Self::Eight].into_iter().find(|&choice| u32::from_value(value) == Some(choice as u32))
    }

    fn to_value(&self) -> Value {
        Value::Integer(*self as i64)
    }
}

choices! {
    /// Where a car or a robot with a footprint may drive backwards.
    Reversing {
        /// Nowhere.
        Never = "never",
        /// From a start or waypoint where it cannot go on forwards, until it can.
        ToLeave = "to_leave",
        /// Wherever that is cheaper, into a dock too.
        Anywhere = "anywhere",
    }
}

choices! {
    /// The side of a corridor that a robot keeps to, as seen in its direction of travel.
    Side {
        /// The middle.
        None = "none",
        /// The right.
        Right = "right",
        /// The left.
        Left = "left",
    }
}
