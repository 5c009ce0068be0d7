//! The state file, and the work that keeps its copies fresh.

pub mod jobs;
pub mod options;
mod refresher;
pub mod report;
pub mod signals;
pub mod sources;
mod state;
#[cfg(test)]
mod tests;

pub use refresher::{Attempt, Refresher};
pub use state::State;
