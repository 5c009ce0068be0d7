//! The one timer that a plug-in has on a thread.

use std::time::Duration;

use proxy_wasm::hostcalls;
use sailcheck_core::Timestamp;

#[derive(Default)]
pub struct Timer {
    /// When it was set, and for how many milliseconds.
    setting: Option<(Timestamp, u64)>,
}

impl Timer {
    /// Makes the next tick come after so many milliseconds.
    pub fn set(&mut self, now: Timestamp, millis: u64) {
        self.setting = Some((now, millis));
        // A period of 0 would stop it.
        let _ = hostcalls::set_tick_period(Duration::from_millis(millis.max(1)));
    }

    /// Like `set`, unless the next tick is already due sooner. Resetting the timer for each request could delay it
    /// forever.
    pub fn set_if_sooner(&mut self, now: Timestamp, millis: u64) {
        if self.setting.is_none_or(|(since, span)| millis < millis_left(since, span, now)) {
            self.set(now, millis);
        }
    }
}

/// What remains of a span that began at `since`. Distance counts both ways, so a clock that is set back delays nothing.
pub fn millis_left(since: Timestamp, span: u64, now: Timestamp) -> u64 {
    span.saturating_sub(now.millis().abs_diff(since.millis()))
}
