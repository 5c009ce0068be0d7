//! One event loop for each core. A connection stays on one of them, so its requests never cross threads.

use std::num::NonZero;
use std::thread;

use anyhow::Context;
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

/// The threads end when this is dropped.
pub struct EventLoops {
    loops: Vec<(Handle, oneshot::Sender<()>)>,
    turn: usize,
}

impl EventLoops {
    pub fn start() -> anyhow::Result<Self> {
        let start = |_| {
            let runtime = Builder::new_current_thread().enable_all().build()?;
            let (handle, (running, dropped)) = (runtime.handle().clone(), oneshot::channel());
            thread::Builder::new().name("requests".into()).spawn(move || runtime.block_on(dropped))?;
            Ok((handle, running))
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let loops = (0..cores).map(start).collect::<std::io::Result<_>>().context("cannot start a thread")?;
        Ok(Self { loops, turn: 0 })
    }

    /// The next event loop, round robin.
    pub fn next(&mut self) -> Handle {
        self.turn = (self.turn + 1) % self.loops.len();
        self.loops.get(self.turn).map_or_else(Handle::current, |(handle, _)| handle.clone())
    }
}
