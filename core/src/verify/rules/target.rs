//! Where a request goes: its host, its path and its query, as they were sent.

use tinyvec::TinyVec;

use crate::verify::bundle::records::Tables;

#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// The host, the host of a target that is a whole URL, the path, and the query with its `?`.
    bytes: TinyVec<[u8; 128]>,
    /// Where the first three end.
    ends: [usize; 3],
}

impl Target {
    #[inline(never)]
    pub(crate) fn new(host: &[u8], target: &[u8]) -> Self {
        let (before, query) = target.split_at(target.iter().position(|&byte| byte == b'?').unwrap_or(target.len()));
        let (url_host, path) = if before.starts_with(b"/") { None } else { split_url(before) }.unwrap_or((b"", before));
        let mut bytes = TinyVec::new();
        for part in [host, url_host, path, query].iter().filter(|part| !part.is_empty()) {
            bytes.extend_from_slice(part);
        }
        let hosts_end = host.len() + url_host.len();
        Self { bytes, ends: [host.len(), hosts_end, hosts_end + path.len()] }
    }

    /// The `Host` header, and the host of a target that is a whole URL. Servers differ in which of them they route by.
    /// Each is empty if it is unknown.
    pub(crate) fn hosts(&self) -> [&[u8]; 2] {
        [&self.bytes[..self.ends[0]], &self.bytes[self.ends[0]..self.ends[1]]]
    }

    /// Empty if it is unknown.
    pub(crate) fn path(&self) -> &[u8] {
        &self.bytes[self.ends[1]..self.ends[2]]
    }

    /// Without its `?`.
    pub(super) fn query(&self) -> &[u8] {
        self.bytes.get(self.ends[2] + 1..).unwrap_or_default()
    }

    pub(crate) fn path_and_query(&self) -> &[u8] {
        &self.bytes[self.ends[1]..]
    }

    /// Whether the path is one of the policy's `exempt_paths`, byte for byte.
    #[inline(never)]
    pub(crate) fn is_exempt(&self, tables: &Tables<'_>) -> bool {
        let (paths, text) = (tables.policy.exempt_paths.of(tables.strings), tables.text.as_bytes());
        paths.binary_search_by_key(&self.path(), |path| path.of(text)).is_ok()
    }
}

/// A client may send a whole URL as its target (RFC 9112, Section 3.2.2). `None` if servers could disagree on its host.
#[inline(never)]
fn split_url(target: &[u8]) -> Option<(&[u8], &[u8])> {
    let (scheme, rest) = target.split_at_checked(target.iter().position(|byte| !byte.is_ascii_alphabetic())?)?;
    let rest = rest.strip_prefix(b"://").filter(|_| !scheme.is_empty())?;
    match rest.split_at(rest.iter().position(|byte| matches!(byte, b'/' | b'\\' | b'#')).unwrap_or(rest.len())) {
        (host @ [_, ..], []) => Some((host, b"/")),
        (host @ [_, ..], path @ [b'/', ..]) => Some((host, path)),
        _ => None,
    }
}
