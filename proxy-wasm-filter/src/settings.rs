//! The plug-in's configuration. Every error message names its key.

use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

/// The allowed range of a period or a timeout. Less would keep the timers busy. More is useless, since sources are
/// refreshed daily.
const SECONDS: RangeInclusive<f64> = 0.1..=86_400.0;
const DEFAULT_POLL_MILLIS: i64 = 60_000;
const DEFAULT_TIMEOUT_MILLIS: i64 = 10_000;

const DEFAULT_AUTHORITY: &str = "sailcheck";

const EXAMPLE: &str = r#"{"bundle": {"cluster": "sailcheck"}}"#;

#[derive(Debug, PartialEq)]
pub struct Settings {
    pub supply: Supply,
    /// The endpoint for DNS lookups. Rate limit counts go to the same server. May be `None` with an inline bundle.
    pub dns: Option<Endpoint>,
    pub options: Options,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// Whether the verdict is also stored as filter state, for one more host call.
    pub filter_state: bool,
    /// Whether a source that Envoy took from the last entry of `X-Forwarded-For` is believed.
    pub trust_forwarded_for: bool,
}

#[derive(Debug, PartialEq)]
pub struct Endpoint {
    pub cluster: String,
    pub authority: String,
    pub path: String,
}

/// Where the bundle comes from. Plug-ins with equal supplies share one poll and one bundle.
#[derive(Debug, PartialEq, Hash)]
pub enum Supply {
    Inline(Vec<u8>),
    Remote(Remote),
}

#[derive(Debug, PartialEq, Hash)]
pub struct Remote {
    pub cluster: String,
    pub authority: String,
    pub path: String,
    pub poll_millis: i64,
    pub timeout_millis: i64,
}

/// The configuration as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Written {
    bundle: Option<WrittenBundle>,
    #[serde(default)]
    dns: WrittenDns,
    #[serde(default)]
    filter_state: bool,
    #[serde(default)]
    trust_forwarded_for: bool,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct WrittenBundle {
    inline: Option<String>,
    cluster: Option<String>,
    authority: Option<String>,
    path: Option<String>,
    poll_seconds: Option<f64>,
    timeout_seconds: Option<f64>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct WrittenDns {
    cluster: Option<String>,
    authority: Option<String>,
    path: Option<String>,
}

impl Settings {
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        if json.trim_ascii().is_empty() {
            return Err(format!("`bundle` is missing, since the configuration is empty; write {EXAMPLE}"));
        }
        // Envoy hands over any other type of message in protobuf's own encoding.
        let value: serde_json::Value = serde_json::from_slice(json).map_err(|error| {
            format!("it is not JSON: {error}; in Envoy, give JSON as a google.protobuf.StringValue")
        })?;
        if !value.is_object() {
            return Err(format!("it must be an object, such as {EXAMPLE}"));
        }
        let written: Written = serde_path_to_error::deserialize(value).map_err(|error| {
            format!("`{}` is wrong: {}", error.path(), error.inner()).replace(char::is_control, "?")
        })?;
        let Written { bundle, dns, filter_state, trust_forwarded_for } = written;
        let supply = bundle.ok_or_else(|| format!("`bundle` is missing; write {EXAMPLE}"))?.into_supply()?;
        Ok(Self { dns: dns.into_endpoint(&supply)?, options: Options { filter_state, trust_forwarded_for }, supply })
    }
}

impl WrittenBundle {
    fn into_supply(mut self) -> Result<Supply, String> {
        match self.inline.take() {
            Some(_) if self != Self::default() => {
                Err("`bundle.inline` cannot be combined with other `bundle` keys".into())
            }
            // White space is skipped, since the `base64` command and YAML both fold long lines.
            Some(text) => match BASE64_STANDARD.decode(text.split_ascii_whitespace().collect::<String>()) {
                Ok(bytes) => Ok(Supply::Inline(bytes)),
                Err(_) => Err("`bundle.inline` must be a bundle in base64".into()),
            },
            None => self.into_remote().map(Supply::Remote),
        }
    }

