//! Explanations for people. Nothing on the request path needs them.

mod listed;
#[cfg(feature = "compile")]
mod signature;
#[cfg(feature = "compile")]
mod verdict;

pub use listed::Listed;
