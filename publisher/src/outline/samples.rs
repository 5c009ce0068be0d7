//! Requests that are worth trying on a document.

use alloc::{format, string::String, string::ToString, vec::Vec};

use crate::addresses::step;
use sailcheck_core::{Bundle, Outcome, Reason, Request, Timestamp};
use serde::Serialize;

use super::Outline;

/// How many services, and how many prefixes, are tried against each other.
const TRIED: usize = 16;

/// A request and what it leads to while the document is in force.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Sample {
    pub(super) address: String,
    pub(super) user_agent: String,
    #[cfg_attr(feature = "typescript", ts(type = "Outcome"))]
    pub(super) outcome: &'static str,
    pub(super) reasons: Vec<&'static str>,
}

impl Outline {
    /// One request for each kind of verdict that is found, with the document's bundle as the judge.
    pub fn samples(&self, bundle: &Bundle) -> Vec<Sample> {
        let prefixes = self.resolved.iter().take(TRIED).chain(self.resolved.last()).map(|entry| entry.prefix);
        let inside = prefixes.clone().map(|prefix| step(prefix.first(), 1).min(prefix.last()));
        let addresses: Vec<String> =
            inside.chain(prefixes.map(|prefix| step(prefix.last(), 1))).map(|address| address.to_string()).collect();

        let mut found: Vec<(Outcome, &[Reason], &String, String)> = Vec::new();
        for name in self.document.service_names().take(TRIED) {
            let user_agent = format!("{name}/1.0");
            for address in &addresses {
                let (now, path) = (Timestamp::EARLIEST, b"/");
                let request = Request { address: address.as_bytes(), user_agent: user_agent.as_bytes(), path, now };
                let verdict = bundle.verify(&request);
                let (outcome, reasons) = (verdict.outcome(), verdict.reasons());
                let is_new = found.iter().all(|known| (known.0, known.1) != (outcome, reasons));
                if is_new && outcome != Outcome::Indeterminate {
                    found.push((outcome, reasons, address, user_agent.clone()));
                }
            }
        }
        found.sort_by_key(|&(outcome, reasons, ..)| (outcome, reasons.len()));
        let samples = found.into_iter().map(|(outcome, reasons, address, user_agent)| Sample {
            address: address.clone(),
            user_agent,
            outcome: outcome.as_str(),
            reasons: reasons.iter().map(|reason| reason.as_str()).collect(),
        });
        samples.collect()
    }
}
