//! A site's `sailcheck.toml` with the local copies that it names, and compiling them.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use sailcheck_core::{
    Checked, Config, Diagnostic, MAX_CONFIG_SIZE, MAX_LIST_SIZE, Printable, Receipt, Severity, SourceSpec, Timestamp,
};
use sailcheck_holder::StoredCopy;

use crate::exit::CheckFailed;
use crate::options::{Format, timestamp};
use crate::output::{self, BAD, DOUBTFUL};
use crate::{diagnostics, files};

/// A valid configuration.
pub struct Site {
    pub config: Config,
    pub path: PathBuf,
    text: Vec<u8>,
    warnings: Vec<Diagnostic>,
}

impl Site {
    /// Reads the configuration. The faults of an invalid one are reported in that format.
    pub fn load(path: &Path, format: Format) -> anyhow::Result<Self> {
        files::require(path, "sailcheck init")?;
        let text = files::read(path, MAX_CONFIG_SIZE)?;
        let checked = Config::parse(&text);
        if let Some(config) = checked.value {
            return Ok(Self { config, path: path.into(), text, warnings: checked.diagnostics });
        }
        match format {
            Format::Text => {
                diagnostics::write(&mut anstream::stderr(), &files::name(path), &text, &checked.diagnostics)?
            }
            Format::Json => output::print_json(&checked)?,
        }
        Err(CheckFailed::Because(format!("{} is not a valid configuration", files::name(path))).into())
    }

    /// The sources that are local files, each with its path.
    pub fn files(&self) -> impl Iterator<Item = (&SourceSpec, PathBuf)> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        self.config.sources().iter().filter_map(|spec| Some((spec, folder.join(&spec.local.as_ref()?.path))))
    }

    /// Reads all of those files, as they are now.
    pub fn local_copies(&self) -> anyhow::Result<Vec<StoredCopy>> {
        self.files().map(|(spec, path)| self.local_copy(spec, &path)).collect()
    }

    /// Reads one of them.
    pub fn local_copy(&self, spec: &SourceSpec, path: &Path) -> anyhow::Result<StoredCopy> {
        // Read the time before the content. If the file is replaced in between, the copy then looks older, never newer.
        let received = match spec.local.as_ref().map(|local| local.received) {
            Some(Receipt::At(time)) => Some(time),
            _ => fs::metadata(path).and_then(|file| file.modified()).ok().map(timestamp),
        };
        let named_by = || format!("{} names a file that is not readable", self.name());
        Ok(StoredCopy::new(&spec.url, files::read(path, MAX_LIST_SIZE).with_context(named_by)?, received))
    }

    /// The name of the configuration in messages.
    pub fn name(&self) -> String {
        files::name(&self.path)
    }

    /// Whether the configuration names no crawler. A file that was emptied by mistake is valid, so callers check for
    /// this.
    pub fn is_empty(&self) -> bool {
        self.config.names().next().is_none()
    }

    /// Compiles the bundle.
    pub fn compile(&self, copies: &[StoredCopy], now: Timestamp) -> Checked<Vec<u8>> {
        let mut compiled = StoredCopy::compile(&self.config, copies, now);
        compiled.diagnostics.splice(..0, self.warnings.iter().cloned());
        compiled
    }

    /// Writes the diagnostics of a compilation. The site's own files are shown with source lines. A fetched source gets
    /// a single line.
    ///
    /// Sources that are not fetched yet are skipped, because the caller reports their number.
    pub fn write_diagnostics(
        &self,
        out: &mut impl Write,
        copies: &[StoredCopy],
        found: &[Diagnostic],
    ) -> io::Result<()> {
        let about = |url: Option<&str>| found.iter().filter(|found| found.source.as_deref() == url).collect::<Vec<_>>();
        let (expired, mut own): (Vec<_>, Vec<_>) =
            about(None).into_iter().partition(|found| found.code == "copy-expired");
        own.retain(|found| found.code != "not-fetched");
        diagnostics::write(out, &self.name(), &self.text, own.into_iter().chain(expired.first().copied()))?;
        if expired.len() > 1 {
            writeln!(out, "{DOUBTFUL}warning{DOUBTFUL:#}: {} copies have expired in all\n", expired.len())?;
        }
        let paths: BTreeMap<_, _> = self.files().map(|(spec, path)| (&spec.url, path)).collect();
        for StoredCopy { url, body, .. } in copies {
            let found = about(Some(url));
            if let Some(path) = paths.get(url) {
                diagnostics::write(out, &files::name(path), body, found)?;
            } else if let Some(first) = found.iter().min_by_key(|found| found.severity != Severity::Error) {
                let (style, level) =
                    if first.severity == Severity::Error { (BAD, "error") } else { (DOUBTFUL, "warning") };
                let more = if found.len() > 1 { format!(" (and {} more)", found.len() - 1) } else { String::new() };
                writeln!(out, "{style}{level}{style:#}: {}{more}", Printable(format_args!("{url}, {first}")))?;
            }
        }
        Ok(())
    }
}
