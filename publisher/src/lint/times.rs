//! Advice on `modified` and on the expiry (Section 5).

use sailcheck_core::{CLOCK_TOLERANCE, Document, Located, MAX_LIFETIME, Report, Timestamp};

use crate::codes;
use crate::renew::floor;

const DAY: i64 = 86_400;

/// In seconds: the 1800 that a consumer must wait between refreshes, and 600 for a new copy to reach its servers.
const SHORTEST_REFRESHABLE: i64 = 2400;

pub(super) fn check(document: &Document, now: Timestamp, report: &mut Report<'_>) {
    if document.modified() > now.plus_seconds(CLOCK_TOLERANCE) {
        let message = "`modified` is in the future; write the time of the last change";
        report.add(codes::MODIFIED_IN_FUTURE, &document.modified.span, message);
    }
    match (&document.expires, &document.expires_after) {
        (Some(expires), None) => check_expires(expires, now, report),
        (None, Some(seconds)) => check_expires_after(seconds, report),
        // The reader has already warned that one key is redundant. Only check whether the document expires too soon.
        (Some(expires), Some(seconds)) => {
            if expires.value < now.plus_seconds(SHORTEST_REFRESHABLE) {
                check_expires(expires, now, report);
            } else if seconds.value < SHORTEST_REFRESHABLE {
                check_expires_after(seconds, report);
            }
        }
        (None, None) => {}
    }
}

fn check_expires(&Located { value: expires, ref span }: &Located<Timestamp>, now: Timestamp, report: &mut Report<'_>) {
    if expires <= now {
        let message = format_args!(
            "the document has expired, so it confirms and refutes nothing; set a later `expires`, such as {}",
            floor(now, DAY).plus_seconds(14 * DAY)
        );
        report.add(codes::EXPIRED, span, message);
    } else if expires < now.plus_seconds(SHORTEST_REFRESHABLE) {
        let message = format_args!(
            "the document expires in {} seconds, but sites may refresh it only every 1800; renew it earlier",
            expires.seconds_since(now)
        );
        report.add(codes::EXPIRY_TOO_SHORT, span, message);
    } else if expires > now.plus_seconds(MAX_LIFETIME + CLOCK_TOLERANCE) {
        let message = format_args!(
            "`expires` is over 30 days ahead, and no copy is in force for so long; write {} or earlier",
            floor(now, 1).plus_seconds(MAX_LIFETIME)
        );
        report.add(codes::EXPIRY_TOO_FAR, span, message);
    }
}

fn check_expires_after(seconds: &Located<i64>, report: &mut Report<'_>) {
    if seconds.value < SHORTEST_REFRESHABLE {
        let message = format_args!(
            "a copy is in force for {} seconds and may be refreshed only every 1800, so it will expire in between; write {SHORTEST_REFRESHABLE} or more",
            seconds.value
        );
        report.add(codes::EXPIRY_TOO_SHORT, &seconds.span, message);
    } else if !report.is_about(&seconds.span) {
        let message = "`expires_after` restarts at each cache and mirror; prefer `expires` if you can run `sailcheck \
             renew` regularly";
        report.add(codes::PREFER_EXPIRES, &seconds.span, message);
    }
}
