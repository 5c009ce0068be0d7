//! The options that keep only some requests.

use std::str::FromStr;

use sailcheck_audit::Filter;
use sailcheck_core::Timestamp;

const HEADING: &str = "Filters";

/// The units of a duration, each with its length in seconds.
const UNITS: [(char, i64); 5] = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];

#[derive(clap::Args)]
pub struct FilterOptions {
    /// Only requests from this time on: 2026-12-01T09:30:00Z, a day in UTC (2026-12-01), or a time ago (30m, 1h, 7d)
    #[arg(long, value_name = "TIME", help_heading = HEADING)]
    since: Option<TimeArg>,
    /// Only requests before this time. Takes the same forms as --since
    #[arg(long, value_name = "TIME", help_heading = HEADING)]
    until: Option<TimeArg>,
    /// Only requests for this host, such as www.example.com
    #[arg(long, value_name = "HOST", help_heading = HEADING)]
    host: Option<String>,
    /// Only requests that claim to be this crawler, such as Googlebot
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    service: Option<String>,
}

impl FilterOptions {
    /// Builds the filter. A duration such as `7d` counts back from `now`.
    pub fn at(&self, now: Timestamp) -> anyhow::Result<Filter> {
        let [since, until] = [&self.since, &self.until].map(|moment| moment.as_ref().map(|moment| moment.at(now)));
        if let Some((since, until)) = since.zip(until) {
            anyhow::ensure!(since < until, "--since ({since}) must be before --until ({until})");
        }
        if let Some(host) = &self.host {
            let is_host = !host.is_empty() && !host.contains(['/', '*', ',', ' ']);
            anyhow::ensure!(is_host, "--host takes one host, such as www.example.com, and not `{host}`");
        }
        Ok(Filter { since, until, host: self.host.clone(), service: self.service.clone() })
    }

    /// Each option's name and value, as the user typed them.
    pub fn as_typed(&self) -> [(&'static str, Option<&str>); 4] {
        let [since, until] = [&self.since, &self.until].map(|moment| moment.as_ref().map(|moment| &*moment.text));
        [
            ("--since", since),
            ("--until", until),
            ("--host", self.host.as_deref()),
            ("--service", self.service.as_deref()),
        ]
    }
}

#[derive(Clone)]
struct TimeArg {
    text: String,
    /// `None` means the current time.
    base: Option<Timestamp>,
    seconds_before: i64,
}

impl TimeArg {
    fn at(&self, now: Timestamp) -> Timestamp {
        self.base.unwrap_or(now).plus_seconds(-self.seconds_before)
    }
}

impl FromStr for TimeArg {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let span =
            |(unit, seconds): (char, i64)| Some(i64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * seconds);
        if let Some(seconds_before) = UNITS.into_iter().find_map(span) {
            return Ok(Self { text: text.into(), base: None, seconds_before });
        }
        let time = text.parse().or_else(|_| format!("{text}T00:00:00Z").parse()).or(Err(
            "write a time with its zone (2026-12-01T09:30:00Z), a day (2026-12-01), or a span such as 30m, 1h or 7d",
        ))?;
        Ok(Self { text: text.into(), base: Some(time), seconds_before: 0 })
    }
}
