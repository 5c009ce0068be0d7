//! What JavaScript gets as JSON.

use alloc::string::String;

use sailcheck_core::Verdict;
use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

use super::state;
use crate::description::Description;

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// Outputs the current request's verdict, with its header and its response.
#[wasm_bindgen]
pub fn describe() -> usize {
    let mut state = state();
    let verdict = state.inquiry.as_ref().and_then(|inquiry| inquiry.verdict().ok());
    let text = json(&Description::from(verdict.unwrap_or(Verdict::NO_BUNDLE)));
    state.answer(text)
}

/// Outputs the response header that is specific to this request, as `name:value`. Most responses have none.
#[wasm_bindgen]
pub fn own_header() -> usize {
    let mut state = state();
    let header = state.inquiry.as_ref().and_then(|inquiry| inquiry.own_header());
    state.answer(header.map(|(name, value)| [name, ":", &value].concat()).unwrap_or_default())
}

/// Outputs the current request's explanation.
#[wasm_bindgen]
pub fn explain() -> usize {
    let mut state = state();
    let text = json(&state.inquiry.as_ref().and_then(|inquiry| inquiry.explanation().ok()));
    state.answer(text)
}
