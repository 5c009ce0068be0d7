//! The proxy's clock and log.

use std::time::UNIX_EPOCH;

use proxy_wasm::hostcalls;
use proxy_wasm::types::LogLevel;
use sailcheck_core::Timestamp;

/// A clock that cannot be read gives the end of time, when every source has expired.
pub fn now() -> Timestamp {
    let elapsed = hostcalls::get_current_time().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Timestamp::from_millis(elapsed.and_then(|elapsed| elapsed.as_millis().try_into().ok()).unwrap_or(i64::MAX))
}

pub fn log(level: LogLevel, message: &str) {
    let _ = hostcalls::log(level, &format!("sailcheck: {message}"));
}
