//! Formats numbers, times and untrusted text for reports.

use sailcheck_core::Timestamp;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// `1,234,567`
pub fn number(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// `1 line` or `1,200 lines`
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// `1.2 MB`, or a dash where the log has no sizes.
pub fn size(bytes: Option<u64>) -> String {
    const UNITS: [&str; 6] = ["kB", "MB", "GB", "TB", "PB", "EB"];
    let Some(bytes) = bytes else { return "–".into() };
    let scaled = (1..).zip(UNITS).map(|(power, unit)| (bytes as f64 / 1000_f64.powi(power), unit));
    match scaled.take_while(|&(value, _)| value >= 0.9995).last() {
        Some((value, unit)) if value < 99.95 => format!("{value:.1} {unit}"),
        Some((value, unit)) => format!("{value:.0} {unit}"),
        None => format!("{bytes} B"),
    }
}

/// A share that never rounds to all or to nothing.
pub fn percent(part: u64, whole: u64) -> String {
    match part as f64 * 100.0 / whole.max(1) as f64 {
        share if part > 0 && share < 0.1 => "<0.1%".into(),
        share if part < whole && share > 99.9 => ">99.9%".into(),
        share if part == 0 || part == whole => format!("{share:.0}%"),
        share => format!("{share:.1}%"),
    }
}

/// A length of time, rounded down to its largest handy unit.
pub fn duration(seconds: i64) -> String {
    let (unit, noun) = match seconds {
        ..HOUR => (MINUTE, "minute"),
        _ if seconds < DAY => (HOUR, "hour"),
        _ if seconds < 90 * DAY => (DAY, "day"),
        _ if seconds < 731 * DAY => (30 * DAY + 10 * HOUR, "month"),
        _ => (365 * DAY + 6 * HOUR, "year"),
    };
    counted((seconds / unit).unsigned_abs(), noun)
}

pub fn timestamp(seconds: i64) -> Timestamp {
    Timestamp::from_millis(0).plus_seconds(seconds)
}

/// `2026-12-01`
pub fn date(time: Timestamp) -> String {
    time.to_string().chars().take(10).collect()
}

/// `2026-12-01 09:30`
pub fn minute(time: Timestamp) -> String {
    time.to_string().replace('T', " ").chars().take(16).collect()
}

/// The first few of some names, and how many more there are.
pub fn some_of<T: AsRef<str>>(names: &[T]) -> String {
    const SHOWN: usize = 3;
    let shown = names.iter().take(SHOWN).map(T::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", number((names.len() - SHOWN) as u64)) } else { shown }
}

/// At most that many characters, with a mark where the text is cut.
pub fn shortened(text: &str, length: usize) -> String {
    match text.chars().nth(length) {
        Some(_) => text.chars().take(length - 1).chain(['…']).collect(),
        None => text.into(),
    }
}
