//! Requests by outcome, by status, and with their bytes.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::AddAssign;

use sailcheck_core::Outcome;
use serde::Serialize;

/// The outcomes of a claim, in the order in which reports show them.
pub const OUTCOMES: [Outcome; 4] = [Outcome::Confirmed, Outcome::Refuted, Outcome::Unconfirmed, Outcome::Indeterminate];

/// What the page tells apart: each outcome, and refuted claims that are too old to tell. Each has a class and a label.
pub const BANDS: [(&str, &str); 5] = [
    ("confirmed", "confirmed"),
    ("refuted", "refuted"),
    ("unconfirmed", "unconfirmed"),
    ("indeterminate", "indeterminate"),
    ("outdated", "too old to tell"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub confirmed: u64,
    pub refuted: u64,
    pub unconfirmed: u64,
    pub indeterminate: u64,
    /// The refuted claims that are not too old to tell.
    #[serde(skip)]
    pub impostors: u64,
}

impl Counts {
    pub fn of(outcome: Outcome, is_outdated: bool, requests: u64) -> Self {
        let [confirmed, refuted, unconfirmed, indeterminate] =
            OUTCOMES.map(|it| if it == outcome { requests } else { 0 });
        Self { confirmed, refuted, unconfirmed, indeterminate, impostors: if is_outdated { 0 } else { refuted } }
    }

    /// In the order of [`OUTCOMES`].
    pub fn each(self) -> [u64; 4] {
        [self.confirmed, self.refuted, self.unconfirmed, self.indeterminate]
    }

    /// In the order of [`BANDS`].
    pub fn bands(self) -> [u64; 5] {
        [self.confirmed, self.impostors, self.unconfirmed, self.indeterminate, self.refuted - self.impostors]
    }

    /// The class, the label and the count of each band that has requests.
    pub fn present_bands(self) -> impl Iterator<Item = (&'static str, &'static str, u64)> {
        let bands = BANDS.into_iter().zip(self.bands()).filter(|&(_, count)| count > 0);
        bands.map(|((class, label), count)| (class, label, count))
    }

    pub fn total(self) -> u64 {
        self.each().iter().sum()
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.confirmed += other.confirmed;
        self.refuted += other.refuted;
        self.unconfirmed += other.unconfirmed;
        self.indeterminate += other.indeterminate;
        self.impostors += other.impostors;
    }
}

/// Requests by the status that the log shows. Those without one are left out.
#[derive(Default, Serialize)]
pub struct Statuses(pub BTreeMap<u16, u64>);

impl Statuses {
    pub fn add(&mut self, status: Option<u16>) {
        if let Some(status) = status {
            *self.0.entry(status).or_default() += 1;
        }
    }
}

impl AddAssign<&Self> for Statuses {
    fn add_assign(&mut self, other: &Self) {
        other.0.iter().for_each(|(&status, requests)| *self.0.entry(status).or_default() += requests);
    }
}

/// Requests, and the size of their responses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Traffic {
    pub requests: u64,
    /// Of those whose line gives a size. `None` if none does.
    pub bytes: Option<u64>,
}

impl Traffic {
    pub fn one(bytes: Option<u64>) -> Self {
        Self { requests: 1, bytes }
    }

    /// What remains without a part of it.
    pub fn without(self, part: Self) -> Self {
        let bytes = self.bytes.map(|bytes| bytes.saturating_sub(part.bytes.unwrap_or(0)));
        Self { requests: self.requests - part.requests, bytes }
    }
}

impl AddAssign for Traffic {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        if let Some(more) = other.bytes {
            self.bytes = Some(self.bytes.unwrap_or(0).saturating_add(more));
        }
    }
}

impl Sum for Traffic {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += part);
        sum
    }
}
