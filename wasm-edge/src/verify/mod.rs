//! The request path. An instance has one bundle at a time, one DNS cache, and the rate limit counters.
//!
//! Only numbers pass between JavaScript and the module. JavaScript writes its strings into the input buffer, one after
//! the other, and passes their end offsets. A function that outputs text leaves it at [`output`] and returns its
//! length.

mod counters;
mod dns;
mod inquiry;
mod texts;

use alloc::string::{String, ToString};
use alloc::{sync::Arc, vec, vec::Vec};
use core::mem;

use sailcheck_core::{Bundle, Counters, Inquiry};
use spin::mutex::{SpinMutex, SpinMutexGuard};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::timestamp;
use inquiry::Verdicts;

static STATE: SpinMutex<State> = SpinMutex::new(State {
    input: Vec::new(),
    output: String::new(),
    bundle: None,
    inquiry: None,
    parts: Vec::new(),
    verdicts: Verdicts::NONE,
    dns: None,
    counters: None,
});

struct State {
    input: Vec<u8>,
    output: String,
    bundle: Option<Arc<Bundle>>,
    /// The current request.
    inquiry: Option<Inquiry<Arc<Bundle>>>,
    /// The parts of its message, while they are handed in.
    parts: Vec<Vec<u8>>,
    verdicts: Verdicts,
    dns: Option<dns::Dns>,
    counters: Option<Counters>,
}

/// There is one thread, so only a call that trapped leaves the lock taken. Later calls then trap too, and do not spin.
#[inline]
fn state() -> SpinMutexGuard<'static, State> {
    STATE.try_lock().unwrap_or_else(|| unreachable!())
}

impl State {
    fn answer(&mut self, text: String) -> usize {
        self.output = text;
        self.output.len()
    }
}

fn text(input: &[u8], start: usize, end: usize) -> &[u8] {
    input.get(start..end).unwrap_or_default()
}

/// Replaces the input buffer with one of `size` bytes, and returns its address.
#[wasm_bindgen]
pub fn reserve(size: usize) -> *mut u8 {
    let mut state = state();
    state.input = vec![0; size];
    state.input.as_mut_ptr()
}

/// The address of the last output.
#[wasm_bindgen]
pub fn output() -> *const u8 {
    state().output.as_ptr()
}

/// Loads the input buffer as the next bundle. If the bundle is refused, outputs the reason and keeps the current
/// bundle.
#[wasm_bindgen]
pub fn load(now: f64) -> usize {
    let state = &mut *state();
    match Bundle::successor(state.bundle.as_deref(), mem::take(&mut state.input), timestamp(now)) {
        Ok(next) => {
            state.bundle = Some(Arc::new(next));
            state.inquiry = None;
            state.verdicts = Verdicts::NONE;
            0
        }
        Err(error) => state.answer(error.to_string()),
    }
}
