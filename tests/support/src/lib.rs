//! What the Rust tests and the fuzz targets share. It uses none of the crates that they test.

mod addresses;
#[cfg(feature = "server")]
pub mod dns;
pub mod model;
#[cfg(feature = "server")]
pub mod server;
mod shared;

pub use addresses::addresses_anywhere;
pub use sailcheck_test_macros::needs_shared;
pub use shared::{shared, skip};
