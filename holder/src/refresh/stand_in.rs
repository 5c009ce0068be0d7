//! Saves writes for key directories and robots.txt, which are fetched often but seldom change.

use alloc::vec::Vec;

use sailcheck_core::{Content, SourceKind, SourceSpec, Timestamp};

use super::Validity;

/// How long a stored copy is kept instead of equivalent later ones, in seconds. The copy lasts 24 hours, so at least 18
/// are always left.
const MAX_STAND_IN_AGE: i64 = 6 * 3600;

/// Whether the stored copy is recent, and gives the same verdicts as the new body from now until it expires.
///
/// Some signers move a key's `exp` with each fetch, so the bytes differ though the keys do not.
pub(super) fn stands_in(spec: &SourceSpec, held: Validity, stored: &[u8], body: &[u8], now: Timestamp) -> bool {
    let effect = |body| {
        let Content::Keys(directory) = spec.read(body).value? else { return None };
        let keys = directory.keys().iter().map(|key| {
            let start = key.not_before.map_or(now, |start| start.max(now));
            (key.public, key.kid.clone(), start, key.expires.map_or(held.expires, |end| end.min(held.expires)))
        });
        let mut keys: Vec<_> = keys.collect();
        keys.sort_unstable();
        Some(keys)
    };
    now.seconds_since(held.received) < MAX_STAND_IN_AGE
        && match spec.kind {
            SourceKind::Keys => effect(stored).is_some_and(|stored| Some(stored) == effect(body)),
            SourceKind::Robots => stored == body,
            SourceKind::Document | SourceKind::List => false,
        }
}
