//! What a node asks of the C library.

#![expect(unsafe_code, reason = "the standard library has neither function")]

use std::ffi::c_int;
use std::thread;
use std::time::Duration;

const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(2);

unsafe extern "C" {
    #[cfg(target_env = "gnu")]
    safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// Once glibc has freed a block of a map's size, it would otherwise keep such blocks for ever.
pub fn return_large_blocks() {
    #[cfg(target_env = "gnu")]
    {
        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        mallopt(M_TRIM_THRESHOLD, 1 << 20);
        mallopt(M_MMAP_THRESHOLD, 1 << 20);
    }
}

/// Ends the process unless it ends by itself in time. DDS tells every peer of each endpoint that
/// closes, and can stall for many seconds on peers that are exiting too.
pub fn exit_soon(status: u8) {
    thread::spawn(move || {
        thread::sleep(SHUTDOWN_PATIENCE);
        _exit(status.into());
    });
}
