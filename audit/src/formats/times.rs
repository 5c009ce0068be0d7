//! The ways in which logs write a time. Each gives seconds since the Unix epoch.

use std::cell::RefCell;

use time::format_description::well_known::{Iso8601, Rfc3339};
use time::macros::format_description;
use time::{Date, Month, OffsetDateTime, PrimitiveDateTime};
use wide::u8x16;

use crate::words::{DAY, HOUR, MINUTE};

const JULIAN_DAY_OF_EPOCH: i32 = 2_440_588;

/// The first second of the year 10000, which RFC 3339 cannot write.
const END_OF_TIME: i64 = 253_402_300_800;

/// Any form that says its time zone, or a Unix time.
#[inline]
pub fn any(text: &[u8]) -> Option<i64> {
    same_minute(text).or_else(|| common_log(text)).map_or_else(|| other(text), within_range)
}

thread_local! {
    /// The last time that [`common_log`] has read, and the start of its minute.
    static LAST_MINUTE: RefCell<Option<([u8; 26], i64)>> = const { RefCell::new(None) };
}

/// A fast path for [`common_log`]. Most lines have the same minute as the line before.
#[inline(always)]
fn same_minute(text: &[u8]) -> Option<i64> {
    let text: &[u8; 26] = text.try_into().ok()?;
    let (tens @ b'0'..=b'5', ones @ b'0'..=b'9') = (text[18], text[19]) else { return None };
    LAST_MINUTE.with_borrow(|last| {
        let (_, start) = last.as_ref().filter(|(last, _)| text[..18] == last[..18] && text[20..] == last[20..])?;
        Some(start + i64::from((tens - b'0') * 10 + ones - b'0'))
    })
}

/// `17/May/2015:10:05:03`, taken as UTC.
pub fn without_zone(text: &[u8]) -> Option<i64> {
    within_range(common_log(&[text, b" +0000"].concat())?)
}

fn other(text: &[u8]) -> Option<i64> {
    let text = str::from_utf8(text).ok()?;
    if !starts_with_date(text.as_bytes()) {
        return unix(text.parse().ok()?);
    }
    let time = OffsetDateTime::parse(text, &Rfc3339).or_else(|_| OffsetDateTime::parse(text, &Iso8601::DEFAULT));
    within_range(time.ok()?.unix_timestamp())
}

/// Seconds, milliseconds, microseconds or nanoseconds. From 1974 to 5138, the size tells which.
pub fn unix(number: f64) -> Option<i64> {
    let seconds = [1.0, 1e3, 1e6, 1e9].into_iter().map(|unit| number / unit).find(|&seconds| seconds < 1e11)?;
    within_range(seconds as i64)
}

/// The `date` and `time` of a W3C log, which are in UTC.
pub fn date_and_time(date: &[u8], time: &[u8]) -> Option<i64> {
    let date = Date::parse(str::from_utf8(date).ok()?, format_description!("[year]-[month]-[day]")).ok()?;
    let clock = format_description!("[hour]:[minute]:[second][optional [.[subsecond]]]");
    let time = time::Time::parse(str::from_utf8(time).ok()?, clock).ok()?;
    within_range(PrimitiveDateTime::new(date, time).as_utc().unix_timestamp())
}

/// Whether the text starts as `2026-12-01` does.
pub fn starts_with_date(text: &[u8]) -> bool {
    matches!(text, [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-', _, _, b'-', ..])
}

/// `17/May/2015:10:05:03 +0000`. It reads fixed positions, for speed.
fn common_log(text: &[u8]) -> Option<i64> {
    let text: &[u8; 26] = text.try_into().ok()?;
    let [
        day1,
        day2,
        b'/',
        _,
        _,
        _,
        b'/',
        y1,
        y2,
        y3,
        y4,
        b':',
        h1,
        h2,
        b':',
        m1,
        m2,
        b':',
        s1,
        s2,
        b' ',
        sign,
        z1,
        z2,
        z3,
        z4,
    ] = *text
    else {
        return None;
    };
    let digits = [day1, day2, y1, y2, y3, y4, h1, h2, m1, m2, s1, s2, z1, z2, z3, z4];
    let digits = u8x16::from_array(digits) - u8x16::splat(b'0');
    if digits.min(u8x16::splat(9)) != digits {
        return None;
    }
    let digits = digits.to_array();
    let pair = |index: usize| digits[2 * index] * 10 + digits[2 * index + 1];
    let month = match &[text[3] | 0x20, text[4] | 0x20, text[5] | 0x20] {
        b"jan" => Month::January,
        b"feb" => Month::February,
        b"mar" => Month::March,
        b"apr" => Month::April,
        b"may" => Month::May,
        b"jun" => Month::June,
        b"jul" => Month::July,
        b"aug" => Month::August,
        b"sep" => Month::September,
        b"oct" => Month::October,
        b"nov" => Month::November,
        b"dec" => Month::December,
        _ => return None,
    };
    let date = Date::from_calendar_date(i32::from(pair(1)) * 100 + i32::from(pair(2)), month, pair(0)).ok()?;
    if pair(3) > 23 || pair(4) > 59 || pair(5) > 60 {
        return None;
    }
    let clock = |hours: usize| i64::from(pair(hours)) * HOUR + i64::from(pair(hours + 1)) * MINUTE;
    let local = i64::from(date.to_julian_day() - JULIAN_DAY_OF_EPOCH) * DAY + clock(3) + i64::from(pair(5));
    let offset = clock(6);
    let time = match sign {
        b'+' => local - offset,
        b'-' => local + offset,
        _ => return None,
    };
    LAST_MINUTE.set(Some((*text, time - i64::from(pair(5)))));
    Some(time)
}

/// Zero is what a server writes for no time.
fn within_range(seconds: i64) -> Option<i64> {
    (1..END_OF_TIME).contains(&seconds).then_some(seconds)
}
