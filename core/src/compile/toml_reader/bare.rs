//! Advice on how to write the values that take no quotes. A wrong value gets the same advice, quoted or not.

pub(super) const FLAG: &str = "`true` or `false`, without quotes";
pub(super) const INTEGER: &str = "a whole number of at most 64 bits, without quotes";
pub(super) const TIME: &str = "a time such as `2026-12-01T09:30:00Z`, without quotes, where `Z` stands for UTC";

/// What to write for a key whose value takes no quotes. `None` for any other key.
pub(super) fn kind_of(key: &str) -> Option<&'static str> {
    match key {
        "modified" | "expires" | "received" => Some(TIME),
        "expires_after" => Some("a whole number of seconds, without quotes, such as `86400` for a day"),
        "exhaustive" | "exclusive" | "example" | "enabled" => Some(FLAG),
        _ => None,
    }
}
