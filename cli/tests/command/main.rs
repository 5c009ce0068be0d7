//! The command, run as a process.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod audit;
mod check;
mod check_evidence;
mod fetching;
mod holder;
mod publisher;
mod robots;
mod sources;
mod support;
mod version_1;
mod version_2;
mod version_3;
