//! Counters that a store keeps for several instances. This instance's own counters follow its answers.
//!
//! A count crosses the boundary as its wait in milliseconds, which is zero within the limit.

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

/// Whether the request at hand must be counted next.
#[wasm_bindgen]
pub fn needs_count() -> bool {
    state().needed_counter().is_some()
}

/// Answers the counter on which it must be counted.
#[wasm_bindgen]
pub fn needed_counter() -> usize {
    let mut state = state();
    let text = state.needed_counter().map(|counter| counter.to_string());
    state.answer(text.unwrap_or_default())
}

/// The wait, if that counter is known to be spent. Otherwise zero.
#[wasm_bindgen]
pub fn known_wait(now: f64) -> f64 {
    let state = &mut *state();
    let counter = state.needed_counter();
    let refusal = counter.and_then(|counter| state.counters.get_or_insert_default().spent(counter, timestamp(now)));
    refusal.map_or(0, Count::wait_ms) as f64
}

/// Gives the request at hand its count.
#[wasm_bindgen]
pub fn supply_count(wait_ms: f64) -> u32 {
    state().supply(|inquiry, _| inquiry.supply_count(Count::from_wait_ms(wait_ms as u64)))
}

/// Notes what the store has said of the counter in the input.
#[wasm_bindgen]
pub fn record_count(end: usize, wait_ms: f64, now: f64) {
    let state = &mut *state();
    if let Some(counter) = state.counter_in_input(end) {
        state.counters.get_or_insert_default().record(counter, Count::from_wait_ms(wait_ms as u64), timestamp(now));
    }
}

/// Counts for a store that keeps the `idle_at` of the counter in the input. Answers the wait and the new `idle_at` as a
/// JSON array, or nothing if the input is no counter.
#[wasm_bindgen]
pub fn count_stored(end: usize, idle_at: f64, now: f64) -> usize {
    let (mut state, mut idle_at) = (state(), idle_at as i64);
    let Some(counter) = state.counter_in_input(end) else { return 0 };
    let wait_ms = counter.count(&mut idle_at, timestamp(now)).wait_ms();
    state.answer(format!("[{wait_ms},{idle_at}]"))
}
