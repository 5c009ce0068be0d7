//! The configuration and the local files that it names. They are reloaded when they change.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{anyhow, bail, ensure};
use sailcheck_core::{Content, LIST_LIFETIME, SourceSpec, Timestamp};
use sailcheck_holder::{Doubt, StoredCopy};

use crate::options::Format;
use crate::site::Site;

/// The last valid version of each file.
pub struct Inputs {
    pub site: Site,
    /// By the URLs of their sources.
    files: BTreeMap<String, LocalFile>,
    /// Why a file on disk is not the version in use, if that is so.
    pub fault: Option<String>,
    /// The files' stamps when they were last read, and when they were last polled.
    read: Stamps,
    seen: Stamps,
}

struct LocalFile {
    taken: StoredCopy,
    /// Whether the file on disk is valid. If not, the bundle keeps its old data, and the expiry is not extended.
    is_valid: bool,
    /// Set while the version on disk is held back.
    held_back: Option<Doubt>,
}

/// Each file's time and size, if it is there.
type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

impl Inputs {
    pub fn load(path: &Path, now: Timestamp) -> anyhow::Result<Self> {
        // Take stamps before reading, so that the next poll notices a change made during the read.
        let mut read = stamps([path.into()]);
        let site = Site::load(path, Format::Text)?;
        read.extend(stamps(site.files().map(|(_, path)| path)));
        // At startup a wrong path is a fatal error, so that the operator fixes it.
        site.files().try_for_each(|(spec, path)| site.local_copy(spec, &path).map(drop))?;
        let mut inputs = Self { site, files: BTreeMap::new(), fault: None, read, seen: Stamps::new() };
        inputs.read_files(now);
        Ok(inputs)
    }

    /// The copies to compile.
    pub fn copies(&self) -> impl Iterator<Item = &StoredCopy> {
        self.files.values().filter(|file| file.is_valid).map(|file| &file.taken)
    }

    /// Reloads the files if they have changed, or if a list has been held back long enough. Returns whether it did.
    ///
    /// A change must be stable for two polls, because a half-written file may well be valid.
    pub fn reload(&mut self, now: Timestamp) -> bool {
        let is_settled = std::mem::replace(&mut self.seen, stamps(self.read.keys().cloned())) == self.seen;
        let mut doubts = self.files.values().filter(|file| file.is_valid).filter_map(|file| file.held_back.as_ref());
        if !is_settled || (self.seen == self.read && doubts.all(|doubt| now < doubt.until())) {
            return false;
        }
        self.read = self.seen.clone();
        self.fault = self.read_site().err().map(|error| format!("{error:#}"));
        self.read_files(now);
        true
    }

    fn read_site(&mut self) -> anyhow::Result<()> {
        let site = Site::load(&self.site.path, Format::Text)?;
        // Also watch the files of a refused configuration, because fixing one of them may make it valid.
        let named = stamps(site.files().chain(self.site.files()).map(|(_, path)| path));
        self.read.retain(|path, _| *path == site.path);
        self.read.extend(named);
        ensure!(
            !site.is_empty() || self.site.is_empty(),
            "{} names no crawler; if that is intended, restart `sailcheck serve`",
            site.name()
        );
        // If a source was replaced by an unusable file, the operator meant to move it, not to drop it. Refuse the
        // change.
        let has = |site: &Site, url: &str| site.config.sources().iter().any(|spec| spec.url == url);
        if self.site.config.sources().iter().any(|spec| !has(&site, &spec.url)) {
            let mut added = site.files().filter(|(spec, _)| !has(&self.site, &spec.url));
            added.try_for_each(|(spec, path)| read_valid(&site, spec, &path).map(drop))?;
        }
        self.site = site;
        Ok(())
    }

    fn read_files(&mut self, now: Timestamp) {
        let mut before = std::mem::take(&mut self.files);
        for (spec, path) in self.site.files() {
            let mut file = before.remove(&spec.url);
            let taken = read_valid(&self.site, spec, &path);
            file.iter_mut().for_each(|file| file.is_valid = taken.is_ok());
            let taken = taken.and_then(|(copy, content)| {
                if let Some(cause) = file.as_mut().and_then(|file| file.holds_back(spec, &copy, &content, now)) {
                    bail!("{} is held back for a day, or until a restart, because {cause}", path.display());
                }
                Ok(copy)
            });
            match taken {
                Ok(taken) => file = Some(LocalFile { taken, is_valid: true, held_back: None }),
                Err(error) => _ = self.fault.get_or_insert(format!("{error:#}")),
            }
            self.files.extend(file.map(|file| (spec.url.clone(), file)));
        }
    }
}

impl LocalFile {
    /// Returns the reason if the new version must be held back. The same rules apply as for a fetched list.
    fn holds_back(&mut self, spec: &SourceSpec, new: &StoredCopy, content: &Content, now: Timestamp) -> Option<String> {
        let is_in_force = self.taken.received.is_some_and(|received| now < received.plus_seconds(LIST_LIFETIME));
        if !(is_in_force || self.taken.doubted) || new.body == self.taken.body {
            return None;
        }
        let (doubt, cause) = Doubt::weigh(spec, &self.taken.body, content, self.held_back.as_ref(), now)?;
        (self.held_back, self.taken.doubted) = (Some(doubt), true);
        Some(cause)
    }
}

fn read_valid(site: &Site, spec: &SourceSpec, path: &Path) -> anyhow::Result<(StoredCopy, Content)> {
    let copy = site.local_copy(spec, path)?;
    let read = spec.read(&copy.body);
    let error = read.errors().next().map(ToString::to_string).unwrap_or_default();
    Ok((copy, read.value.ok_or_else(|| anyhow!("{} is not valid: {error}", path.display()))?))
}

fn stamps(paths: impl IntoIterator<Item = PathBuf>) -> Stamps {
    let stamp = |path: &Path| fs::metadata(path).and_then(|file| Ok((file.modified()?, file.len()))).ok();
    paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_was_held_back_is_taken_after_a_day_although_no_file_changes() {
        let (folder, start) = (tempfile::tempdir().unwrap(), Timestamp::from_millis(1_800_000_000_000));
        let [config, list] = ["sailcheck.toml", "list.txt"].map(|name| folder.path().join(name));
        let entry = format!("origin = 'example.com'\nservices = ['Bot']\nfiles = ['list.txt']\nreceived = {start}");
        fs::write(&config, format!("[[lists]]\n{entry}")).unwrap();
        fs::write(&list, "11.0.0.0/24").unwrap();
        let mut inputs = Inputs::load(&config, start).unwrap();
        fs::write(&list, "12.0.0.1").unwrap();
        for (seconds, body) in [(0, "11.0.0.0/24"), (0, "11.0.0.0/24"), (86_399, "11.0.0.0/24"), (86_400, "12.0.0.1")] {
            inputs.reload(start.plus_seconds(seconds));
            assert_eq!(inputs.copies().next().unwrap().body, body.as_bytes());
        }
        assert_eq!(inputs.fault, None);
    }
}
