//! The transform tree, filled by the spinning thread and read by the worker.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use nalgebra::{Isometry3, Quaternion, Translation3, UnitQuaternion, Vector3};
use r2r::geometry_msgs::msg::{self as message, PoseStamped, TransformStamped};
use r2r::tf2_msgs::msg::TFMessage;
use transforms::errors::RegistryError;
use transforms::time::{Stamp, Timestamp};
use transforms::{Registry, Transform, geometry};

use super::clock::{Clock, nanoseconds};
use super::node::{LATCHED, LIVE, Node};
use crate::map::Pose;
use crate::sync::lock;

/// Also how far ahead of the clock a stamp may be. Localisers date theirs ahead by a second or so, but a later one
/// would push the present out of the history.
const HISTORY: Duration = Duration::from_secs(10);
/// How far a publisher's stamps may come out of order.
const DISORDER: Duration = Duration::from_secs(1);
const QUEUE: usize = 100;
/// Frames are never forgotten, and a tracker may name a new one for each thing that it sees.
const MAX_FRAMES: usize = 10_000;
/// How far tf2 lets a rotation's squared norm differ from 1.
const NORM_TOLERANCE: f64 = 0.01;

/// A handle to the tree. Frames are named without a leading slash.
#[derive(Clone)]
pub struct Tf(Arc<(Mutex<Tree>, Condvar)>, Clock);

struct Tree {
    registry: Registry,
    /// By child frame.
    links: HashMap<String, Link>,
    /// Frames already complained about: a bad transform usually comes many times a second.
    refused: HashSet<String>,
}

struct Link {
    parent: String,
    is_static: bool,
    /// The latest of its stamps.
    newest: Duration,
}

impl Tf {
    pub fn listen(node: &mut Node) -> Result<Self> {
        let tree = Tree { registry: Registry::with_max_age(HISTORY), links: HashMap::new(), refused: HashSet::new() };
        let tf = Self(Arc::new((Mutex::new(tree), Condvar::new())), node.clock());

        // After a simulator restarts, the old transforms would pass for the newest.
        let (handle, mut before) = (tf.clone(), Duration::ZERO);
        node.after_spin(move |_| {
            let now = handle.1.now();
            if now < std::mem::replace(&mut before, now) {
                handle.tree().forget_motion();
            }
        });
        for (topic, qos, is_static) in [("/tf_static", LATCHED, true), ("/tf", LIVE, false)] {
            let tf = tf.clone();
            node.subscribe(topic, qos.keep_last(QUEUE), move |message: TFMessage| {
                tf.tree().receive(&message, is_static, tf.1.now());
                tf.0.1.notify_all();
            })?;
        }
        Ok(tf)
    }

    pub fn knows(&self, frame: &str) -> bool {
        self.tree().links.iter().any(|(child, link)| child == frame || link.parent == frame)
    }

    /// The root of the tree that holds a frame.
    pub fn root(&self, frame: &str) -> String {
        self.tree().ancestors(frame).last().unwrap_or(frame).to_owned()
    }

    /// Where the frame `source` last was in `target`, and when, unless it never moves.
    pub fn latest(&self, target: &str, source: &str) -> Result<(Pose, Option<Duration>)> {
        let pose = flatten(&self.lookup(target, source, 0, Duration::ZERO)?);
        let time = self.tree().registry.latest_common_time(target, source).ok().and_then(Stamp::at);
        Ok((pose, time.map(|time| Duration::from_nanos(time.as_nanos()))))
    }

    /// Where the frame `source` is in `target`. Fails with [`Stale`] if that is older than `limit`.
    pub fn locate(&self, target: &str, source: &str, limit: Duration) -> Result<Pose> {
        let (pose, time) = self.latest(target, source)?;
        let age = time.map_or(Duration::ZERO, |time| self.1.now().saturating_sub(time));
        ensure!(age <= limit, Stale { frame: source.into(), age, limit });
        Ok(pose)
    }

    /// A pose in the frame `target`, as of its stamp, or the latest transforms if that is zero.
    /// Waits up to `patience` for transforms that are still on their way.
    pub fn transform(&self, pose: &PoseStamped, target: &str, patience: Duration) -> Result<Pose> {
        let local = isometry(&pose.pose)?;
        let source = frame_name(&pose.header.frame_id);
        ensure!(!source.is_empty(), "its frame_id is empty, so TF cannot bring it into '{target}'");
        Ok(flatten(&(self.lookup(target, source, nanoseconds(&pose.header.stamp), patience)? * local)))
    }

    /// The frame `source` in `target` at a time in nanoseconds, with 0 for the latest.
    pub fn lookup(&self, target: &str, source: &str, stamp: u64, patience: Duration) -> Result<Isometry3<f64>> {
        if target == source {
            return Ok(Isometry3::identity());
        }
        let missing = |tree: &mut Tree| tree.lookup(target, source, stamp).is_err();
        let waited = self.0.1.wait_timeout_while(self.tree(), patience, missing);
        let (tree, _) = waited.unwrap_or_else(PoisonError::into_inner);
        tree.lookup(target, source, stamp).with_context(|| format!("TF has no transform from '{source}' to '{target}'"))
    }

    fn tree(&self) -> MutexGuard<'_, Tree> {
        lock(&self.0.0)
    }
}

