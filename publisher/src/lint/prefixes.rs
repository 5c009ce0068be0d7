//! Advice on each prefix as it is written (Section 4.4.1).

use alloc::collections::BTreeSet;
use alloc::string::ToString;
use core::net::IpAddr;
use core::ops::Range;

use sailcheck_core::{Document, Located, Prefix, Report};

use crate::codes;

pub(super) fn check(document: &Document, report: &mut Report<'_>) {
    for set in &document.sets {
        let mut seen = BTreeSet::new();
        for prefix in &set.prefixes {
            let is_repeated = !seen.insert(prefix.value);
            check_prefix(prefix, is_repeated, report);
        }
    }
}

/// Gives one warning at most, since the first fault often causes the next.
fn check_prefix(&Located { value: prefix, ref span }: &Located<Prefix>, is_repeated: bool, report: &mut Report<'_>) {
    let (first, length) = (prefix.first(), prefix.length());
    // No registry has given one party more than this.
    let widest = if first.is_ipv4() { 8 } else { 16 };
    match report.input().get(span.clone()).and_then(written_address) {
        Some((_, address)) if address != first => report_host_bits(prefix, address, span, report),
        _ if is_repeated => {
            report.add(codes::DUPLICATE_PREFIX, span, format_args!("{prefix} is in this list already; remove it"));
        }
        _ if length < widest => {
            let message = format_args!("{prefix} is more than any one party controls; check its length");
            report.add(codes::WIDE_PREFIX, span, message);
        }
        // The reader takes an IPv4 address in one spelling only.
        Some((text, address)) if address.is_ipv6() && text != address.to_string() => {
            let message = format_args!("this is not the form of RFC 5952; write the address as `{address}`");
            report.add(codes::NOT_CANONICAL, span, message);
        }
        _ => {}
    }
}

pub(crate) fn report_host_bits(prefix: Prefix, written: IpAddr, span: &Range<usize>, report: &mut Report<'_>) {
    let message = format_args!(
        "host bits are set, so this counts as all of {prefix}; write that, or `{written}` for the single address"
    );
    report.add(codes::HOST_BITS_SET, span, message);
}

/// The address in the TOML string of a prefix. One that is spelt with escapes gets no advice.
fn written_address(string: &[u8]) -> Option<(&str, IpAddr)> {
    let text = core::str::from_utf8(string).ok()?.trim_matches(['"', '\'']).trim_start().split('/').next()?;
    Some((text, text.parse().ok()?))
}
