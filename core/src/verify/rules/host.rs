//! A request's host.

/// The host without its port and final dot. `None` for any other spelling than a plain name or an IPv6 address:
/// servers disagree about `a@b`, `a:1:2`, `a, b` or `a%2Eb`, so such a host could be any.
pub(crate) fn name(sent: &[u8]) -> Option<&[u8]> {
    let is_ipv6 = sent.starts_with(b"[");
    let end = match is_ipv6 {
        true => sent.iter().position(|&byte| byte == b']')? + 1,
        false => sent.iter().position(|&byte| byte == b':').unwrap_or(sent.len()),
    };
    let (host, port) = sent.split_at(end);
    let host = host.strip_suffix(b".").unwrap_or(host);
    let is_label = |label: &[u8]| {
        !label.is_empty() && label.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    let is_host = match host {
        [b'[', address @ .., b']'] => {
            address.iter().all(|byte| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.'))
        }
        _ => host.split(|&byte| byte == b'.').all(is_label),
    };
    let is_port =
        port.split_first().is_none_or(|(&colon, digits)| colon == b':' && digits.iter().all(u8::is_ascii_digit));
    (is_host && is_port).then_some(host)
}
