//! The paths that crawlers took, and the top-level folders that hold them.

use std::collections::BTreeMap;

use memchr::memchr;
use serde::Serialize;

use crate::tally::Tally;

/// The distinct paths of all crawlers together that are counted exactly, and likewise their folders.
const MAX_PATHS: usize = 40_000;
const MAX_FOLDERS: usize = 10_000;

const MAX_PATH_LENGTH: usize = 200;
const PATHS_REPORTED: usize = 10;

#[derive(Serialize)]
pub struct PathCount {
    pub path: String,
    pub requests: u64,
}

impl PathCount {
    pub fn new(path: &[u8], requests: u64) -> Self {
        Self { path: String::from_utf8_lossy(path).into_owned(), requests }
    }
}

/// The query would make each path unique, and may hold a secret.
pub fn without_query(target: &[u8]) -> &[u8] {
    &target[..memchr(b'?', target).unwrap_or(target.len()).min(MAX_PATH_LENGTH)]
}

#[derive(Clone, Copy)]
pub enum Fetcher {
    /// By its index. Refuted requests are not its own.
    Service(usize),
    Impostors,
}

impl Fetcher {
    /// What stands before the path in a key.
    fn mark(self) -> [u8; 4] {
        match self {
            Self::Service(index) => (index as u32).to_be_bytes(),
            Self::Impostors => [0xff; 4],
        }
    }
}

pub struct Paths {
    paths: Tally<Vec<u8>>,
    folders: Tally<Vec<u8>>,
    key: Vec<u8>,
}

/// The most frequent of each fetcher.
pub struct Ranking(BTreeMap<[u8; 4], Vec<PathCount>>);

impl Paths {
    pub fn new() -> Self {
        Self { paths: Tally::new(MAX_PATHS), folders: Tally::new(MAX_FOLDERS), key: Vec::new() }
    }

    pub fn add(&mut self, fetcher: Fetcher, target: &[u8]) {
        let path = without_query(target);
        let Some(after_root) = path.get(1..) else { return };
        self.key.clear();
        self.key.extend_from_slice(&fetcher.mark());
        self.key.extend_from_slice(path);
        self.paths.add(&self.key[..], 1, |()| {});
        if let Some(slash) = memchr(b'/', after_root) {
            self.key.truncate(self.key.len() - after_root.len() + slash + 1);
            self.key.push(b'*');
            self.folders.add(&self.key[..], 1, |()| {});
        }
    }

    pub fn is_exact(&self) -> bool {
        self.paths.is_exact() && self.folders.is_exact()
    }

    /// Those of the folders, and of the paths.
    pub fn into_rankings(self) -> [Ranking; 2] {
        [self.folders, self.paths].map(|tally| {
            let mut ranking = BTreeMap::<_, Vec<_>>::new();
            for (key, requests, ()) in tally.into_ranking() {
                let Some((mark, path)) = key.split_first_chunk() else { continue };
                let list = ranking.entry(*mark).or_default();
                if list.len() < PATHS_REPORTED {
                    list.push(PathCount::new(path, requests));
                }
            }
            Ranking(ranking)
        })
    }
}

impl Ranking {
    pub fn take(&mut self, fetcher: Fetcher) -> Vec<PathCount> {
        self.0.remove(&fetcher.mark()).unwrap_or_default()
    }
}
