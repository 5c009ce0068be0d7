//! What the caller tells an audit.

use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use sailcheck_core::{Bundle, Robots, RobotsFile, Timestamp};

use crate::filter::Filter;
use crate::formats::Layout;

/// How to read and judge the logs.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How their lines are laid out.
    pub layout: Layout,
    /// The number of the site's own proxies in front of the server that wrote the logs.
    pub trusted_hops: usize,
    /// Which requests count.
    pub filter: Filter,
    /// A robots.txt to use for every host, instead of the bundle's.
    pub robots: Option<Arc<RobotsFile>>,
    /// The current time, which is the date of the DNS answers.
    pub now: Timestamp,
    /// Whether the site enforces already, so that the report need not say how to.
    pub is_enforcing: bool,
    /// Whether the site has no bundle yet, and the built-in catalogue stands in for it.
    pub lacks_bundle: bool,
    /// How many threads parse. The report is the same for any number.
    pub threads: NonZero<usize>,
    /// The command lines that the report's advice prints.
    pub commands: Commands,
}

/// Command lines as the user would type them, quoted for a shell.
#[derive(Clone, Debug, Default)]
pub struct Commands {
    /// Repeats this audit, without `--trusted-hops`, `--format` and the DNS options.
    pub audit: String,
    /// The DNS options, each with a leading space.
    pub dns: String,
    /// Creates or updates the audit's bundle.
    pub sync: String,
    /// The file that `--robots` names, without quotes.
    pub robots_file: Option<String>,
}

impl Settings {
    /// The defaults: logs in the known formats, no proxy in front of the server, and all cores.
    pub fn new(now: Timestamp) -> Self {
        Self {
            layout: Layout::Known,
            trusted_hops: 0,
            filter: Filter::default(),
            robots: None,
            now,
            lacks_bundle: false,
            is_enforcing: false,
            threads: thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
            commands: Commands::default(),
        }
    }

    pub(crate) fn has_robots(&self, bundle: &Bundle) -> bool {
        self.robots.is_some() || bundle.has_robots()
    }

    /// The robots.txt of a host, expiry aside.
    pub(crate) fn robots<'a>(&'a self, bundle: &'a Bundle, host: &[u8]) -> Option<Robots<'a>> {
        self.robots.as_deref().map(RobotsFile::robots).or_else(|| bundle.robots(host, Timestamp::EARLIEST))
    }
}
