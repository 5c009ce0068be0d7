//! `sailcheck sync`

use std::collections::BTreeSet;
use std::pin::pin;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use sailcheck_core::{Bundle, Config, Diagnostic, Printable, Source, SourceSpec, Timestamp};
use sailcheck_holder::{FailureKind, Record};
use serde::Serialize;

use crate::exit::CheckFailed;
use crate::fetcher::{Fetcher, block_on};
use crate::options::{Clock, Format, FormatOption};
use crate::output::{self, counted};
use crate::site::Site;
use crate::state::options::{OutOption, SiteOption, StateOption};
use crate::state::report::SourceReport;
use crate::state::sources::SourceStatus;
use crate::state::{Scheduler, State, signals, sources};

/// How often to check whether another process has finished its fetches.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// How many failures are shown in full. The whole catalogue can fail for one reason.
const FAILURES_SHOWN: usize = 5;

/// How many of the crawlers that lack a list are named.
const CRAWLERS_SHOWN: usize = 10;

/// Fetch the crawlers' address lists and keys, and build the bundle
///
/// Run it every five minutes, for example from cron. It fetches only the sources that are due. If a source fails, it
/// still writes the bundle from the copies that it has, and then exits with status 1.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sailcheck sync\n  sailcheck sync --retry    # after fixing the network")]
pub struct Args {
    #[command(flatten)]
    site: SiteOption,
    #[command(flatten)]
    file: StateOption,
    #[command(flatten)]
    bundle: OutOption,
    /// Retry failed sources now, without waiting for their next attempt
    #[arg(long)]
    retry: bool,
    /// Accept the new list at this URL now. A list that suddenly changes a lot is otherwise held back for a day
    #[arg(long, value_name = "URL")]
    accept: Vec<String>,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    report: FormatOption,
}

#[derive(Serialize)]
struct Report<'a> {
    /// Whether the exit status is 0.
    ok: bool,
    /// The URLs that this process asked for.
    fetched: &'a [String],
    sources: Vec<SourceReport<'a>>,
    diagnostics: &'a [Diagnostic],
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (format, clock, out) = (args.report.format, args.clock, args.bundle.out.display());
    let site = Site::load(&args.site.config, format)?;
    args.bundle.check(&site, &args.file.state, format)?;
    let config = &site.config;
    let mut copies = site.local_copies()?;
    let mut scheduler = Scheduler::new(prepare(&args, &site)?, Fetcher::new(config.fetch()), clock);
    let fetched = block_on(fetch_due(&mut scheduler, config))??;

    copies.extend(scheduler.state.read(|file| sources::copies(file, config))?);
    let now = clock.now();
    let mut compiled = site.compile(&copies, now);
    let published = compiled.value.take().map(|offered| args.bundle.publish(&site, offered, now)).transpose()?;
    let statuses = sources::note_compiled(&scheduler.state, config, &compiled.diagnostics)?;
    let failed = statuses.iter().filter(|status| !status.record.is_healthy(now)).count();
    let ok = failed == 0 && compiled.errors().next().is_none();
    if format == Format::Json {
        let sources = statuses.iter().map(|status| SourceReport::new(status, now)).collect();
        output::print_json(&Report { ok, fetched: &fetched, sources, diagnostics: &compiled.diagnostics })?;
        return CheckFailed::unless(ok);
    }

    // Show a fetched copy's warnings only in the run that fetched it. Its errors are reported below, as failures.
    let is_hidden = |url: &String| {
        statuses.iter().any(|status| status.url == *url && !(fetched.contains(url) && status.record.is_healthy(now)))
    };
    copies.retain(|copy| !is_hidden(&copy.url));
    site.write_diagnostics(&mut anstream::stderr(), &copies, &compiled.diagnostics)?;
    let unreachable = all_unreachable(&statuses, now);
    if unreachable.is_none() {
        report_sources(&statuses, &fetched, now);
    }
    let published =
        published.ok_or_else(|| CheckFailed::Because(format!("no bundle could be built, so {out} was not changed")))?;
    if let Some(message) = unreachable {
        output::note(format_args!("Wrote {out}: {} bytes.", published.bytes.len()));
        return Err(CheckFailed::Because(message).into());
    }
    let in_force = statuses.iter().filter(|status| status.record.is_in_use(now)).count();
    if !statuses.is_empty() {
        let all = counted(statuses.len(), "source");
        output::note(format_args!("Asked {} of {all}; in force: {in_force}.", fetched.len()));
    }
    output::note(format_args!("Wrote {out}: {} bytes.", published.bytes.len()));
    let hint =
        if in_force < statuses.len() { ". To try again without waiting, run `sailcheck sync --retry`" } else { "" };
    let reason = match failed {
        0 => "a local file cannot be used".into(),
        _ => {
            format!("{} failed{}{hint}", counted(failed, "source"), unverifiable(&Bundle::load(&published.bytes)?, now))
        }
    };
    if ok { Ok(()) } else { Err(CheckFailed::Because(reason).into()) }
}

