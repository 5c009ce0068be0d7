//! `sailcheck discover`

mod ask;
mod input;
mod report;
mod store;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use crate::discovery::{Reviewer, Sightings};
use anyhow::Context;

use crate::fetcher::{ConfigOption, Fetcher, SharedState, in_parallel};
use crate::options::{Clock, Format, FormatOption};
use crate::state::State;
use crate::state::options::DEFAULT_STATE;
use crate::{files, output};
use ask::Discoverer;
use report::Report;

/// Look for SAIL documents on the hosts named in User-Agent headers
///
/// This only reports, and changes no verdict. To trust a document, add it to sailcheck.toml. With --config, it warns if
/// a document lists a name that you have configured for another origin.
#[derive(clap::Args)]
#[command(after_help = "Example:
  sailcheck audit access.log --bundle sailcheck.bundle --format user-agents > agents.txt
  sailcheck discover agents.txt --config sailcheck.toml")]
pub struct Args {
    /// A file with one User-Agent header on each line
    file: PathBuf,
    /// The state file, which keeps the rate limits and earlier results. Created if it is missing
    #[arg(long, value_name = "FILE", default_value = DEFAULT_STATE)]
    state: PathBuf,
    #[command(flatten)]
    config: ConfigOption,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    report: FormatOption,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let config = args.config.load(args.report.format)?;
    let sightings = input::read(files::open(&args.file)?).with_context(|| files::cannot_read(&args.file))?;
    let discoverer = Discoverer {
        fetcher: &Fetcher::for_config(config.as_ref()),
        state: &SharedState::new(State::open_or_create(&args.state)?),
        reviewer: &Reviewer::new(config.as_ref()),
        clock: args.clock,
    };
    let report = discover(&sightings, &discoverer)?;
    match args.report.format {
        Format::Json => output::print_json(&report),
        Format::Text => Ok(report.write_text(&mut output::stdout())?),
    }
}

fn discover(sightings: &Sightings, discoverer: &Discoverer<'_>) -> anyhow::Result<Report> {
    discoverer.state.write(|file| store::delete_stale_hosts(file, discoverer.clock.now()))?;
    let mut hosts = Vec::new();
    in_parallel(
        &sightings.hosts(),
        |sighting| discoverer.ask(sighting),
        |host| {
            hosts.push(host);
            Ok(())
        },
    )?;
    Ok(Report::new(sightings, hosts))
}

/// A host that is itself a public suffix counts as a domain of its own.
fn registrable_domain(host: &str) -> &str {
    let host = host.trim_end_matches('.');
    psl::domain_str(host).unwrap_or(host)
}
