//! Finds logs in which every claim fails. A proxy with many addresses shows only in that, and so does any proxy in a
//! log from which the visitors were cut.

use super::{Role, Visit};

/// With this many claims of several operators, genuine ones are all but sure to be among them.
pub const CLAIMS_WITH_A_GENUINE_ONE: u64 = 20;

#[derive(Default)]
pub struct Failures {
    pub has_confirmed_claim: bool,
    failed_claims: u64,
    /// A bit for each operator that those name.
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
