//! A site's robots.txt (RFC 9309): reading it, and keeping it in step with the rules.
//!
//! [`verify::robots`](crate::verify::robots) judges requests by what is read here.

mod block;
mod directive;
mod faults;
mod file;
mod groups;
mod lines;
mod merge;
mod pattern;
mod plan;
mod policies;
mod quirks;
mod tables;

pub use block::{RobotsBlock, RobotsHostError, RobotsText};
pub use file::{MAX_ROBOTS_SIZE, ROBOTS_LIFETIME, RobotsContent, RobotsFile};
pub(crate) use quirks::Quirks;
