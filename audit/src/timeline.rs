//! Each service's outcomes over time, in bounded memory, whatever the order and the span of the times.

use std::collections::BTreeMap;
use std::mem;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use crate::counts::Counts;
use crate::words::{DAY, HOUR, MINUTE};

/// Each divides the next, so that intervals merge without loss. The last spans all times in a few columns.
const WIDTHS: [i64; 13] = [
    MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    HOUR,
    3 * HOUR,
    6 * HOUR,
    DAY,
    7 * DAY,
    28 * DAY,
    364 * DAY,
    3640 * DAY,
    36_400 * DAY,
    364_000 * DAY,
];

/// What a chart can show side by side.
const MAX_COLUMNS: i64 = 120;

/// The most non-empty intervals that are kept: the columns, plus room for outliers.
const MAX_INTERVALS: usize = 200;

/// At each end, one request in this many may be an outlier. A log of five or more requests may always have one.
const STRAY_SHARE: u64 = 20;
const FEWEST_WITH_A_STRAY: u64 = 5;

/// The Monday before the epoch, so that weeks start on Mondays.
const ZERO: i64 = -3 * DAY;

/// Some requests, and the first and last of their times in seconds since the epoch.
#[derive(Clone, Copy)]
pub struct Run {
    pub first: i64,
    pub last: i64,
    pub requests: u64,
}

impl Run {
    /// Adds a time to a list of runs, each of which lies within one of the shortest intervals.
    #[inline]
    pub fn note(runs: &mut Vec<Self>, time: i64, requests: u64) {
        let run = Self { first: time, last: time, requests };
        match runs.last_mut() {
            Some(last) if last.first / MINUTE == time / MINUTE => *last = last.with(run),
            _ => runs.push(run),
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
            requests: self.requests + other.requests,
        }
    }
}

/// Requests by time. Only intervals with a request take room, so a time that is years off does not widen them.
#[derive(Default)]
pub struct Intervals {
    /// An index in [`WIDTHS`].
    level: usize,
    runs: BTreeMap<i64, Run>,
}

impl Intervals {
    pub fn cover(&mut self, run: Run) {
        self.insert(run);
        while self.runs.len() > MAX_INTERVALS && self.level + 1 < WIDTHS.len() {
            self.level += 1;
            mem::take(&mut self.runs).into_values().for_each(|run| self.insert(run));
        }
    }

    fn insert(&mut self, run: Run) {
        let entry = self.runs.entry(interval(run.first, self.width()));
        entry.and_modify(|kept| *kept = kept.with(run)).or_insert(run);
    }

    fn width(&self) -> i64 {
        WIDTHS[self.level]
    }

    /// When the interval of a time starts.
    pub fn start_of(&self, time: i64) -> i64 {
        interval(time, self.width()) * self.width() + ZERO
    }

    /// One for each interval with a request, in order.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.runs.values().copied()
    }
}

#[derive(Default)]
pub struct Timeline {
    intervals: Intervals,
    /// By service and interval.
    cells: HashMap<(usize, i64), Counts>,
}

/// The part of a timeline that a chart shows.
pub struct Window {
    pub bulk: Run,
    /// Requests that lie far before or after all the others.
    pub strays: u64,
    /// The seconds in one column.
    pub width: i64,
    /// By service and column.
    cells: HashMap<(usize, i64), Counts>,
}

impl Timeline {
    pub fn cover(&mut self, run: Run) {
        let width = self.intervals.width();
        self.intervals.cover(run);
        if self.intervals.width() > width {
            self.cells = merged(mem::take(&mut self.cells), self.intervals.width() / width);
        }
    }

    /// Counts claims at a time that is covered.
    pub fn add(&mut self, service: usize, time: i64, claims: Counts) {
        *self.cells.entry((service, interval(time, self.intervals.width()))).or_default() += claims;
    }

    /// `None` without a time.
    pub fn into_window(mut self) -> Option<Window> {
        let runs: Vec<_> = self.intervals.runs().collect();
        let bulk = runs[bulk(&runs)?].iter().copied().reduce(Run::with)?;
        let strays = runs.iter().map(|run| run.requests).sum::<u64>() - bulk.requests;
        let fits = |&width: &i64| interval(bulk.last, width) - interval(bulk.first, width) < MAX_COLUMNS;
        let (kept, width) = (WIDTHS[self.intervals.level], WIDTHS[self.intervals.level..].iter().copied().find(fits)?);
        self.cells.retain(|(_, index), _| (interval(bulk.first, kept)..=interval(bulk.last, kept)).contains(index));
        Some(Window { bulk, strays, width, cells: merged(self.cells, width / kept) })
    }
}

