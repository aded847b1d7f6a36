//! The heartbeat by which Nav2's lifecycle manager knows that the server is alive.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use r2r::bond::msg::Status;

use super::clock::Clock;
use super::node::{LIVE, Node, Publisher};

const TIMEOUT_SECONDS: f32 = 4.0;

/// Beats from the spinning thread, which stops if the worker dies. Like Nav2's servers, it outlives a silent manager.
pub struct Bond(Rc<RefCell<Heart>>);

struct Heart {
    publisher: Publisher<Status>,
    clock: Clock,
    status: Status,
    /// By the wall clock, because a simulator may pause.
    last_beat: Instant,
}

impl Bond {
    pub fn new(node: &mut Node) -> Result<Self> {
        let status = Status { id: node.ros.name()?, heartbeat_timeout: TIMEOUT_SECONDS, ..Default::default() };
        let heart =
            Heart { publisher: node.publisher("bond", LIVE)?, clock: node.clock(), status, last_beat: Instant::now() };
        let bond = Rc::new(RefCell::new(heart));
        let heart = Rc::clone(&bond);
        node.after_spin(move |_| {
            let mut heart = heart.borrow_mut();
            if heart.status.active
                && heart.last_beat.elapsed() >= Duration::from_secs_f32(heart.status.heartbeat_period)
            {
                heart.beat();
            }
        });
        Ok(Self(bond))
    }

    /// Forms a new bond that beats every so many seconds, or none if that is 0.
    pub fn form(&self, period: f64) {
        let status = &mut self.0.borrow_mut().status;
        status.instance_id = format!("{:032x}", fastrand::u128(..));
        (status.active, status.heartbeat_period) = (period > 0.0, period as f32);
    }

    pub fn dissolve(&self) {
        self.0.borrow_mut().stop();
    }
}

impl Heart {
    fn beat(&mut self) {
        (self.status.header, self.last_beat) = (self.clock.header(""), Instant::now());
        self.publisher.publish(&self.status);
    }

    fn stop(&mut self) {
        if std::mem::take(&mut self.status.active) {
            self.beat();
        }
    }
}

impl Drop for Heart {
    fn drop(&mut self) {
        self.stop();
    }
}
