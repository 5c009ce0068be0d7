//! The request path. It reads a bundle, and never the text that the bundle was compiled from.
//!
//! An `inquiry` takes a request's facts. Its `case` passes them through `claims`, `evidence`, `rules` and `decision`,
//! and ends in a `verdict` with its `response`.

pub(crate) mod address;
pub(crate) mod bundle;
mod case;
pub(crate) mod claims;
mod decision;
pub(crate) mod dns;
pub(crate) mod evidence;
pub(crate) mod inquiry;
pub(crate) mod patterns;
pub(crate) mod response;
pub(crate) mod robots;
pub(crate) mod rules;
pub(crate) mod signature;
pub(crate) mod timestamp;
pub(crate) mod verdict;
