//! `--config` for the commands that fetch but need no configuration.

use std::path::PathBuf;

use sailcheck_core::{Config, FetchSettings};

use super::Fetcher;
use crate::options::Format;
use crate::site::Site;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ConfigOption {
    /// Take the proxy and the extra ports for fetching from [fetch] in this sailcheck.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ConfigOption {
    /// Reads the configuration, if one was named. The faults of an invalid one are reported in that format.
    pub fn load(&self, format: Format) -> anyhow::Result<Option<Config>> {
        self.config.as_deref().map(|path| Ok(Site::load(path, format)?.config)).transpose()
    }

    pub fn fetcher(&self, format: Format) -> anyhow::Result<Fetcher> {
        Ok(Fetcher::for_config(self.load(format)?.as_ref()))
    }
}

impl Fetcher {
    /// A fetcher with the configuration's `[fetch]` table, or with the defaults.
    pub fn for_config(config: Option<&Config>) -> Self {
        Self::new(config.map_or(&FetchSettings::default(), Config::fetch))
    }
}
