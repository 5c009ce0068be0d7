//! From `User-Agent` strings to the documents on the hosts that they name (Sections 3 and 9.1).
//!
//! Discovery informs a site's operator and nothing else: nothing here reaches a bundle or a verdict.

mod links;

pub use links::{Link, MAX_HOSTS_PER_HEADER, links};
