//! The commands. Each reads its arguments, calls `core` and prints; its doc comment is its help.

mod audit;
mod catalogue;
mod check;
mod compile;
mod completions;
mod diff;
mod discover;
mod import;
mod init;
mod lint;
mod probe;
mod renew;
mod robots;
mod serve;
mod snapshot;
mod status;
mod sync;

/// Check whether a request is really from the crawler that it claims to be
///
/// sailcheck checks the claim against what the crawler's operator publishes: IP addresses, reverse DNS names or signing
/// keys. Then it applies your site's rules. It does not detect a scraper that sends a browser's User-Agent.
#[derive(clap::Parser)]
#[command(version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

const AFTER_HELP: &str = "\
Getting started:
  sailcheck init              # create sailcheck.toml
  sailcheck sync              # fetch the crawlers' address lists, and build sailcheck.bundle
  sailcheck audit access.log  # see which crawlers visit, and which are impostors

The bundle is one file with your rules and the fetched lists. Requests are checked against it.
lint, diff, import, renew and probe are for crawler operators who publish their addresses as a SAIL document.
Give - as a file name to read standard input.

Exit status:
  0  success
  1  invalid input, a failed fetch or a failed check
  2  wrong usage, or a file that cannot be read or written";

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Sync(sync::Args),
    Serve(serve::Args),
    Status(status::Args),
    Compile(compile::Args),
    Check(check::Args),
    Audit(audit::Args),
    Catalogue(catalogue::Args),
    Robots(robots::Args),
    Discover(discover::Args),
    Snapshot(snapshot::Args),
    Lint(lint::Args),
    Diff(diff::Args),
    Import(import::Args),
    Renew(renew::Args),
    Probe(probe::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Init(args) => init::run(args),
            Self::Sync(args) => sync::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Status(args) => status::run(args),
            Self::Compile(args) => compile::run(args),
            Self::Check(args) => check::run(args),
            Self::Audit(args) => audit::run(args),
            Self::Catalogue(args) => catalogue::run(args),
            Self::Robots(args) => robots::run(args),
            Self::Discover(args) => discover::run(args),
            Self::Snapshot(args) => snapshot::run(args),
            Self::Lint(args) => lint::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Import(args) => import::run(args),
            Self::Renew(args) => renew::run(args),
            Self::Probe(args) => probe::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
