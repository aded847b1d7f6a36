//! Long work that other threads run beside and that Ctrl-C ends.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// Looking for signals takes the GIL, which a busy thread gives up only after 5 ms.
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// Runs `work` without the GIL. Its callback says yes once a signal's handler has raised, and that is then the result.
pub fn interruptible<T: Send>(py: Python, work: impl FnOnce(&dyn Fn() -> bool) -> T + Send) -> PyResult<T> {
    py.detach(|| {
        let (next_look, raised) = (Cell::new(Instant::now() + BETWEEN_LOOKS), OnceCell::new());
        let result = work(&|| {
            if raised.get().is_none() && Instant::now() >= next_look.get() {
                if let Some(error) = Python::try_attach(|py| py.check_signals().err()).flatten() {
                    raised.get_or_init(|| error);
                }
                next_look.set(Instant::now() + BETWEEN_LOOKS);
            }
            raised.get().is_some()
        });
        raised.into_inner().map_or(Ok(result), Err)
    })
}
