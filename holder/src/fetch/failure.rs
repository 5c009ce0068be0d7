//! Why a fetch gave nothing that can be used.

use alloc::string::{String, ToString};
use core::fmt::{self, Write};

use sailcheck_core::Checked;
use serde::{Deserialize, Serialize};

use super::RetryAfter;

/// Keeps a message short, however long the URL that a stranger chose.
const MAX_SHOWN_CHARACTERS: usize = 200;

/// The most characters of a cause, which may quote a stranger's certificate or header.
const MAX_CAUSE_CHARACTERS: usize = 600;

/// A failed fetch. As JSON it is `{"kind", "message"}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// What kind of failure it is.
    pub kind: FailureKind,
    /// Names the URL that failed, and the cause.
    pub message: String,
    /// The final status, if it was not 200.
    #[serde(skip)]
    pub status: Option<u16>,
    /// The `Retry-After` that came with that status.
    #[serde(skip)]
    pub retry_after: Option<RetryAfter>,
}

impl Failure {
    /// A failure with this message. [`Route::failure`](super::Route::failure) names the hop too.
    pub fn new(kind: FailureKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), status: None, retry_after: None }
    }

    /// The failure of a body from `url` that was checked and gave no value. It names the first error.
    pub fn invalid<T>(url: &str, checked: &Checked<T>) -> Self {
        let cause = fmt::from_fn(|f| match checked.errors().next() {
            Some(error) if error.span == (0..0) => write!(f, ": {}", error.message),
            Some(error) => write!(f, " at line {}, column {}: {}", error.line, error.column, error.message),
            None => Ok(()),
        });
        Self::new(FailureKind::Content, format_args!("{}: the body is not valid{cause}", ShownUrl(url)))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}]", self.message, self.kind)
    }
}

impl core::error::Error for Failure {}

/// The kinds of failure, which are counted apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    /// We refused: the scheme, port, spelling or address, or too many redirects.
    Policy,
    /// The name lookup, the connection, TLS, a time limit, or a body cut short.
    Network,
    /// A final status other than 200.
    Http,
    /// Too large, an invalid document or list, or a page that is not HTML.
    Content,
}

impl FailureKind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Policy, Self::Network, Self::Http, Self::Content];

    /// Its name in JSON, metrics and stored state.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Policy => "policy",
            Self::Network => "network",
            Self::Http => "http",
            Self::Content => "content",
        }
    }

    /// The kind with that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.as_str() == name)
    }
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A URL for a message: cut short, with invisible characters escaped, and without a password that logs would keep.
#[derive(Clone, Copy, Debug)]
pub struct ShownUrl<'a>(pub &'a str);

impl fmt::Display for ShownUrl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, rest) = self.0.split_at(self.0.find("//").map_or(0, |slashes| slashes + 2));
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let (user, rest) = authority.rfind('@').map_or(("", rest), |at| ("…", &rest[at..]));
        write_cut(f, [scheme, user, rest].into_iter().flat_map(str::chars), MAX_SHOWN_CHARACTERS)
    }
}

/// The failure at a hop, where the URL first asked is hop 0.
pub(super) fn failure_at(hop: usize, url: &str, kind: FailureKind, cause: impl fmt::Display) -> Failure {
    let (url, cause) = (ShownUrl(url), cause.to_string());
    let cause = fmt::from_fn(|f| write_cut(f, cause.chars(), MAX_CAUSE_CHARACTERS));
    match hop {
        0 => Failure::new(kind, format_args!("{url}: {cause}")),
        _ => Failure::new(kind, format_args!("redirect {hop} to {url}: {cause}")),
    }
}

fn write_cut(f: &mut fmt::Formatter<'_>, mut characters: impl Iterator<Item = char>, most: usize) -> fmt::Result {
    for character in characters.by_ref().take(most) {
        match character {
            '"' | '\'' | '\\' => f.write_char(character)?,
            _ => write!(f, "{}", character.escape_debug())?,
        }
    }
    f.write_str(if characters.next().is_some() { "…" } else { "" })
}