/// The indexes of the runs that are not outliers. An outlier lies beyond a gap of over a day and over twice the other
/// runs' span.
fn bulk(runs: &[Run]) -> Option<RangeInclusive<usize>> {
    let total: u64 = runs.iter().map(|run| run.requests).sum();
    let spare = if total < FEWEST_WITH_A_STRAY { 0 } else { (total / STRAY_SHARE).max(1) };
    let past_spare = || {
        let mut passed = 0;
        move |run: &Run| {
            passed += run.requests;
            passed > spare
        }
    };
    let (mut first, mut last) = (runs.iter().position(past_spare())?, runs.iter().rposition(past_spare())?);
    loop {
        let widest_gap = (2 * (runs[last].last - runs[first].first)).max(DAY);
        let is_near =
            |index: usize| runs.get(index + 1).is_some_and(|next| next.first - runs[index].last <= widest_gap);
        match first.checked_sub(1) {
            Some(before) if is_near(before) => first = before,
            _ if is_near(last) => last += 1,
            _ => return Some(first..=last),
        }
    }
}

fn merged(cells: HashMap<(usize, i64), Counts>, factor: i64) -> HashMap<(usize, i64), Counts> {
    let mut merged = HashMap::<_, Counts>::default();
    for ((service, interval), counts) in cells {
        *merged.entry((service, interval / factor)).or_default() += counts;
    }
    merged
}

fn interval(time: i64, width: i64) -> i64 {
    (time - ZERO) / width
}

impl Window {
    /// When the first column starts.
    pub fn start(&self) -> i64 {
        interval(self.bulk.first, self.width) * self.width + ZERO
    }

    /// One service's counts in each column.
    pub fn series(&self, service: usize) -> Vec<Counts> {
        let columns = interval(self.bulk.first, self.width)..=interval(self.bulk.last, self.width);
        columns.map(|column| self.cells.get(&(service, column)).copied().unwrap_or_default()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: i64 = 20_000 * DAY;

    fn window_of(times: impl IntoIterator<Item = i64>) -> Window {
        let mut timeline = Timeline::default();
        for time in times {
            timeline.cover(Run { first: time, last: time, requests: 1 });
            timeline.add(7, time, Counts { refuted: 1, ..Counts::default() });
            assert!(timeline.cells.len() <= MAX_INTERVALS);
        }
        timeline.into_window().unwrap()
    }

    #[test]
    fn each_column_holds_the_times_within_it_whatever_the_span() {
        let mut random = fastrand::Rng::with_seed(1);
        for span in [1, 120 * MINUTE, 3 * DAY, 500 * DAY, 250_000_000_000] {
            let times: Vec<i64> = (0..2000).map(|_| START + random.i64(0..span)).collect();
            let window = window_of(times.iter().copied());
            let series = window.series(7);
            assert_eq!(series.iter().map(|counts| counts.total()).sum::<u64>(), 2000);
            for (column, counts) in (0..).zip(series) {
                let start = window.start() + column * window.width;
                let within = times.iter().filter(|time| (start..start + window.width).contains(time));
                assert_eq!(counts.refuted, within.count() as u64);
            }
        }
    }

    #[test]
    fn widens_only_past_the_most_columns() {
        for (length, width, columns) in
            [(MAX_COLUMNS * MINUTE - 1, MINUTE, 120), (MAX_COLUMNS * MINUTE, 5 * MINUTE, 25)]
        {
            let window = window_of([START, START + length]);
            assert_eq!((window.width, window.series(7).len()), (width, columns));
        }
    }

    #[test]
    fn a_few_times_far_off_change_no_column() {
        let days = || (0..3000).map(|step| START + step * 100);
        let window = window_of([365 * DAY].into_iter().chain(days()).chain([START - 30 * DAY, 2 * START]));
        assert_eq!((window.strays, window.bulk.first, window.width), (3, START, HOUR));
        assert_eq!(window.series(7), window_of(days()).series(7));
    }

    #[test]
    fn a_quiet_time_or_a_second_log_is_no_stray() {
        let burst = || (0..3000).map(|step| START + step);
        assert_eq!(window_of(burst().chain((1..50).map(|step| START + step * 12 * HOUR))).strays, 0);
        assert_eq!(window_of(burst().chain(burst().take(300).map(|time| time + 365 * DAY))).strays, 0);
    }
}
