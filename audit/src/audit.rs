//! An audit, from its first log to its report.

use std::io::Read;
use std::mem;

use sailcheck_core::Bundle;

use crate::dns::{Dns, LookUp};
use crate::formats::Unreadable;
use crate::reading::{self, Digest, Digester};
use crate::report::{Findings, Log, Report};
use crate::settings::Settings;
use crate::settle::Settler;
use crate::tallies::Tallies;

/// Judges every log line by the given bundle, ignoring expiry. A line of the decision log keeps its own verdict.
pub struct Audit<'b> {
    settings: &'b Settings,
    digester: Digester<'b>,
    settler: Settler<'b>,
    tallies: Tallies<'b>,
    logs: Vec<Log>,
}

impl<'b> Audit<'b> {
    /// An audit that has read nothing yet. To see what enforce mode would do, pass [`Bundle::enforcing`].
    ///
    /// Without `look_up`, reverse DNS confirms and refutes nothing.
    pub fn new(bundle: &'b Bundle, settings: &'b Settings, look_up: Option<LookUp<'b>>) -> Self {
        Self {
            settings,
            digester: Digester::new(bundle, settings),
            settler: Settler::new(bundle, look_up.map(Dns::new), settings.now),
            tallies: Tallies::new(bundle, settings),
            logs: Vec::new(),
        }
    }

    /// Reads one log, which must already be decompressed. If reading fails, the earlier lines still count, and the
    /// report warns.
    pub fn read(&mut self, name: String, input: impl Read) {
        let Self { settings, digester, settler, tallies, logs } = self;
        let mut log = Log::new(name);
        let (context, failure) = reading::read(digester, settings.threads.get(), input, |digest| {
            log.add(digest);
            tallies.add_all_but_claims(digest);
            settler.trust.observe(&digest.visits, &digest.samples);
            settler.add(mem::take(&mut digest.claims), |claim, settled| {
                tallies.add_claim(claim, settled, &digester.classifier)
            });
        });
        let mut rest = Digest::default();
        context.unfinished().for_each(|pieces| rest.skip(pieces, Unreadable::Incomplete));
        log.add(&rest);
        log.failure = failure.map(|error| error.to_string());
        logs.push(log);
    }

    /// The report on all that was read. It waits for the lookups that remain.
    pub fn into_report(self) -> Report {
        let Self { settings, digester, mut settler, mut tallies, logs } = self;
        settler.finish(|claim, settled| tallies.add_claim(claim, settled, &digester.classifier));
        let findings = Findings {
            tallies,
            logs,
            trust: &settler.trust,
            dns: settler.dns.as_ref().map(Dns::report),
            classifier: &digester.classifier,
            referrers: &digester.referrers.origins,
        };
        Report::new(findings, settings)
    }
}
