//! Standard output, whose reader may leave early.

use std::io::{self, BufWriter, StdoutLock, Write};

const BUFFER: usize = 1 << 16;

/// Discards what follows a closed pipe, so that a command still writes its files and exits with its own status.
pub struct Output(Option<BufWriter<StdoutLock<'static>>>);

impl Output {
    pub fn new() -> Self {
        Self(Some(BufWriter::with_capacity(BUFFER, io::stdout().lock())))
    }

    pub const fn is_closed(&self) -> bool {
        self.0.is_none()
    }

    fn unless_closed(
        &mut self,
        send: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> io::Result<()>,
    ) -> io::Result<()> {
        match self.0.as_mut().map_or(Ok(()), send) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.0 = None;
                Ok(())
            }
            outcome => outcome,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_closed(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(Write::flush)
    }
}
