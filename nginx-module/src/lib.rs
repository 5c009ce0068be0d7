//! The sailcheck module for nginx.
//!
//! Each worker holds the bundle of `sailcheck serve`, and judges every request by it. A request that claims nothing
//! ends there. A claim also goes to `/verify`, which adds DNS and the shared counters, and records the claim in the
//! metrics and the decision log. If no answer comes in time, the worker's own verdict stands.

mod decision;
mod guard;
mod judge;
#[allow(unsafe_code)]
mod nginx;
mod serve;
