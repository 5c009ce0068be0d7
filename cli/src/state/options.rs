//! The options of the commands that hold copies.

use std::path::{Path, PathBuf};

use sailcheck_core::{Bundle, Succession, Timestamp};
use sailcheck_holder::carried_note;

use crate::exit::CheckFailed;
use crate::options::Format;
use crate::site::Site;
use crate::{files, output};

/// The state file where no other is named.
pub const DEFAULT_STATE: &str = "sailcheck.db";

#[derive(Clone, Debug, clap::Args)]
pub struct SiteOption {
    /// The configuration file
    #[arg(long, value_name = "FILE", default_value = files::DEFAULT_CONFIG)]
    pub config: PathBuf,
}

#[derive(Clone, Debug, clap::Args)]
pub struct StateOption {
    /// The state file, which stores the fetched lists and when to fetch them next
    #[arg(long, value_name = "FILE", default_value = DEFAULT_STATE)]
    pub state: PathBuf,
}

#[derive(Clone, Debug, clap::Args)]
pub struct OutOption {
    /// The bundle to write. If a source has no usable copy, its data in the existing bundle is kept until it expires
    #[arg(long, value_name = "FILE", default_value = files::DEFAULT_BUNDLE)]
    pub out: PathBuf,
}

impl OutOption {
    /// Refuses to overwrite an input with the bundle, or to send both the bundle and a JSON report to standard output.
    pub fn check(&self, site: &Site, state: &Path, format: Format) -> anyhow::Result<()> {
        anyhow::ensure!(
            format == Format::Text || !files::is_stdio(&self.out),
            "with --format json, --out needs a file"
        );
        let mut inputs = [site.path.clone(), state.into()].into_iter().chain(site.files().map(|(_, path)| path));
        let is_input = !files::is_stdio(&self.out) && inputs.any(|input| files::is_same(&input, &self.out));
        anyhow::ensure!(!is_input, "--out would replace {}, which is an input; name another file", self.out.display());
        Ok(())
    }

    /// Writes the new bundle, after carrying over from the existing bundle any sources that it lacks.
    pub fn publish(&self, site: &Site, offered: Vec<u8>, now: Timestamp) -> anyhow::Result<Succession> {
        let is_file = !files::is_stdio(&self.out) && self.out.is_file();
        let present = is_file.then(|| files::read_bundle(&self.out).ok()).flatten();
        let out = self.out.display();
        if site.is_empty() && present.as_ref().is_some_and(|present| present.services().next().is_some()) {
            let reason = format!(
                "{} names no crawler, so {out} was not changed; if that is intended, delete {out} first",
                site.name()
            );
            return Err(CheckFailed::Because(reason).into());
        }
        let next = Bundle::succession(present.as_ref(), offered, now)?;
        files::replace(&self.out, &next.bytes)?;
        if let Some(note) = carried_note(&next.carried) {
            output::warn(note);
        }
        Ok(next)
    }
}
