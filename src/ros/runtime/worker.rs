//! The thread that owns the costmap and the planner, so that the spinning thread never waits for them.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::reply;
use crate::sync::lock;

/// How often an idle worker looks at what sends no event: TF, subscriber counts and the time.
pub const IDLE_PERIOD: Duration = Duration::from_millis(100);
/// How many events of one kind may wait.
const BACKLOG: usize = 1000;

/// What the spinning thread passes on.
pub trait Event: Send + 'static {
    /// Whether an older event that is still waiting no longer matters, which keeps a flood from piling up.
    fn supersedes(&self, older: &Self) -> bool;

    /// Whether somebody is waiting for an answer to it.
    fn is_request(&self) -> bool;

    /// Whether it makes the work in hand pointless.
    fn interrupts(&self) -> bool {
        false
    }
}

/// A node's slow half.
pub trait Worker: Send + 'static {
    type Event: Event;

    /// Takes note of an event. All waiting events are received before any work, so work is never
    /// done on a map that has been replaced.
    fn receive(&mut self, event: Self::Event);

    /// Does the most urgent piece of work, and says how long the worker may sleep unless an event comes.
    fn work(&mut self, signals: &Signals) -> Duration;
}

/// What long work should look at now and then.
#[derive(Default)]
pub struct Signals {
    stop: AtomicBool,
    request: AtomicBool,
    interrupt: AtomicBool,
}

impl Signals {
    pub fn stopping(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Whether the node is stopping, or an event that [interrupts](Event::interrupts) is waiting.
    pub fn interrupted(&self) -> bool {
        self.stopping() || self.interrupt.load(Ordering::Relaxed)
    }

    /// Whether work that nobody waits for should give way.
    pub fn needed_elsewhere(&self) -> bool {
        self.stopping() || self.request.load(Ordering::Relaxed)
    }
}

/// Where callbacks leave events for the worker.
pub struct Inbox<E> {
    queue: Arc<(Mutex<Vec<E>>, Condvar)>,
    signals: Arc<Signals>,
}

impl<E: Event> Inbox<E> {
    pub fn send(&self, event: E) {
        let mut events = lock(&self.queue.0);
        events.retain(|older| !event.supersedes(older));
        if events.iter().filter(|older| mem::discriminant(*older) == mem::discriminant(&event)).count() >= BACKLOG {
            return log::error!("Dropping a message, because {BACKLOG} of its kind are waiting");
        }
        self.signals.request.fetch_or(event.is_request(), Ordering::Relaxed);
        self.signals.interrupt.fetch_or(event.interrupts(), Ordering::Relaxed);
        events.push(event);
        drop(events);
        self.queue.1.notify_one();
    }

    /// A callback that queues whatever it is given.
    pub fn sender<T, F: Fn(T) -> E + Clone>(&self, event: F) -> impl Fn(T) + Clone + use<T, E, F> {
        let inbox = self.clone();
        move |content| inbox.send(event(content))
    }

    fn take(&self, patience: Duration) -> Vec<E> {
        let waited = self.queue.1.wait_timeout_while(lock(&self.queue.0), patience, |events| events.is_empty());
        let (mut events, _) = waited.unwrap_or_else(PoisonError::into_inner);
        self.signals.request.store(false, Ordering::Relaxed);
        self.signals.interrupt.store(false, Ordering::Relaxed);
        mem::take(&mut events)
    }
}

impl<E> Clone for Inbox<E> {
    fn clone(&self) -> Self {
        Self { queue: Arc::clone(&self.queue), signals: Arc::clone(&self.signals) }
    }
}

/// Stops the worker and waits for it when dropped.
pub struct WorkerThread {
    signals: Arc<Signals>,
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
        self.signals.stop.store(true, Ordering::Relaxed);
        // A panic has already been printed.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Runs a worker on a thread of its own.
pub fn spawn<W: Worker>(mut worker: W) -> std::io::Result<(WorkerThread, Inbox<W::Event>)> {
    let inbox = Inbox { queue: Arc::default(), signals: Arc::default() };
    let events = inbox.clone();
    let thread = thread::Builder::new().name("planning".into()).spawn(move || {
        let mut sleep = IDLE_PERIOD;
        while !events.signals.stopping() {
            for event in events.take(sleep) {
                worker.receive(event);
            }
            sleep = worker.work(&events.signals).min(IDLE_PERIOD);
            reply::resend();
        }
    })?;
    Ok((WorkerThread { signals: Arc::clone(&inbox.signals), thread: Some(thread) }, inbox))
}
