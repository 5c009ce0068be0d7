//! The options that several commands share.

use std::time::{SystemTime, UNIX_EPOCH};

use sailcheck_core::{Space, Timestamp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct FormatOption {
    /// The output format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Clock {
    /// Use this time instead of the clock (RFC 3339, such as 2026-12-01T00:00:00Z)
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
}

impl Clock {
    pub fn now(self) -> Timestamp {
        self.now.unwrap_or_else(|| timestamp(SystemTime::now()))
    }
}

pub fn timestamp(time: SystemTime) -> Timestamp {
    let since_epoch = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    Timestamp::from_millis(since_epoch.as_millis().try_into().unwrap_or(i64::MAX))
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct ExampleOption {
    /// Allow documentation addresses, such as 192.0.2.0/24, for demos and tests
    #[arg(long)]
    example: bool,
}

impl ExampleOption {
    pub fn space(self) -> Space {
        if self.example { Space::Example } else { Space::Public }
    }
}
