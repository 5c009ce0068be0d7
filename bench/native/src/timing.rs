//! Interleaved rounds, and their median and spread.

use std::fmt;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Full,
    /// Enough to show that the benchmark still runs and that the contenders agree.
    Quick,
}

/// Nanoseconds for one unit of work.
#[derive(Clone, Copy)]
pub struct Time {
    pub median: f64,
    /// Half the distance between the quartiles, as a share of the median.
    spread: f64,
}

impl Time {
    pub fn per(self, units: usize) -> Self {
        Self { median: self.median / units as f64, ..self }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.*} ±{:.0}%", f.precision().unwrap_or(0), self.median, 100.0 * self.spread)
    }
}

/// Times each contender in turn, round after round. Each timed pass follows one that warms the caches.
pub fn race(contenders: &[&dyn Fn()], effort: Effort) -> Vec<Time> {
    let rounds = if effort == Effort::Full { 41 } else { 1 };
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for (run, samples) in contenders.iter().zip(&mut samples) {
            if effort == Effort::Full {
                run();
            }
            let start = Instant::now();
            run();
            samples.push(start.elapsed().as_secs_f64() * 1e9);
        }
    }
    let summarize = |mut samples: Vec<f64>| {
        samples.sort_by(f64::total_cmp);
        let [low, median, high] = [1, 2, 3].map(|quarter| samples[rounds * quarter / 4]);
        Time { median, spread: (high - low) / 2.0 / median }
    };
    samples.into_iter().map(summarize).collect()
}
