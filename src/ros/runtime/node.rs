//! A ROS node with callbacks, its spin loop, and its life from start to Ctrl-C.

use std::cell::Cell;
use std::io::Write;
use std::panic;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use futures::{FutureExt, Stream, StreamExt};
use r2r::{QosProfile, ServiceRequest, WrappedServiceTypeSupport, WrappedTypesupport};
use tokio::signal::unix::{SignalKind, signal};

use super::clock::Clock;
pub use super::reply::respond;
use super::worker::{self, Inbox, Worker, WorkerThread};
use super::{logging, process, reply};

/// Keeps the newest message for subscribers that join later.
pub const LATCHED: QosProfile = QosProfile::default().keep_last(1).transient_local();
/// Reliable and volatile, as RViz's tools and most nodes publish.
pub const LIVE: QosProfile = QosProfile::default();
/// Deep enough for a burst of requests, of which one is taken per spin.
const SERVICE: QosProfile = QosProfile::services_default().keep_last(1000);

/// A message ends the wait at once, so this delays only the tasks that poll, and Ctrl-C. Each spin costs a
/// fraction of a millisecond, which is most of an idle node's work.
const SPIN_TIMEOUT: Duration = Duration::from_millis(400);
/// The longest that a request waits for other topics' queues, which a busy robot may never leave empty.
const BACKLOG_PATIENCE: Duration = Duration::from_millis(20);

type Task = Box<dyn FnMut(&mut r2r::Node)>;

/// Callbacks run on the spinning thread, in the order in which they were added, and must be quick.
///
/// r2r's streams drop what exceeds about ten messages, so every stream is drained after each spin.
pub struct Node {
    // Fields drop in order, and the worker publishes through `ros`.
    worker: Option<WorkerThread>,
    tasks: Vec<Task>,
    /// Whether this spin has brought a message on a topic, so that more may be queued.
    busy: Rc<Cell<bool>>,
    /// The underlying node, for its names and parameter overrides.
    pub ros: r2r::Node,
}

impl Node {
    pub fn clock(&self) -> Clock {
        Clock::of(&self.ros)
    }

    pub fn publisher<M: WrappedTypesupport + 'static>(&mut self, topic: &str, qos: QosProfile) -> Result<Publisher<M>> {
        let publisher = self.ros.create_publisher(topic, qos);
        Ok(Publisher(publisher.with_context(|| format!("cannot advertise {topic}"))?))
    }

    pub fn subscribe<M: WrappedTypesupport + 'static>(
        &mut self,
        topic: &str,
        qos: QosProfile,
        mut receive: impl FnMut(M) + 'static,
    ) -> Result<()> {
        let (messages, busy) = (self.ros.subscribe(topic, qos), Rc::clone(&self.busy));
        self.drain(messages.with_context(|| format!("cannot subscribe to {topic}"))?, move |message| {
            busy.set(true);
            receive(message);
        });
        Ok(())
    }

    /// Calls `receive` with the newest message on a topic, once the subscriptions added earlier have caught up.
    pub fn subscribe_to_requests<M: WrappedTypesupport + 'static>(
        &mut self,
        topic: &str,
        receive: impl FnMut(M) + 'static,
    ) -> Result<()> {
        let newest = Rc::new(Cell::new(None));
        let slot = Rc::clone(&newest);
        self.subscribe(topic, LIVE, move |message| slot.set(Some(message)))?;
        self.after_backlog(newest, receive);
        Ok(())
    }

    /// Calls `receive` with whatever is put in `slot`, once the subscriptions added earlier have caught up.
    ///
    /// A spin takes one message from each topic, so a request would overtake a burst of transforms or map updates.
    pub fn after_backlog<T: 'static>(&mut self, slot: Rc<Cell<Option<T>>>, mut receive: impl FnMut(T) + 'static) {
        let (busy, mut waiting_since) = (Rc::clone(&self.busy), None);
        self.after_spin(move |_| {
            let Some(request) = slot.take() else { return };
            if busy.get() && waiting_since.get_or_insert_with(Instant::now).elapsed() < BACKLOG_PATIENCE {
                slot.set(Some(request));
            } else {
                waiting_since = None;
                receive(request);
            }
        });
    }

    /// Offers a service whose requests may be answered later, and on any thread, with [`respond`].
    pub fn serve_later<S: WrappedServiceTypeSupport + 'static>(
        &mut self,
        name: &str,
        receive: impl FnMut(ServiceRequest<S>) + 'static,
    ) -> Result<()> {
        let requests = self.ros.create_service(name, SERVICE);
        self.drain(requests.with_context(|| format!("cannot offer {name}"))?, receive);
        Ok(())
    }

    /// Offers a service whose requests are passed on once the subscriptions added earlier have caught up.
    pub fn serve_after_backlog<S: WrappedServiceTypeSupport + 'static>(
        &mut self,
        name: &str,
        mut receive: impl FnMut(ServiceRequest<S>) + 'static,
    ) -> Result<()> {
        let waiting = Rc::new(Cell::new(None::<Vec<_>>));
        let slot = Rc::clone(&waiting);
        self.serve_later(name, move |request| {
            slot.set(Some(slot.take().into_iter().flatten().chain([request]).collect()));
        })?;
        self.after_backlog(waiting, move |requests| requests.into_iter().for_each(&mut receive));
        Ok(())
    }

    /// Offers a service that answers at once.
    pub fn serve<S: WrappedServiceTypeSupport + 'static>(
        &mut self,
        name: &str,
        mut answer: impl FnMut(&S::Request) -> S::Response + 'static,
    ) -> Result<()> {
        self.serve_later::<S>(name, move |request| {
            let response = answer(&request.message);
            respond(request, response);
        })
    }

    pub fn after_spin(&mut self, task: impl FnMut(&mut r2r::Node) + 'static) {
        self.tasks.push(Box::new(task));
    }

    /// Starts the node's one worker, which lives as long as the node.
    pub fn start_worker<W: Worker>(&mut self, worker: W) -> Result<Inbox<W::Event>> {
        let (thread, inbox) = worker::spawn(worker)?;
        self.worker = Some(thread);
        Ok(inbox)
    }

    fn drain<T>(&mut self, mut stream: impl Stream<Item = T> + Unpin + 'static, mut receive: impl FnMut(T) + 'static) {
        self.after_spin(move |_| arrived(&mut stream).for_each(&mut receive));
    }

    async fn spin(&mut self) -> Result<()> {
        while !self.worker.as_ref().is_some_and(WorkerThread::has_died) {
            self.ros.spin_once(if self.busy.take() { Duration::ZERO } else { SPIN_TIMEOUT });
            for task in &mut self.tasks {
                task(&mut self.ros);
            }
            reply::resend();
            tokio::task::yield_now().await;
        }
        bail!("the planning thread has died")
    }
}

