//! The state file, and the work that keeps its copies fresh.

pub mod jobs;
mod state;

pub use state::State;
