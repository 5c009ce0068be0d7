//! Finds logs in which every claim fails. That is the only sign of a proxy with many addresses, or of any proxy in a
//! log that was filtered down to crawlers.

use super::{Role, Visit};

/// Among this many claims for several operators, some are almost certain to be genuine.
pub const CLAIMS_WITH_A_GENUINE_ONE: u64 = 20;

#[derive(Default)]
pub struct Failures {
    pub has_confirmed_claim: bool,
    failed_claims: u64,
    /// A bit for each operator that the failed claims name.
    operators: u64,
}

impl Failures {
    pub fn observe(&mut self, visits: &[Visit]) {
        for visit in visits {
            match visit.role {
                _ if self.has_confirmed_claim => return,
                Role::ConfirmedClaim => self.has_confirmed_claim = true,
                Role::OpenClaim { operator, has_failed: true } => {
                    self.failed_claims += visit.requests;
                    self.operators |= operator;
                }
                _ => {}
            }
        }
    }

    /// `explained` gives how many of the failed claims have another cause.
    pub fn are_suspect(&self, explained: impl FnOnce() -> u64) -> bool {
        !self.has_confirmed_claim
            && self.operators.count_ones() > 1
            && self.failed_claims.saturating_sub(explained()) >= CLAIMS_WITH_A_GENUINE_ONE
    }
}
