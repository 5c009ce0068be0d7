//! The state file, and the work that keeps its copies fresh.
