//! The core as a WebAssembly module for JavaScript.
//!
//! Without features this is the small build, which verifies requests. The feature `compile` makes it the full build,
//! which lints, compiles and refreshes off the request path.
//!
//! A module's memory never shrinks. So JavaScript creates an instance for each verifier and for each job, and lets the
//! garbage collector free the whole instance.

#![cfg_attr(all(target_arch = "wasm32", not(feature = "explorer")), no_std)]

extern crate alloc;

#[cfg(all(target_arch = "wasm32", not(feature = "explorer")))]
mod bare;
#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "compile")]
mod constants;
mod description;
#[cfg(feature = "explorer")]
mod explorer;
#[cfg(feature = "compile")]
mod refresh;
#[cfg(not(feature = "compile"))]
mod verify;

use sailcheck_core::Timestamp;

/// A time as JavaScript counts it.
fn timestamp(millis: f64) -> Timestamp {
    Timestamp::from_millis(millis as i64)
}
