//! The thread that owns the costmap and the planner, so that the spinning thread never waits for them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// How often an idle worker looks at what sends no event: TF, subscriber counts and the time.
const IDLE_PERIOD: Duration = Duration::from_millis(100);

/// A node's slow half.
pub trait Worker: Send + 'static {
    /// What the spinning thread passes on.
    type Event: Send + 'static;

    /// Takes note of an event. All waiting events are received before any work, so work is never
    /// done on a map that has been replaced.
    fn receive(&mut self, event: Self::Event);

    /// Does the most urgent piece of work, and says whether more may be waiting. Long work should
    /// give up once `stopping` returns true.
    fn work(&mut self, stopping: &dyn Fn() -> bool) -> bool;
}

/// Where callbacks leave events for the worker.
pub struct Inbox<E>(Sender<E>);

impl<E> Inbox<E> {
    /// Queues an event.
    pub fn send(&self, event: E) {
        // This fails only if the worker has died, which ends the spin loop.
        let _ = self.0.send(event);
    }
}

impl<E> Clone for Inbox<E> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Stops the worker and waits for it when dropped.
pub struct WorkerThread {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl WorkerThread {
    /// Whether the worker has panicked.
    pub fn has_died(&self) -> bool {
        self.thread.as_ref().is_some_and(JoinHandle::is_finished)
    }
}

impl Drop for WorkerThread {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        // A panic has already been printed.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Runs a worker on a thread of its own.
pub fn spawn<W: Worker>(mut worker: W) -> std::io::Result<(WorkerThread, Inbox<W::Event>)> {
    let (sender, events) = mpsc::channel();
    let stop = Arc::new(AtomicBool::new(false));
    let stopping = {
        let stop = Arc::clone(&stop);
        move || stop.load(Ordering::Relaxed)
    };
    let thread = thread::Builder::new().name("planning".into()).spawn(move || {
        let mut busy = false;
        while !stopping() {
            let first = events.recv_timeout(if busy { Duration::ZERO } else { IDLE_PERIOD });
            for event in first.into_iter().chain(events.try_iter()) {
                worker.receive(event);
            }
            busy = worker.work(&stopping);
        }
    })?;
    Ok((WorkerThread { stop, thread: Some(thread) }, Inbox(sender)))
}