/// What is waiting in one of r2r's streams.
pub fn arrived<S: Stream + Unpin>(stream: &mut S) -> impl Iterator<Item = S::Item> {
    std::iter::from_fn(|| stream.next().now_or_never().flatten())
}

/// A publisher whose failures are logged, since no caller could do more about them.
#[derive(Clone)]
pub struct Publisher<M: WrappedTypesupport>(r2r::Publisher<M>);

impl<M: WrappedTypesupport + 'static> Publisher<M> {
    pub fn publish(&self, message: &M) {
        if let Err(error) = self.0.publish(message) {
            log::error!("cannot publish a {}: {error}", std::any::type_name::<M>());
        }
    }

    pub fn subscribers(&self) -> usize {
        self.0.get_inter_process_subscription_count().unwrap_or(0)
    }
}

/// Creates a node, lets `set_up` add its endpoints, and spins it until SIGINT or SIGTERM. Or prints the `help`.
pub fn run(name: &str, help: fn() -> String, set_up: impl FnOnce(&mut Node) -> Result<()>) -> ExitCode {
    if std::env::args_os().any(|argument| argument == "--help" || argument == "-h") {
        // The reader may have left.
        let _ = std::io::stdout().write_all(help().as_bytes());
        return ExitCode::SUCCESS;
    }
    process::return_large_blocks();
    live(name, set_up).unwrap_or_else(|error| {
        eprintln!("{name}: cannot start ROS: {error:#}");
        ExitCode::FAILURE
    })
}

#[tokio::main(flavor = "current_thread")]
async fn live(name: &str, set_up: impl FnOnce(&mut Node) -> Result<()>) -> Result<ExitCode> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut ros = r2r::Node::create(context()?, name, "")?;
    logging::start(&mut ros)?;
    let mut node = Node { worker: None, tasks: Vec::new(), busy: Rc::new(Cell::new(true)), ros };

    let outcome = tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
        failure = async { set_up(&mut node)?; node.spin().await } => failure,
    };
    let status = u8::from(outcome.inspect_err(|error| log::error!("{error:#}")).is_err());
    process::exit_soon(status);
    Ok(status.into())
}

/// r2r panics if rcl refuses the command line, as it does for a missing parameter file.
fn context() -> Result<r2r::Context> {
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let created = panic::catch_unwind(r2r::Context::create);
    panic::set_hook(print_panic);
    Ok(created.map_err(|cause| anyhow!(cause.downcast_ref::<String>().cloned().unwrap_or_default()))??)
}
