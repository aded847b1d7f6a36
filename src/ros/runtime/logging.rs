//! Sends the `log` crate's records to ROS's logger and to `/rosout`.

use std::ffi::CString;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use log::{Level, LevelFilter, Metadata, Record};
use r2r::rcl_interfaces::msg::Log;
use r2r::{LogSeverity, QosProfile};

const ROSOUT: QosProfile = QosProfile::default().keep_last(1000).transient_local().lifespan(Duration::from_secs(10));

struct Logger {
    name: String,
    rosout: Option<Mutex<r2r::Publisher<Log>>>,
}

/// Makes `node` the voice of this process's log, at the level that `--log-level` gave it.
pub fn start(node: &mut r2r::Node) -> Result<()> {
    let name = node.logger().to_owned();
    let (threshold, wants_rosout) = configuration(&name)?;
    // After Humble, rcl leaves /rosout to the client library, and r2r does not publish it.
    let rosout = (wants_rosout && r2r::ROS_DISTRO != "humble")
        .then(|| node.create_publisher("/rosout", ROSOUT).map(Mutex::new))
        .transpose()?;
    let most_verbose = Level::iter().filter(|&level| i32::from(severity(level).1) >= threshold).max();
    log::set_max_level(most_verbose.map_or(LevelFilter::Off, |level| level.to_level_filter()));
    log::set_logger(Box::leak(Box::new(Logger { name, rosout }))).map_err(anyhow::Error::msg)
}

/// The logger's threshold and whether `/rosout` is on, as rcl read them from the command line.
#[expect(unsafe_code, reason = "r2r wraps neither function")]
fn configuration(logger: &str) -> Result<(i32, bool)> {
    let logger = CString::new(logger)?;
    // SAFETY: logging was initialised with the context, no other thread uses it yet, and the name
    // is a C string that outlives the call.
    Ok(unsafe {
        (r2r_rcl::rcutils_logging_get_logger_effective_level(logger.as_ptr()), r2r_rcl::rcl_logging_rosout_enabled())
    })
}

fn severity(level: Level) -> (LogSeverity, u8) {
    match level {
        Level::Error => (LogSeverity::Error, 40),
        Level::Warn => (LogSeverity::Warn, 30),
        Level::Info => (LogSeverity::Info, 20),
        Level::Debug | Level::Trace => (LogSeverity::Debug, 10),
    }
}

impl log::Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record) {
        // r2r panics on a NUL, which a message quoting a damaged file may hold.
        let text = record.args().to_string().replace('\0', "\\0");
        let (file, line) = (record.file().unwrap_or_default(), record.line().unwrap_or_default());
        let (severity, level) = severity(record.level());
        r2r::log(&text, &self.name, file, line, severity);

        // r2r logs a failed publication, which must not lead to another one.
        if !record.target().starts_with("r2r")
            && let Some(Ok(rosout)) = self.rosout.as_ref().map(Mutex::lock)
        {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            let _ = rosout.publish(&Log {
                stamp: r2r::Clock::to_builtin_time(&now),
                level,
                name: self.name.clone(),
                msg: text,
                file: file.into(),
                function: record.target().into(),
                line,
            });
        }
    }

    fn flush(&self) {}
}
