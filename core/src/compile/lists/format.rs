//! The formats that a list can have.

use core::fmt;
use core::str::FromStr;

use serde::{Deserialize, Serialize};

/// How a list is written. An operator sticks to one format, so a copy in another format is suspicious.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ListFormat {
    /// The JSON that Google began: an array `prefixes` of objects.
    Jafar,
    /// JSON of any other shape.
    Json,
    /// JSON that a page shows.
    Html,
    /// Rows: plain lines, geofeeds and CSV.
    #[default]
    Text,
}

impl ListFormat {
    /// As the configuration writes it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Jafar => "jafar",
            Self::Json => "json",
            Self::Html => "html",
            Self::Text => "text",
        }
    }
}

impl FromStr for ListFormat {
    /// What to write instead.
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        [Self::Jafar, Self::Json, Self::Html, Self::Text]
            .into_iter()
            .find(|format| format.as_str().eq_ignore_ascii_case(text))
            .ok_or("write `jafar`, `json`, `html`, or `text` for plain lines, geofeeds and CSV")
    }
}

impl fmt::Display for ListFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
