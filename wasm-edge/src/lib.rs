//! The core as a WebAssembly module for JavaScript.
//!
//! Without features it is the small build, which verifies. `compile` makes it the full build.
//!
//! A module's memory never shrinks, so JavaScript makes an instance for each bundle and for each
//! piece of work, and lets the garbage collector take it whole.

#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "explorer")]
mod explorer;
#[cfg(feature = "compile")]
mod refresh;
mod verify;

use sailcheck_core::Timestamp;

/// A time as JavaScript counts it.
fn timestamp(millis: f64) -> Timestamp {
    Timestamp::from_millis(millis as i64)
}
