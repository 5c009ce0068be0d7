//! `sailcheck status`

use std::collections::BTreeMap;
use std::io::{self, Write};

use comfy_table::{Table, presets};
use sailcheck_core::{Printable, Timestamp};
use sailcheck_holder::{Failure, FailureKind};
use serde::Serialize;

use crate::options::{Clock, Format, FormatOption};
use crate::output::{self, BAD, DOUBTFUL, counted};
use crate::state::jobs::{self, JobKind};
use crate::state::options::StateOption;
use crate::state::report::{JobReport, SourceReport, Time};
use crate::state::{State, sources};

/// Show when each source was last fetched, when it expires, and why a fetch failed
///
/// A source is an address list, a SAIL document, a key directory or a robots.txt. The jobs of `snapshot` and `discover`
/// are shown too.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sailcheck status\n  sailcheck status --state other.db --format json")]
pub struct Args {
    #[command(flatten)]
    file: StateOption,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    report: FormatOption,
}

#[derive(Serialize)]
struct Report<'a> {
    sources: Vec<SourceReport<'a>>,
    /// The jobs of `snapshot` and `discover`.
    jobs: Vec<JobReport<'a>>,
    /// How many sources and snapshots failed on their last attempt, by kind of failure. Discovery is left out, because
    /// most of its hosts have no document.
    failures: Failures,
}

type Failures = BTreeMap<FailureKind, usize>;

pub fn run(args: Args) -> anyhow::Result<()> {
    let (statuses, jobs) = State::open(&args.file.state)?.read(|file| {
        Ok((
            sources::all(file)?,
            [jobs::list(file, JobKind::Snapshot)?, jobs::list(file, JobKind::Discovery)?].concat(),
        ))
    })?;
    let now = args.clock.now();
    let sources: Vec<_> = statuses.iter().map(|status| SourceReport::new(status, now)).collect();
    let jobs: Vec<_> = jobs.iter().map(JobReport::new).collect();
    let snapshots = jobs.iter().filter(|job| job.kind == JobKind::Snapshot).map(|job| job.failure);
    let failures = count(sources.iter().map(|source| source.failure).chain(snapshots));
    let report = Report { sources, jobs, failures };
    match args.report.format {
        Format::Text => Ok(report.write(&mut output::stdout(), now)?),
        Format::Json => output::print_json(&report),
    }
}

impl Report<'_> {
    fn write(&self, out: &mut impl Write, now: Timestamp) -> io::Result<()> {
        let when = |time: Option<Time>| time.map_or("-".into(), |time| relative(time.0, now));
        let sources = self.sources.iter().map(|source| {
            let next = if source.next_attempt.0 <= now { "due".into() } else { when(Some(source.next_attempt)) };
            let expiry = if source.expires.is_some_and(|expires| expires.0 <= now) { "expired " } else { "" };
            let expiry = format!("{expiry}{}", when(source.expires));
            [source.state.as_str().into(), when(source.last_success), expiry, next, Printable(source.url).to_string()]
        });
        write_table(out, ["STATE", "LAST SUCCESS", "EXPIRY", "NEXT ATTEMPT", "SOURCE"], sources)?;
        let (snapshots, discovered): (Vec<_>, Vec<_>) = self.jobs.iter().partition(|job| job.kind == JobKind::Snapshot);
        let jobs = snapshots.iter().map(|job| {
            let url = Printable(job.url).to_string();
            [job.state.as_str().into(), when(job.last_success), when(job.last_attempt), job.kind.as_str().into(), url]
        });
        write_table(out, ["STATE", "LAST SUCCESS", "LAST ATTEMPT", "JOB", "URL"], jobs)?;

        for (url, target) in self.sources.iter().filter_map(|source| Some((source.url, source.redirected_to?))) {
            writeln!(out, "{DOUBTFUL}redirect{DOUBTFUL:#}: {} leads to {}", Printable(url), Printable(target))?;
        }
        let sources = self.sources.iter().map(|source| (source.url, source.failure));
        for (url, failure) in sources.chain(snapshots.iter().map(|job| (job.url, job.failure))) {
            if let Some(failure) = failure {
                let prefix = if failure.message.starts_with(url) { String::new() } else { format!("{url}: ") };
                writeln!(out, "{BAD}{}{BAD:#}: {}", failure.kind, Printable(prefix + &failure.message))?;
            }
        }
        let in_force = self.sources.iter().filter(|source| source.in_force).count();
        if !discovered.is_empty() {
            let failures = listed(&count(discovered.iter().map(|job| job.failure)));
            writeln!(out, "Discovery has asked {}. Failures: {failures}.", counted(discovered.len(), "host"))?;
        }
        let sources = counted(self.sources.len(), "source");
        writeln!(out, "In force: {in_force} of {sources}. Failures: {}.", listed(&self.failures))
    }
}

fn count<'a>(failures: impl Iterator<Item = Option<&'a Failure>>) -> Failures {
    let mut counts = Failures::from(FailureKind::ALL.map(|kind| (kind, 0)));
    failures.flatten().for_each(|failure| *counts.entry(failure.kind).or_default() += 1);
    counts
}

fn listed(failures: &Failures) -> String {
    failures.iter().map(|(kind, count)| format!("{count} {kind}")).collect::<Vec<_>>().join(", ")
}

fn write_table(out: &mut impl Write, header: [&str; 5], rows: impl Iterator<Item = [String; 5]>) -> io::Result<()> {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    if table.is_empty() { Ok(()) } else { writeln!(out, "{}\n", table.trim_fmt()) }
}

/// Such as `in 29 min` or `3 h ago`.
fn relative(time: Timestamp, now: Timestamp) -> String {
    let span = match time.max(now).seconds_since(time.min(now)) {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    };
    if time > now { format!("in {span}") } else { format!("{span} ago") }
}
