//! `sailcheck snapshot`

mod store;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use sailcheck_core::{Printable, Resource};
use sailcheck_holder::{Failure, ShownUrl};
use serde::Serialize;

use crate::exit::CheckFailed;
use crate::fetcher::{ConfigOption, Fetcher, Page, SharedState, in_parallel};
use crate::options::{Clock, Format};
use crate::output::{self, BAD, STRONG};
use crate::state::State;
use crate::state::jobs::{self, JobKind, JobState};
use crate::state::options::DEFAULT_STATE;
use store::Turn;

/// How often to check whether another process has finished the same job.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Show what the page in an unknown crawler's User-Agent is about
///
/// Fetches each page, and prints its final URL, title and description, and whether it links to a SAIL document. It
/// connects only to public IP addresses, and runs no scripts.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sailcheck snapshot https://example.com/bot.html")]
pub struct Args {
    /// The pages, with http:// or https://
    #[arg(value_name = "URL", required = true)]
    urls: Vec<String>,
    /// The state file. Created if it is missing
    #[arg(long, value_name = "FILE", default_value = DEFAULT_STATE)]
    state: PathBuf,
    #[command(flatten)]
    config: ConfigOption,
    #[command(flatten)]
    clock: Clock,
    /// The output format [default: text on a terminal, otherwise one line of JSON for each page]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    url: String,
    state: JobState,
    final_url: Option<String>,
    title: Option<String>,
    description: Option<String>,
    links_to_sail: Option<bool>,
    failure: Option<Failure>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let format = args.format.unwrap_or(if io::stdout().is_terminal() { Format::Text } else { Format::Json });
    let fetcher = args.config.fetcher(format)?;
    let state = SharedState::new(State::open_or_create(&args.state)?);
    let mut all_taken = true;
    take_all(&args.urls, &fetcher, &state, args.clock, |record| {
        all_taken &= record.failure.is_none();
        match format {
            Format::Json => output::print_json(&record),
            Format::Text => Ok(record.write_text(&mut output::stdout())?),
        }
    })?;
    CheckFailed::unless(all_taken)
}

/// Queues every URL first, so that processes which ask for the same pages share the work.
fn take_all(
    urls: &[String],
    fetcher: &Fetcher,
    state: &SharedState,
    clock: Clock,
    report: impl FnMut(Record) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let keys: Vec<String> = urls.iter().map(|url| job_url(url, fetcher)).collect();
    state.write(|file| keys.iter().try_for_each(|key| jobs::enqueue(file, JobKind::Snapshot, key).map(drop)))?;
    let queued: Vec<_> = urls.iter().zip(&keys).collect();
    in_parallel(&queued, |(url, key)| Ok(Record::new(url, take(url, key, fetcher, state, clock)?)), report)
}

/// The key of a URL's job. A refused URL gets a job too, so that `status` counts it. Any password in the URL is
/// removed.
fn job_url(url: &str, fetcher: &Fetcher) -> String {
    match fetcher.route(url, Resource::Page) {
        Ok(route) => route.url().to_string(),
        Err(_) => format!("{} (refused)", ShownUrl(url)),
    }
}

fn take(
    url: &str,
    key: &str,
    fetcher: &Fetcher,
    state: &SharedState,
    clock: Clock,
) -> anyhow::Result<Result<Page, Failure>> {
    loop {
        match state.write(|file| store::turn(file, key))? {
            Turn::Ours(lease) => {
                let result = fetcher.snapshot(url);
                if state.write(|file| store::finish(file, &lease, &result, clock.now()))? {
                    return Ok(result);
                }
            }
            Turn::Theirs => std::thread::sleep(POLL_INTERVAL),
            Turn::Over(result) => return Ok(result),
        }
    }
}

impl Record {
    fn new(url: &str, result: Result<Page, Failure>) -> Self {
        let (page, failure) = (result.as_ref().ok(), result.as_ref().err());
        Self {
            url: url.into(),
            state: if page.is_some() { JobState::Normal } else { JobState::Failed },
            final_url: page.map(|page| page.final_url.clone()),
            title: page.and_then(|page| page.title.clone()),
            description: page.and_then(|page| page.description.clone()),
            links_to_sail: page.map(|page| page.links_to_sail),
            failure: failure.cloned(),
        }
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{STRONG}{}{STRONG:#}", ShownUrl(&self.url))?;
        if let Some(failure) = &self.failure {
            return writeln!(out, "  {BAD}Failed{BAD:#}         {}\n", Printable(failure));
        }
        let rows = [
            ("Final URL", self.final_url.as_deref().filter(|final_url| *final_url != self.url)),
            ("Title", self.title.as_deref().or(Some("(none)"))),
            ("Description", self.description.as_deref()),
            ("Links to SAIL", self.links_to_sail.map(|links| if links { "yes" } else { "no" })),
        ];
        for (label, value) in rows.into_iter().filter_map(|(label, value)| Some((label, value?))) {
            writeln!(out, "  {label:<13}  {}", Printable(value))?;
        }
        writeln!(out)
    }
}
