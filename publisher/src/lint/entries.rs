//! Advice on prefix sets and services as wholes.

use sailcheck_core::{Document, Owner, Report};

use crate::codes;

/// Tokens of the `User-Agent` strings of common browsers, in lower case.
const BROWSER_TOKENS: &[&str] = &[
    "android",
    "applewebkit",
    "build",
    "chrome",
    "chromium",
    "compatible",
    "cpu",
    "crios",
    "cros",
    "edg",
    "edga",
    "edge",
    "edgios",
    "firefox",
    "fxios",
    "gecko",
    "intel",
    "ipad",
    "iphone",
    "k",
    "khtml",
    "like",
    "linux",
    "mac",
    "macintosh",
    "mobile",
    "mozilla",
    "msie",
    "nt",
    "opera",
    "opr",
    "os",
    "rv",
    "safari",
    "samsungbrowser",
    "tablet",
    "trident",
    "u",
    "ubuntu",
    "ucbrowser",
    "version",
    "vivaldi",
    "win64",
    "windows",
    "wow64",
    "wv",
    "x",
    "x11",
    "x64",
    "x86_64",
    "yabrowser",
];

const PREFIX_KEYS: &[&str] = &["ipv4_prefixes", "ipv6_prefixes"];

pub(super) fn check_names(document: &Document, report: &mut Report<'_>) {
    for name in document.services.iter().map(|service| &service.name) {
        if BROWSER_TOKENS.iter().any(|token| token.eq_ignore_ascii_case(&name.value)) {
            let message = format_args!(
                "browsers send `{}`, so people's requests would claim this service; use your client's own product token",
                name.value
            );
            report.add(codes::BROWSER_NAME, &name.span, message);
        }
    }
}

pub(super) fn check_sets(document: &Document, report: &mut Report<'_>) {
    let typo_hides_references = document.has_slip(Owner::Root, &["services"])
        || (0..document.services.len()).any(|index| document.has_slip(Owner::Service(index), &["prefix_sets"]));
    for (index, (set, referenced)) in document.sets.iter().zip(document.referenced_sets()).enumerate() {
        let Some(name) = &set.name else { continue };
        let has_slip = |keys| document.has_slip(Owner::Set(index), keys);
        if !referenced && !set.exclusive {
            if !typo_hides_references && !has_slip(&["exclusive"]) && !document.services.is_empty() {
                let message = format_args!(
                    "no service uses the set `{}`, so it is ignored; add it to a service's `prefix_sets`, or set `exclusive = true` if nothing of yours sends from it",
                    name.value
                );
                report.add(codes::UNUSED_SET, &name.span, message);
            }
        } else if set.prefixes.is_empty() && !has_slip(PREFIX_KEYS) {
            let message = format_args!("the set `{}` has no prefixes; list them or remove the set", name.value);
            report.add(codes::EMPTY_SET, &name.span, message);
        }
    }
}

pub(super) fn check_services(document: &Document, report: &mut Report<'_>) {
    if document.services.is_empty() && !document.has_slip(Owner::Root, &["services"]) {
        let message = "there are no services, so no request is confirmed or refuted; add a `[[services]]` table";
        report.add(codes::NO_SERVICES, &(0..0), message);
    }
    for (index, service) in document.services.iter().enumerate() {
        let has_slip = |keys| document.has_slip(Owner::Service(index), keys);
        if service.exhaustive || has_slip(&["exhaustive", "exclusive"]) {
            continue;
        }
        let name = &service.name.value;
        if service.sets.is_empty() && !has_slip(PREFIX_KEYS) && !has_slip(&["prefix_sets"]) {
            let message = format_args!(
                "`{name}` has no prefixes, so it is never confirmed; list them, or set `exhaustive = true` if \
                 you never send this name"
            );
            report.add(codes::NOT_EXHAUSTIVE, &service.name.span, message);
        } else {
            let message = format_args!(
                "impostors of `{name}` are not refuted from unlisted addresses; set `exhaustive = true` if it sends from nowhere else"
            );
            report.add(codes::NOT_EXHAUSTIVE, &service.name.span, message);
        }
    }
}