    fn into_remote(self) -> Result<Remote, String> {
        let millis = |key, seconds: Option<f64>, default| match seconds {
            Some(seconds) if SECONDS.contains(&seconds) => Ok((seconds * 1000.0) as i64),
            Some(_) => Err(format!("`bundle.{key}` must be a number from 0.1 to 86400")),
            None => Ok(default),
        };
        let Endpoint { cluster, authority, path } = Endpoint {
            cluster: self.cluster.ok_or("`bundle.cluster` is missing; give it, or `bundle.inline`")?,
            authority: self.authority.unwrap_or(DEFAULT_AUTHORITY.into()),
            path: self.path.unwrap_or("/bundle".into()),
        }
        .checked("bundle")?;
        let poll_millis = millis("poll_seconds", self.poll_seconds, DEFAULT_POLL_MILLIS)?;
        let timeout_millis = millis("timeout_seconds", self.timeout_seconds, DEFAULT_TIMEOUT_MILLIS)?;
        Ok(Remote { cluster, authority, path, poll_millis, timeout_millis })
    }
}

impl WrittenDns {
    fn into_endpoint(self, supply: &Supply) -> Result<Option<Endpoint>, String> {
        let (cluster, authority) = match (&self.cluster, supply) {
            (Some(cluster), _) => (cluster.clone(), DEFAULT_AUTHORITY),
            (None, Supply::Remote(remote)) => (remote.cluster.clone(), &*remote.authority),
            (None, Supply::Inline(_)) if self == Self::default() => return Ok(None),
            (None, Supply::Inline(_)) => return Err("`dns.cluster` is missing, and an inline bundle has none".into()),
        };
        let (authority, path) = (self.authority.unwrap_or(authority.into()), self.path.unwrap_or("/dns".into()));
        if path.contains(['?', '#']) {
            return Err("`dns.path` must be a path without a query".into());
        }
        Endpoint { cluster, authority, path }.checked("dns").map(Some)
    }
}

impl Endpoint {
    /// Another path of the same server, in the same folder.
    pub fn beside(&self, name: &str) -> Self {
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        Self { cluster: self.cluster.clone(), authority: self.authority.clone(), path: format!("{folder}/{name}") }
    }

