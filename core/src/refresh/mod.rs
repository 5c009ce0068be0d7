//! When each source is fetched, and what a fetch changes (Section 5).
