//! From a request to a plan or a named failure. Every interface calls this.

mod approach;
mod attempt;
mod basins;
mod blame;
mod circle;
mod context;
mod diagnose;
mod escape;
mod explain;
mod flow;
mod keep_side;
mod leg;
mod margins;
mod matrix;
mod memory;
mod nav2_codes;
mod onward;
mod outcome;
mod reach;
mod rehearsal;
mod rejoin;
mod request;
mod resume;
mod run_ups;
mod scratch;
mod shown;
mod stand_ins;
mod steadiness;
mod surroundings;
mod tolerance;
mod tour;
mod validity;
mod vehicle;
mod widest;

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

pub use attempt::Attempt;
use context::Context;
pub use explain::Explanation;
use leg::Failed;
pub use matrix::{Gap, Matrix, MatrixOptions};
pub use memory::RouteMemory;
pub use nav2_codes::Nav2Code;
pub use outcome::{Failure, Note, Obstruction, Place, Plan, PlanError};
pub use reach::{Passage, Reach};
pub use request::{Request, Stop};
use scratch::{Lease, Scratch};

use crate::costmap::{CostView, Costs, Zoned};
use crate::map::Pose;
use crate::settings::Planning;
use crate::sync::lock;

/// Plans paths for whichever robot the costs are for. Keep one: each request reuses the memory of the last.
#[derive(Debug, Default)]
pub struct Planner {
    settings: Planning,
    spare: Arc<Mutex<Scratch>>,
    /// The last costs with the zones laid over them.
    zoned: Arc<Mutex<Option<Arc<Zoned>>>>,
}

/// What a caller may add to a request.
#[derive(Default)]
pub struct PlanOptions<'a> {
    /// For a robot under way. It keeps its route unless that is blocked or another is cheaper by `route_switch_margin`.
    pub memory: Option<&'a mut RouteMemory>,
    /// Asked every few microseconds. Planning stops once it says yes.
    pub cancelled: Option<&'a dyn Fn() -> bool>,
}

impl Planner {
    /// A planner with these settings. If one is out of range, its requests fail as [`Failure::BadInput`].
    pub fn new(settings: &Planning) -> Self {
        Self::default().with_settings(settings)
    }

    /// A planner with other settings, which shares this one's working memory.
    #[must_use]
    pub fn with_settings(&self, settings: &Planning) -> Self {
        Self { settings: settings.clone(), spare: Arc::clone(&self.spare), zoned: Arc::clone(&self.zoned) }
    }

    /// Plans a path. The same request on the same costs always gives the same one.
    pub fn plan<C: Costs>(&self, costs: C, request: &Request) -> Attempt<C> {
        self.plan_with(costs, request, PlanOptions::default())
    }

    /// Plans a path that keeps to a robot's last route, or that can be cancelled.
    pub fn plan_with<C: Costs>(&self, costs: C, request: &Request, options: PlanOptions) -> Attempt<C> {
        let (began, settings, mut lease) = (Instant::now(), self.settings.clone(), Lease::new(&self.spare));
        let scratch = RefCell::new(std::mem::take(&mut lease.scratch));
        let zoned = self.zoned(costs.view());
        let context = Context::new(
            costs.view().under(zoned.as_deref()),
            &settings,
            &scratch,
            options.cancelled.unwrap_or(&|| false),
        );
        let planned =
            context.map_err(Failed::from).and_then(|context| margins::plan(&context, request, options.memory));
        lease.scratch = scratch.into_inner();
        let (result, impasse) = match planned {
            Ok(plan) => (Ok(plan), None),
            Err(Failed(error, impasse)) => (Err(error), impasse),
        };
        let (request, explanation, planning_time) = (request.clone(), OnceLock::new(), began.elapsed());
        Attempt { costs, zoned, request, settings, result, planning_time, impasse, explanation, lease }
    }

    /// The indices of the poses that are off the map or hit a wall, or that cannot be reached, lawfully, from the pose before.
    ///
    /// A round robot must also keep out of blocked cells, of which unknown ones are none, as in Nav2. A path may begin
    /// in a wall if it leads out as an escape does: soon, and without going deeper.
    pub fn invalid_poses(&self, costs: impl Costs, poses: &[Pose]) -> Vec<usize> {
        validity::invalid_poses(costs.view().under(self.zoned(costs.view()).as_deref()), poses, &self.settings)
    }

    /// The costs with the zones of `zones_file` laid over them, as plans see them. Planning does this by itself.
    pub fn with_zones<C: Costs>(&self, costs: C) -> impl Costs + use<C> {
        struct WithZones<C>(Option<Arc<Zoned>>, C);

        impl<C: Costs> Costs for WithZones<C> {
            fn view(&self) -> CostView<'_> {
                self.1.view().under(self.0.as_deref())
            }
        }
        WithZones(self.zoned(costs.view()), costs)
    }

    fn zoned(&self, costs: CostView) -> Option<Arc<Zoned>> {
        let last = lock(&self.zoned).take();
        let zoned = Zoned::over(costs, &self.settings.zones_file, last);
        lock(&self.zoned).clone_from(&zoned);
        zoned
    }
}