/// Opens the state file, adds the configuration's sources, and applies `--retry` and `--accept`.
fn prepare(args: &Args, site: &Site) -> anyhow::Result<State> {
    let (config, now) = (&site.config, args.clock.now());
    for url in &args.accept {
        let Some(spec) = config.sources().iter().find(|spec| spec.url == *url) else {
            anyhow::bail!("--accept {url}: {} has no such source; `sailcheck status` shows the URLs", site.name());
        };
        if spec.local.is_some() {
            output::warn(format_args!(
                "--accept has no effect on the local file {url}; `sync` always uses it as it is, and so does \
                 `serve` after a restart"
            ));
        }
    }
    let state = State::open_or_create(&args.file.state)?;
    state.write(|file| {
        sources::reconcile(file, config, now)?;
        for SourceSpec { url, .. } in sources::fetched(config) {
            if args.retry {
                sources::update(file, url, Record::forgive)?;
            }
            if args.accept.contains(url) && !sources::update(file, url, |record| record.accept(now))?.is_doubted() {
                output::warn(format_args!("no list is held back at {url}, so there is nothing to accept"));
            }
        }
        Ok(())
    })?;
    Ok(state)
}

/// One message for all sources, if every one of them failed with a network error.
fn all_unreachable(statuses: &[SourceStatus], now: Timestamp) -> Option<String> {
    let is_unreachable =
        |status: &SourceStatus| status.record.failure().is_some_and(|failure| failure.kind == FailureKind::Network);
    let SourceStatus { url, record, .. } = statuses.first().filter(|_| statuses.iter().all(is_unreachable))?;
    Some(format!(
        "no source could be reached. Check the network, or set `proxy` under `[fetch]`, and then run `sailcheck sync --retry`. The first failure: {}",
        record.summary(url, now)
    ))
}

/// A sentence that names the crawlers whose lists are missing, if any. Each operator's first crawler is its best known,
/// so those are named first.
fn unverifiable(bundle: &Bundle, now: Timestamp) -> String {
    let is_lacking = |source: Source<'_>| source.received().is_none() || source.expires().is_some_and(|end| end <= now);
    let mut operators = BTreeSet::new();
    let lacking = bundle.services().filter(|service| service.sources().any(is_lacking));
    let (first, others): (Vec<_>, Vec<_>) = lacking.partition(|service| operators.insert(service.origin()));
    let names: Vec<_> = first.iter().chain(&others).map(|service| service.name()).collect();
    let (shown, more) = names.split_at(names.len().min(CRAWLERS_SHOWN));
    let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
    match shown {
        [] => String::new(),
        _ => format!(". These crawlers cannot be verified yet by their lists: {}{more}", shown.join(", ")),
    }
}

fn report_sources(statuses: &[SourceStatus], fetched: &[String], now: Timestamp) {
    let (healthy, mut failed): (Vec<_>, Vec<_>) = statuses.iter().partition(|status| status.record.is_healthy(now));
    for SourceStatus { url, record, .. } in healthy {
        if record.redirected_to().is_some() && fetched.contains(url) {
            output::note(Printable(record.summary(url, now)));
        }
    }
    // Show invalid content first, because that is more informative than a network failure.
    failed.sort_by_key(|status| status.record.failure().is_none_or(|failure| failure.kind != FailureKind::Content));
    for SourceStatus { url, record, .. } in failed.iter().take(FAILURES_SHOWN) {
        output::warn(record.summary(url, now));
    }
    if failed.len() > FAILURES_SHOWN {
        output::warn(format_args!("and {} more, which `sailcheck status` shows", failed.len() - FAILURES_SHOWN));
    }
}

/// Fetches each due source once, or waits for another process to do so. Returns the URLs that this process fetched.
async fn fetch_due(scheduler: &mut Scheduler, config: &Config) -> anyhow::Result<Vec<String>> {
    let mut stop = pin!(signals::stop_request()?);
    let statuses = scheduler.state.read(|file| sources::of(file, config))?;
    scheduler.plan(config, &statuses);
    let planned = scheduler.remaining();
    let style = ProgressStyle::with_template("Fetching {bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let progress = ProgressBar::new(planned as u64).with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
    let mut fetched = Vec::new();
    loop {
        scheduler.start_fetches()?;
        if scheduler.remaining() == 0 {
            return Ok(fetched);
        }
        progress.set_position((planned - scheduler.remaining()) as u64);
        progress.set_message(match scheduler.taken() {
            0 => String::new(),
            taken => format!("(another process has {taken})"),
        });
        tokio::select! {
            attempts = scheduler.ended() => for attempt in attempts? {
                attempt.warning.inspect(|warning| progress.suspend(|| output::warn(warning)));
                fetched.push(attempt.url);
            },
            () = tokio::time::sleep(POLL_INTERVAL) => scheduler.requeue(),
            () = &mut stop => anyhow::bail!("stopped before the bundle was written; the state file keeps what arrived"),
        }
    }
}
