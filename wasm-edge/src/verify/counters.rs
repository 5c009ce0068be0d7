//! Rate limit counters that a store keeps for several instances. This instance's own counters record the store's
//! answers.
//!
//! A count is passed to and from JavaScript as the time to wait in milliseconds. Zero means within the limit.

use alloc::format;
use alloc::string::ToString;

use sailcheck_core::{Count, Counter, Need};
use wasm_bindgen::prelude::wasm_bindgen;

use super::{State, state, text};
use crate::timestamp;

impl State {
    fn needed_counter(&self) -> Option<Counter> {
        match self.inquiry.as_ref()?.verdict() {
            Err(Need::Count(counter)) => Some(counter),
            _ => None,
        }
    }

    fn counter_in_input(&self, end: usize) -> Option<Counter> {
        Counter::parse(str::from_utf8(text(&self.input, 0, end)).ok()?)
    }
}

/// Whether the current request needs a rate limit count next.
#[wasm_bindgen]
pub fn needs_count() -> bool {
    state().needed_counter().is_some()
}

/// Outputs the counter that the current request needs.
#[wasm_bindgen]
pub fn needed_counter() -> usize {
    let mut state = state();
    let text = state.needed_counter().map(|counter| counter.to_string());
    state.answer(text.unwrap_or_default())
}

/// The time to wait if the needed counter is known to be over its limit. Otherwise zero.
#[wasm_bindgen]
pub fn known_wait(now: f64) -> f64 {
    let state = &mut *state();
    let counter = state.needed_counter();
    let refusal = counter.and_then(|counter| state.counters.get_or_insert_default().spent(counter, timestamp(now)));
    refusal.map_or(0, Count::wait_ms) as f64
}

/// Gives the current request its count.
#[wasm_bindgen]
pub fn supply_count(wait_ms: f64) -> u32 {
    state().supply(|inquiry, _| inquiry.supply_count(Count::from_wait_ms(wait_ms as u64)))
}

/// Records the store's answer for the counter in the input buffer.
#[wasm_bindgen]
pub fn record_count(end: usize, wait_ms: f64, now: f64) {
    let state = &mut *state();
    if let Some(counter) = state.counter_in_input(end) {
        state.counters.get_or_insert_default().record(counter, Count::from_wait_ms(wait_ms as u64), timestamp(now));
    }
}

/// Counts a request for a store, which passes its saved `idle_at` for the counter in the input buffer. Outputs the time
/// to wait and the new `idle_at` as a JSON array, or nothing if the input is not a counter.
#[wasm_bindgen]
pub fn count_stored(end: usize, idle_at: f64, now: f64) -> usize {
    let (mut state, mut idle_at) = (state(), idle_at as i64);
    let Some(counter) = state.counter_in_input(end) else { return 0 };
    let wait_ms = counter.count(&mut idle_at, timestamp(now)).wait_ms();
    state.answer(format!("[{wait_ms},{idle_at}]"))
}
