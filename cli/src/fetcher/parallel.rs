//! Runs a command's jobs in parallel, so that a slow host does not delay the others.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use rusqlite::Transaction;

use crate::state::State;

/// How many jobs run at once.
const WORKERS: usize = 16;

/// Runs `work` on every item, and passes the results to `take` in the items' order. Shows a progress bar on a terminal.
/// After an error, no more items are started.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> anyhow::Result<R> + Sync,
    mut take: impl FnMut(R) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}")?;
    let progress = ProgressBar::new(items.len() as u64).with_style(style);
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for _ in 0..WORKERS.min(items.len()) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let mut results = indexes.map_while(move |index| Some((index, work(items.get(index)?))));
            let worker = move || results.try_for_each(|result| sender.send(result)).is_ok();
            thread::Builder::new().spawn_scoped(scope, worker).context("cannot start a worker")?;
        }
        drop(sender);
        let (mut early, mut wanted) = (BTreeMap::new(), 0);
        for (index, result) in results {
            progress.inc(1);
            early.insert(index, result?);
            while let Some(result) = early.remove(&wanted) {
                progress.suspend(|| take(result))?;
                wanted += 1;
            }
        }
        Ok(())
    })
}

/// The state file, behind a lock for use by several threads.
pub struct SharedState(Mutex<State>);

impl SharedState {
    pub fn new(state: State) -> Self {
        Self(Mutex::new(state))
    }

    pub fn read<T>(&self, work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> anyhow::Result<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).read(work)
    }

    pub fn write<T>(&self, work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> anyhow::Result<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(work)
    }
}
