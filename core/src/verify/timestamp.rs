//! Instants. The core has no clock: every caller passes one in.

use core::fmt;

use time::UtcDateTime;

/// The years 0000 to 9999 are all that RFC 3339 can write.
const FIRST_MILLIS: i64 = -62_167_219_200_000;
const LAST_MILLIS: i64 = 253_402_300_799_999;

/// An instant, in milliseconds since the Unix epoch. It is displayed in RFC 3339 form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Timestamp(i64);

impl Timestamp {
    /// Before every expiry. As `now`, it judges a request with expiry set aside.
    pub const EARLIEST: Self = Self(i64::MIN);

    /// The last that RFC 3339 can write. As an expiry, it never comes.
    pub const LATEST: Self = Self(LAST_MILLIS);

    /// The instant that many milliseconds after the epoch.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    /// Milliseconds since the epoch.
    pub const fn millis(self) -> i64 {
        self.0
    }

    /// The instant that many seconds later, or earlier if negative.
    #[must_use]
    pub const fn plus_seconds(self, seconds: i64) -> Self {
        Self(self.0.saturating_add(seconds.saturating_mul(1000)))
    }

    /// Whole seconds since `earlier`, rounded down. Negative if it is in fact later.
    pub const fn seconds_since(self, earlier: Self) -> i64 {
        self.0.saturating_sub(earlier.0).div_euclid(1000)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let millis = self.0.clamp(FIRST_MILLIS, LAST_MILLIS);
        let at = UtcDateTime::from_unix_timestamp(millis.div_euclid(1000)).map_err(|_| fmt::Error)?;
        let ((year, month, day), (hour, minute, second)) = (at.to_calendar_date(), at.as_hms());
        write!(f, "{year:04}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}", u8::from(month))?;
        match millis.rem_euclid(1000) {
            0 => f.write_str("Z"),
            fraction => write!(f, ".{fraction:03}Z"),
        }
    }
}

/// Text that is not an RFC 3339 time.
#[cfg(feature = "compile")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimestampError;

#[cfg(feature = "compile")]
impl fmt::Display for TimestampError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("write a date, a time and an offset, such as 2026-12-01T09:30:00Z")
    }
}

#[cfg(feature = "compile")]
impl core::error::Error for TimestampError {}

#[cfg(feature = "compile")]
impl core::str::FromStr for Timestamp {
    type Err = TimestampError;

    fn from_str(text: &str) -> Result<Self, TimestampError> {
        let format = &time::format_description::well_known::Rfc3339;
        let at = time::OffsetDateTime::parse(text, format).map_err(|_| TimestampError)?;
        Ok(Self(at.unix_timestamp() * 1000 + i64::from(at.millisecond())))
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::ToString;

    use super::*;

    #[test]
    fn is_written_in_rfc_3339_form() {
        assert_eq!(Timestamp(0).to_string(), "1970-01-01T00:00:00Z");
        assert_eq!(Timestamp(-1).to_string(), "1969-12-31T23:59:59.999Z");
        assert_eq!(Timestamp(1_709_164_800_050).to_string(), "2024-02-29T00:00:00.050Z");
        assert_eq!(Timestamp(i64::MIN).to_string(), "0000-01-01T00:00:00Z");
        assert_eq!(Timestamp(i64::MAX).to_string(), "9999-12-31T23:59:59.999Z");
    }

    #[test]
    fn is_read_back_as_written() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let time = Timestamp(random.i64(FIRST_MILLIS..=LAST_MILLIS));
            assert_eq!(time.to_string().parse(), Ok(time));
        }
    }
}
