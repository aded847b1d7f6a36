//! Answers to service requests, which may come before DDS has discovered where the answer goes.
//!
//! Fast DDS waits 0.1 s for the client's reader and then gives up, and most clients never ask again.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

use r2r::{ServiceRequest, WrappedServiceTypeSupport};

/// How long discovery may take.
const PATIENCE: Duration = Duration::from_secs(10);
/// An attempt that fails blocks its thread, which has other work.
const PAUSE: Duration = Duration::from_millis(200);

/// Tries again, and says whether that was the last time.
type Retry = Box<dyn Fn() -> bool>;

thread_local! {
    // Each thread has its own, since r2r does not promise that a response can be sent to another.
    static UNSENT: RefCell<VecDeque<Retry>> = RefCell::default();
    static LAST_FAILURE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Answers a request. A client that has gone away is no reason to stop.
pub fn respond<S: WrappedServiceTypeSupport + 'static>(request: ServiceRequest<S>, response: S::Response) {
    let deadline = Instant::now() + PATIENCE;
    let send = move || {
        let outcome = if Instant::now() < deadline {
            request.clone().respond(response.clone())
        } else {
            Err(r2r::Error::RCL_RET_TIMEOUT)
        };
        match outcome {
            Err(r2r::Error::RCL_RET_TIMEOUT) if Instant::now() < deadline => return false,
            Err(error) => log::warn!("cannot answer a {} request: {error}", std::any::type_name::<S>()),
            Ok(()) => {}
        }
        true
    };
    if !send() {
        // Ahead of older ones, whose clients are likelier to be gone.
        UNSENT.with_borrow_mut(|unsent| unsent.push_front(Box::new(send)));
    }
}

/// Sends this thread's unsent answers, until one fails. Every thread that answers must call it now and then.
pub fn resend() {
    while LAST_FAILURE.get().is_none_or(|time| time.elapsed() >= PAUSE)
        && let Some(send) = UNSENT.with_borrow_mut(VecDeque::pop_front)
    {
        if !send() {
            UNSENT.with_borrow_mut(|unsent| unsent.push_back(send));
            LAST_FAILURE.set(Some(Instant::now()));
        }
    }
}
