//! Reads a log on several threads, with the result of reading it on one.
//!
//! The caller's thread cuts blocks and deals them out in turn. Each becomes a [`Digest`], and those are taken back in
//! the log's order.

mod blocks;
mod claims;
mod digest;

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};

use crate::formats::Context;
use crate::headers::Headers;
use blocks::Blocks;
pub use claims::{Claim, Claims};
pub use digest::{Digest, Digester, SKIPS_KEPT};

/// The blocks that are under way for each thread, so that none waits for its next.
const BLOCKS_FOR_A_THREAD: usize = 2;

/// A block, and what the lines before it are taken to have left.
struct Job {
    block: Vec<u8>,
    context: Context,
}

struct Worker {
    jobs: Sender<Job>,
    results: Receiver<(Job, Digest)>,
}

/// Hands each block's digest to `take`. Gives what the last line left, and why the log ended early.
pub fn read(
    digester: &Digester<'_>,
    threads: usize,
    input: impl Read,
    mut take: impl FnMut(&mut Digest),
) -> (Context, Option<io::Error>) {
    let mut blocks = Blocks::new(input);
    let mut context = Context::default();
    thread::scope(|scope| {
        let (mut workers, mut turns) = (Vec::new(), (0..threads).cycle());
        let (mut under_way, mut spare) = (VecDeque::new(), Vec::new());
        loop {
            while under_way.len() < threads * BLOCKS_FOR_A_THREAD
                && let Some((block, turn)) = blocks.next(spare.pop().unwrap_or_default()).zip(turns.next())
            {
                if turn == workers.len() {
                    workers.push(Worker::start(scope, digester));
                }
                // Only a worker that has panicked is gone, and the scope passes that on.
                let _ = workers[turn].jobs.send(Job { block, context: context.at_rest() });
                under_way.push_back(turn);
            }
            let Some(Ok((job, mut digest))) = under_way.pop_front().map(|turn| workers[turn].results.recv()) else {
                break;
            };
            // Rarely, a block follows new `#Fields` or starts amid the pieces of a line.
            if job.context != context {
                digest = digester.digest(&job.block, context.clone(), &mut Headers::default());
            }
            take(&mut digest);
            context = digest.context;
            spare.push(job.block);
        }
    });
    (context, blocks.failure)
}

impl Worker {
    fn start<'scope>(scope: &'scope Scope<'scope, '_>, digester: &'scope Digester<'_>) -> Self {
        let ((jobs, inbox), (outbox, results)) = (mpsc::channel::<Job>(), mpsc::channel());
        scope.spawn(move || {
            let mut headers = Headers::default();
            for job in inbox {
                let digest = digester.digest(&job.block, job.context.clone(), &mut headers);
                let _ = outbox.send((job, digest));
            }
        });
        Self { jobs, results }
    }
}
