//! Discovery against real TLS on loopback, with a state file and a clock that jumps.

mod bounds;
mod findings;

use crate::discovery::Reviewer;
use clap::Parser;
use sailcheck_core::{Config, Timestamp};

use super::{Discoverer, Report, discover, input};
use crate::fetcher::SharedState;
use crate::fetcher::rig::{Internet, Reply};
use crate::options::Clock;
use crate::state::State;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

struct Site {
    internet: Internet,
    folder: tempfile::TempDir,
    config: Option<Config>,
}

impl Site {
    fn new() -> Self {
        Self { internet: Internet::new(), folder: tempfile::tempdir().unwrap(), config: None }
    }

    fn state(&self) -> SharedState {
        SharedState::new(State::open_or_create(&self.folder.path().join("state.db")).unwrap())
    }

    fn publish(&self, host: &str, names: &[&str]) -> &Self {
        self.internet.serve(&well_known(host), Reply::ok(document(7 * DAY, names, "11.0.0.0/24")));
        self
    }

    /// One run of the command, that many seconds after the start.
    fn run(&self, seconds: i64, lines: impl AsRef<[u8]>) -> Report {
        #[derive(Parser)]
        struct Options {
            #[command(flatten)]
            clock: Clock,
        }
        let discoverer = Discoverer {
            fetcher: &self.internet.fetcher(),
            state: &self.state(),
            reviewer: &Reviewer::new(self.config.as_ref()),
            clock: Options::parse_from(["", "--now", &at(seconds).to_string()]).clock,
        };
        discover(&input::read(lines.as_ref()).unwrap(), &discoverer).unwrap()
    }

    fn requests(&self) -> usize {
        self.internet.requests().len()
    }

    fn count(&self, query: &str) -> u32 {
        self.state().read(|file| file.query_row(query, [], |row| row.get(0))).unwrap()
    }
}

fn at(seconds: i64) -> Timestamp {
    "2026-12-01T00:00:00Z".parse::<Timestamp>().unwrap().plus_seconds(seconds)
}

fn well_known(host: &str) -> String {
    format!("https://{host}/.well-known/sail")
}

fn document(lifetime: i64, names: &[&str], prefix: &str) -> String {
    let service =
        |name| format!("[[services]]\nname = \"{name}\"\nexhaustive = true\nipv4_prefixes = [\"{prefix}\"]\n");
    let services: String = names.iter().map(service).collect();
    format!(
        "schema = \"draft-kelley-webbotauth-sail-00\"\nmodified = 2026-09-02T14:00:00Z\nexpires_after = {lifetime}\n{services}"
    )
}

/// One line for each host.
fn naming(hosts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    hosts.into_iter().map(|host| format!("ExampleBot/1.0 (+https://{}/bot)\n", host.as_ref())).collect()
}

fn text(report: &Report) -> String {
    let mut out = anstream::StripStream::new(Vec::new());
    report.write_text(&mut out).unwrap();
    String::from_utf8(out.into_inner()).unwrap()
}
