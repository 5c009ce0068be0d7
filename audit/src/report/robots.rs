//! What the report says of robots.txt, in words that the text and the page share.

use super::Report;
use crate::tallies::{Conduct, Identity};
use crate::words::{counted, number};

/// The offenders that the first screen names.
const WORST_SHOWN: usize = 3;

impl Report {
    pub(crate) const ROBOTS_TITLE: &str = "What robots.txt forbids";

    pub(crate) const ROBOTS_NOTE: &str = "Every request is judged by today's robots.txt. The file may have been \
        different at the time, and crawlers keep a copy for about a day.";

    /// The crawlers that asked for something that robots.txt forbids, the worst first.
    pub(crate) fn offenders(&self) -> &[Conduct] {
        let crawlers = self.robots.as_ref().map_or(&[][..], |robots| &robots.crawlers);
        &crawlers[..crawlers.partition_point(|conduct| conduct.disallowed > 0)]
    }

    /// The worst offenders, and the rule that would stop them. `None` without a robots.txt.
    pub(crate) fn about_robots(&self) -> Option<String> {
        let (robots, offenders) = (self.robots.as_ref()?, self.offenders());
        if robots.disallowed == 0 {
            let is_known = robots.crawlers.iter().map(|conduct| conduct.requests).sum::<u64>() > robots.not_judged;
            return is_known.then(|| "No crawler asked for what robots.txt forbids.".into());
        }
        let worst = offenders.iter().take(WORST_SHOWN).map(|it| format!("{} {}", it.who(), number(it.disallowed)));
        let more = if offenders.len() > WORST_SHOWN { " and others" } else { "" };
        let passing = offenders.iter().filter(|conduct| conduct.rejected < conduct.disallowed);
        let remedy = match passing.map(|conduct| conduct.is_configured).min() {
            None => "Enforce mode rejects them all.",
            Some(true) => "A rule with `robots_txt = \"disallowed\"` would stop them.",
            Some(false) => "A rule with `robots_txt = \"disallowed\"` would stop those whose names you configure.",
        };
        let (requests, worst) = (counted(robots.disallowed, "request"), worst.collect::<Vec<_>>().join(", "));
        Some(format!("robots.txt forbids {requests}: {worst}{more}. {remedy}"))
    }
}

impl Conduct {
    /// `GPTBot` for confirmed requests, otherwise `unverified GPTBot` or `impostors of GPTBot`.
    pub fn who(&self) -> String {
        match self.identity {
            Identity::Confirmed => self.service.clone(),
            Identity::Unverified => format!("unverified {}", self.service),
            Identity::Impostor => format!("impostors of {}", self.service),
        }
    }

    pub fn about_fetches(&self) -> String {
        match self.fetches {
            0 => "did not fetch robots.txt in these logs".into(),
            fetches => format!("fetched robots.txt {}", counted(fetches, "time")),
        }
    }
}