/// A frame's latest pose is too old to be trusted.
#[derive(Debug, thiserror::Error)]
#[error(
    "TF last placed '{frame}' {age:.1?} ago, and the limit is {limit:?}; is localisation running, and on this node's clock?"
)]
pub struct Stale {
    frame: String,
    age: Duration,
    limit: Duration,
}

/// How far a transform's stamp lies in the future.
#[derive(Debug, thiserror::Error)]
#[error("it is stamped {0:.1?} in the future; is its publisher on this node's clock?")]
struct Early(Duration);

/// A pose in space. Its quaternion may have any length, and all zeros mean no rotation.
pub fn isometry(pose: &message::Pose) -> Result<Isometry3<f64>> {
    let (&message::Point { x, y, z }, q) = (&pose.position, &pose.orientation);
    ensure!([x, y, z].iter().all(|value| value.is_finite()), "the position ({x}, {y}, {z}) is not finite");
    let rotation = Quaternion::new(q.w, q.x, q.y, q.z);
    ensure!(rotation.norm().is_finite(), "the orientation ({}, {}, {}, {}) is not finite", q.x, q.y, q.z, q.w);
    let rotation = UnitQuaternion::try_new(rotation, f64::EPSILON).unwrap_or_default();
    Ok(Isometry3::from_parts(Translation3::new(x, y, z), rotation))
}

/// A pose as seen from above.
pub fn flatten(pose: &Isometry3<f64>) -> Pose {
    let forward = pose.rotation * Vector3::x();
    Pose::new(pose.translation.x, pose.translation.y, forward.y.atan2(forward.x))
}

/// A frame's name without the leading slash of ROS 1.
pub fn frame_name(frame: &str) -> &str {
    frame.trim_start_matches('/')
}

impl Tree {
    fn receive(&mut self, message: &TFMessage, is_static: bool, now: Duration) {
        for link in &message.transforms {
            if let Err(error) = self.insert(link, is_static, now) {
                self.complain(link, error);
            }
        }
    }

    fn complain(&mut self, link: &TransformStamped, cause: impl Display) {
        let (parent, child) = (&link.header.frame_id, &link.child_frame_id);
        if self.refused.len() < MAX_FRAMES && self.refused.insert(child.clone()) {
            log::warn!("Ignoring a transform from '{child}' to '{parent}': {cause}");
        }
    }

    fn insert(&mut self, link: &TransformStamped, is_static: bool, now: Duration) -> Result<()> {
        let (parent, child) = (frame_name(&link.header.frame_id), frame_name(&link.child_frame_id));
        let (t, q) = (&link.transform.translation, &link.transform.rotation);
        let rotation = geometry::Quaternion::from_wxyz(q.w, q.x, q.y, q.z);
        if (rotation.norm().powi(2) - 1.0).abs() > NORM_TOLERANCE {
            bail!("its rotation is not a unit quaternion");
        }
        let nanoseconds = if is_static { 0 } else { nanoseconds(&link.header.stamp) };
        let time = Duration::from_nanos(nanoseconds);
        // Until a simulator has published its clock, there is nothing to compare with.
        ensure!(now.is_zero() || time <= now + HISTORY, Early(time.saturating_sub(now)));
        let stamp = if is_static { Stamp::Static } else { Stamp::At(Timestamp::from_nanos(nanoseconds)) };
        let translation = geometry::Vector3::new(t.x, t.y, t.z);
        let transform = Transform::new(parent, child, translation, rotation.normalize()?, stamp)?;

        // As in tf2, a frame may change its parent or its topic.
        let known = self.links.get(child).filter(|known| known.parent == parent && known.is_static == is_static);
        let mut newest = known.map(|known| known.newest);
        if newest.is_none() {
            ensure!(!self.ancestors(parent).any(|frame| frame == child), "it would close a loop");
            let has_room = self.links.len() < MAX_FRAMES || self.links.contains_key(child);
            ensure!(has_room, "TF has {MAX_FRAMES} frames already");
        }
        // Stamps that come back from the future would be hidden by the newest.
        if let Some(early) = newest.take_if(|newest| *newest > time.max(now) + DISORDER) {
            self.complain(link, Early(early.saturating_sub(time.max(now))));
        }
        if newest.is_none() {
            self.registry.remove_frame(child);
        }
        let newest = newest.unwrap_or_default().max(time);
        self.links.insert(child.to_owned(), Link { parent: parent.to_owned(), is_static, newest });
        Ok(self.registry.add_transform(transform)?)
    }

    /// From the frame itself up to the root of its tree.
    fn ancestors<'a>(&'a self, frame: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(frame), |frame| Some(self.links.get(*frame)?.parent.as_str()))
    }

    fn forget_motion(&mut self) {
        self.registry.remove_transforms_before(Timestamp::from_nanos(u64::MAX));
        self.links.values_mut().for_each(|link| link.newest = Duration::ZERO);
    }

    fn lookup(&self, target: &str, source: &str, stamp: u64) -> Result<Isometry3<f64>, RegistryError> {
        let time = match stamp {
            0 => self.registry.latest_common_time(target, source)?.at().unwrap_or(Timestamp::zero()),
            _ => Timestamp::from_nanos(stamp),
        };
        let transform = self.registry.get_transform(target, source, time)?;
        let (t, q) = (transform.translation(), transform.rotation());
        Ok(Isometry3::from_parts(
            Translation3::new(t.x, t.y, t.z),
            UnitQuaternion::new_normalize(Quaternion::new(q.w, q.x, q.y, q.z)),
        ))
    }
}