    /// `table` is the key that it stands under.
    fn checked(self, table: &str) -> Result<Self, String> {
        let is_visible = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        if self.cluster.is_empty() || self.cluster.contains(char::is_control) {
            Err(format!("`{table}.cluster` must be the name of a cluster"))
        } else if !is_visible(&self.authority) || self.authority.contains(['/', '?', '#', '@']) {
            Err(format!("`{table}.authority` must be a host with an optional port"))
        } else if !is_visible(&self.path) || !self.path.starts_with('/') {
            Err(format!("`{table}.path` must be a path that starts with / and has no spaces"))
        } else {
            Ok(self)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remote(members: &str) -> Result<Remote, String> {
        match Settings::parse(format!(r#"{{"bundle": {{"cluster": "c"{members}}}}}"#).as_bytes())?.supply {
            Supply::Remote(remote) => Ok(remote),
            Supply::Inline(_) => panic!("a cluster was given"),
        }
    }

    #[test]
    fn a_cluster_is_enough() {
        let (cluster, authority, path) = ("c".into(), "sailcheck".into(), "/bundle".into());
        assert_eq!(remote(""), Ok(Remote { cluster, authority, path, poll_millis: 60_000, timeout_millis: 10_000 }));
    }

    #[test]
    fn periods_are_taken_within_their_limits_only() {
        for (seconds, millis) in [("0.1", 100), ("60.0", 60_000), ("86400", 86_400_000)] {
            let read = remote(&format!(r#", "poll_seconds": {seconds}, "timeout_seconds": {seconds}"#)).unwrap();
            assert_eq!((read.poll_millis, read.timeout_millis), (millis, millis));
        }
        for key in ["poll_seconds", "timeout_seconds"] {
            for seconds in ["0.099", "86400.001", "0", "-1"] {
                let complaint = format!("`bundle.{key}` must be a number from 0.1 to 86400");
                assert_eq!(remote(&format!(r#", "{key}": {seconds}"#)), Err(complaint));
            }
        }
    }

    #[test]
    fn folded_base64_is_read() {
        let settings = Settings::parse(br#"{"bundle": {"inline": "U0FJ\r\nTEJO REw=\n"}, "filter_state": true}"#);
        let options = Options { filter_state: true, trust_forwarded_for: false };
        assert_eq!(settings, Ok(Settings { supply: Supply::Inline(b"SAILBNDL".into()), dns: None, options }));
    }

    #[test]
    fn lookups_go_to_the_server_of_the_bundle_unless_another_is_named() {
        for (dns, expected) in [
            ("{}", ["c", "files.example", "/dns"]),
            (r#"{"path": "/sailcheck/dns"}"#, ["c", "files.example", "/sailcheck/dns"]),
            (r#"{"cluster": "d"}"#, ["d", "sailcheck", "/dns"]),
            (r#"{"cluster": "d", "authority": "serve.example"}"#, ["d", "serve.example", "/dns"]),
        ] {
            let json = format!(r#"{{"bundle": {{"cluster": "c", "authority": "files.example"}}, "dns": {dns}}}"#);
            let Endpoint { cluster, authority, path } = Settings::parse(json.as_bytes()).unwrap().dns.unwrap();
            assert_eq!([cluster, authority, path], expected);
        }
    }

    #[test]
    fn a_file_from_windows_is_read() {
        assert!(Settings::parse("\u{feff}{\r\n\"bundle\": {\"cluster\": \"c\"}}\r\n".as_bytes()).is_ok());
    }

    #[test]
    fn a_complaint_names_its_key() {
        for (json, start) in [
            (" ", "`bundle` is missing"),
            ("{}", "`bundle` is missing"),
            ("[]", "it must be an object"),
            ("{\n'bundle'", "it is not JSON: key must be a string at line 2 column 1"),
            (r#"{"Bundle": {}}"#, "`Bundle` is wrong: unknown field `Bundle`, expected one of `bundle`, `dns`"),
            (r#"{"a\u001b": 1}"#, "`a?` is wrong: unknown field `a?`"),
            (r#"{"bundle": "sailcheck"}"#, "`bundle` is wrong: invalid type: string \"sailcheck\", expected an object"),
            (r#"{"bundle": {"cluster": "c", "poll_seconds": "60"}}"#, "`bundle.poll_seconds` is wrong: invalid type"),
            (r#"{"bundle": {}}"#, "`bundle.cluster` is missing"),
            (r#"{"bundle": {"cluster": ""}}"#, "`bundle.cluster` must be"),
            (r#"{"bundle": {"cluster": "c", "pollSeconds": 5}}"#, "`bundle.pollSeconds` is wrong: unknown field"),
            (r#"{"bundle": {"cluster": "c", "path": "bundle"}}"#, "`bundle.path` must be"),
            (r#"{"bundle": {"cluster": "c", "path": "/a\r\nb: c"}}"#, "`bundle.path` must be"),
            (r#"{"bundle": {"cluster": "c", "authority": "http://c"}}"#, "`bundle.authority` must be"),
            (r#"{"bundle": {"cluster": "c"}, "filter_state": "yes"}"#, "`filter_state` is wrong"),
            (r#"{"bundle": {"cluster": "c"}, "trust_forwarded_for": 1}"#, "`trust_forwarded_for` is wrong"),
            (r#"{"bundle": {"cluster": "c"}, "dns": {"wait_ms": 5}}"#, "`dns.wait_ms` is wrong: unknown field"),
            (r#"{"bundle": {"cluster": "c"}, "dns": {"path": "/dns?a"}}"#, "`dns.path` must be"),
            (r#"{"bundle": {"inline": ""}, "dns": {"path": "/dns"}}"#, "`dns.cluster` is missing"),
            (r#"{"bundle": {"inline": "<base64>"}}"#, "`bundle.inline` must be"),
            (r#"{"bundle": {"inline": "", "cluster": "c"}}"#, "`bundle.inline` cannot be combined"),
        ] {
            let complaint = Settings::parse(json.as_bytes()).unwrap_err();
            assert!(complaint.starts_with(start), "{json}: {complaint}");
        }
    }
}
