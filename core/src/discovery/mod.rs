//! From `User-Agent` strings to the documents on the hosts that they name (Sections 3 and 9.1).
//!
//! Discovery informs a site's operator and nothing else: nothing here reaches a bundle or a verdict.

pub mod bounds;
mod links;
pub mod probe;
mod review;
mod sightings;

pub use links::{Link, MAX_HOSTS_PER_HEADER, links, links_to_document};
pub use review::{ClaimedName, Review, Reviewer, Standing, mark_contested};
pub use sightings::{Sighting, Sightings};
