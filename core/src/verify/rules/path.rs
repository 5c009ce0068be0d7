//! A request's path, in each of the ways that servers read one.

use alloc::{borrow::Cow, vec, vec::Vec};

use percent_encoding::percent_decode;

/// A step that some servers take and others do not.
type Step = for<'p> fn(&'p [u8]) -> Cow<'p, [u8]>;

const STEPS: [Step; 8] = [
    drop_query_and_fragment,
    decode_segments,
    |path| percent_decode(path).into(),
    turn_backslashes,
    drop_parameters,
    |path| without_authority(path).unwrap_or(path).into(),
    merge_slashes,
    resolve_dots,
];

/// The most readings of one path, and their bytes in all. It takes several tricks at once to have more, and the
/// work for a request is at most eight passes over that many bytes.
const MAX_READINGS: usize = 32;
const MAX_READ_BYTES: usize = 64 << 10;

/// What else a chain of servers can make of the path. `None` for a path so tangled that it could be any.
#[inline]
pub(crate) fn other_readings(sent: &[u8]) -> Option<Vec<Vec<u8>>> {
    if !(sent.starts_with(b"/") || sent == b"*") {
        return None;
    }
    let is_odd = |pair: &[u8]| matches!(pair, [_, b'%' | b'\\' | b';' | b'#'] | [b'/', b'/' | b'.']);
    if sent.windows(2).any(is_odd) { take_steps(sent) } else { Some(Vec::new()) }
}

/// Takes the steps in any order, and as often as they change the path.
#[inline(never)]
fn take_steps(sent: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut readings = vec![sent.to_vec()];
    let mut index = 0;
    while let Some(path) = readings.get(index).cloned() {
        if readings.len() > MAX_READINGS || readings.iter().map(Vec::len).sum::<usize>() > MAX_READ_BYTES {
            return None;
        }
        for read in STEPS.map(|step| step(&path)) {
            if !readings.iter().any(|known| *known == *read) {
                readings.push(read.into_owned());
            }
        }
        index += 1;
    }
    readings.swap_remove(0);
    Some(readings)
}

/// What follows `//host`. `new URL(path, base)` reads a path that starts so in this way.
fn without_authority(path: &[u8]) -> Option<&[u8]> {
    let rest = path.strip_prefix(b"//")?;
    let host = rest.iter().position(|&byte| byte != b'/').unwrap_or(rest.len());
    let end = rest.iter().skip(host).position(|&byte| byte == b'/');
    Some(end.and_then(|end| rest.get(host + end..)).unwrap_or(b"/"))
}

/// A proxy that passes on the decoded path turns `%3F` into the start of a query.
fn drop_query_and_fragment(path: &[u8]) -> Cow<'_, [u8]> {
    path.split(|byte| b"?#".contains(byte)).next().unwrap_or_default().into()
}

/// Decodes each segment that then holds no slash, as the URL standard does with dots and routers with letters.
fn decode_segments(path: &[u8]) -> Cow<'_, [u8]> {
    let decoded = segments(path).map(|segment| {
        let decoded = Cow::from(percent_decode(segment));
        if decoded.iter().any(|byte| b"/\\".contains(byte)) { segment.into() } else { decoded }
    });
    decoded.collect::<Vec<_>>().join(&b'/').into()
}

fn turn_backslashes(path: &[u8]) -> Cow<'_, [u8]> {
    path.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
}

/// Servlet containers ignore what follows a `;` in a segment.
fn drop_parameters(path: &[u8]) -> Cow<'_, [u8]> {
    let bare = segments(path).filter_map(|segment| segment.split(|&byte| byte == b';').next());
    bare.collect::<Vec<_>>().join(&b'/').into()
}

fn merge_slashes(path: &[u8]) -> Cow<'_, [u8]> {
    let mut merged = path.to_vec();
    merged.dedup_by(|next, last| (*last, *next) == (b'/', b'/'));
    merged.into()
}

/// RFC 3986, Section 5.2.4.
fn resolve_dots(path: &[u8]) -> Cow<'_, [u8]> {
    let mut kept = Vec::new();
    let mut ends_in_dots = false;
    for segment in segments(path) {
        ends_in_dots = matches!(segment, b"." | b"..");
        if !ends_in_dots {
            kept.push(segment);
        } else if segment == b".." && kept.len() > 1 {
            kept.pop();
        }
    }
    kept.extend(ends_in_dots.then_some(&b""[..]));
    kept.join(&b'/').into()
}

fn segments(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/')
}
