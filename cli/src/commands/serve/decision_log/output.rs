//! The file of the decision log. It is opened anew for each write, so it may be rotated in any way, without a signal.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use crate::{files, output};

/// How long to wait before creating a missing file. logrotate renames the old file and then creates the new one, and it
/// reports an error if the new one already exists.
const ROTATION_PAUSE: Duration = Duration::from_millis(250);

pub struct Output {
    path: PathBuf,
    /// Stays open between writes. Otherwise the reader of a named pipe would see end-of-file.
    writer: Box<dyn Write + Send>,
    /// Whether the last write stopped in the middle of a line.
    is_mid_line: bool,
    is_failing: bool,
}

impl Output {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { path: path.into(), writer: open(path)?, is_mid_line: false, is_failing: false })
    }

    /// Appends whole lines. Returns how many lines were lost.
    pub fn append(&mut self, mut lines: &[u8]) -> u64 {
        let result = self.try_append(&mut lines);
        if let (Err(error), false) = (&result, self.is_failing) {
            output::warn(format_args!("cannot write the log {}, so lines are dropped: {error}", self.path.display()));
        }
        self.is_failing = result.is_err();
        memchr::memchr_iter(b'\n', lines).count() as u64
    }

    /// Leaves in `lines` what was not written.
    fn try_append(&mut self, lines: &mut &[u8]) -> io::Result<()> {
        if !files::is_stdio(&self.path) && !self.path.exists() {
            thread::sleep(ROTATION_PAUSE);
        }
        self.writer = open(&self.path)?;
        if self.is_mid_line {
            self.writer.write_all(b"\n")?;
            self.is_mid_line = false;
        }
        while !lines.is_empty() {
            match self.writer.write(lines) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(size) => (self.is_mid_line, *lines) = (lines[size - 1] != b'\n', &lines[size..]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.writer.flush()
    }
}

fn open(path: &Path) -> io::Result<Box<dyn Write + Send>> {
    if files::is_stdio(path) {
        return Ok(Box::new(io::stdout()));
    }
    let mut options = File::options();
    // Use the permissions of an access log, because the file contains IP addresses.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o640);
    Ok(Box::new(options.append(true).create(true).open(path)?))
}
