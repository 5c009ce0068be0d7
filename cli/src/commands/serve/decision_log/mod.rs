//! `--log`: a line of JSON for each request that makes a claim.
//!
//! A request only queues its line. A separate thread writes the lines. If the queue is full or the disk fails, lines
//! are dropped and counted.

mod line;
mod output;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;

pub use line::Decision;
use output::Output;

/// The most bytes that wait for the disk: some 20,000 lines.
const MAX_QUEUED_BYTES: usize = 8 << 20;

/// The pause between two writes. During the pause, no request has to wake the writer.
const WRITE_INTERVAL: Duration = Duration::from_millis(20);

/// How long the last lines may take when `serve` stops.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

pub struct DecisionLog {
    queue: Sender<Vec<u8>>,
    progress: Arc<Progress>,
}

#[derive(Default)]
struct Progress {
    queued_bytes: AtomicUsize,
    dropped_lines: AtomicU64,
}

impl DecisionLog {
    /// `-` is standard output.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let output = Output::open(path).with_context(|| format!("cannot write the log {}", path.display()))?;
        let ((queue, lines), progress) = (mpsc::channel(), Arc::new(Progress::default()));
        let log = Self { queue, progress: progress.clone() };
        let writer = move || write_lines(&lines, output, &progress);
        thread::Builder::new().name("log".into()).spawn(writer).context("cannot start a thread")?;
        Ok(log)
    }

    /// Queues a line. Never blocks.
    pub fn write(&self, decision: &Decision<'_>) {
        let line = decision.to_line();
        let size = line.len();
        let has_room = self.progress.queued_bytes.fetch_add(size, Relaxed) + size <= MAX_QUEUED_BYTES;
        if !has_room || self.queue.send(line).is_err() {
            self.progress.queued_bytes.fetch_sub(size, Relaxed);
            self.progress.dropped_lines.fetch_add(1, Relaxed);
        }
    }

    pub fn dropped(&self) -> u64 {
        self.progress.dropped_lines.load(Relaxed)
    }

    /// Waits a moment for the queue to empty.
    pub fn flush(&self) {
        let start = Instant::now();
        while self.progress.queued_bytes.load(Relaxed) > 0 && start.elapsed() < FLUSH_TIMEOUT {
            thread::sleep(WRITE_INTERVAL);
        }
    }
}

fn write_lines(lines: &Receiver<Vec<u8>>, mut output: Output, progress: &Progress) {
    while let Ok(mut batch) = lines.recv() {
        lines.try_iter().for_each(|line| batch.extend(line));
        progress.dropped_lines.fetch_add(output.append(&batch), Relaxed);
        progress.queued_bytes.fetch_sub(batch.len(), Relaxed);
        thread::sleep(WRITE_INTERVAL);
    }
}

/// Ignores SIGHUP. Many `postrotate` scripts send it, and by default it would end the process. Rotation itself needs no
/// signal.
pub fn ignore_sighup() -> anyhow::Result<()> {
    // Tokio keeps its handler after the listener is dropped.
    #[cfg(unix)]
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()).context("cannot listen for signals")?);
    Ok(())
}
