//! A signer for the tests. It is told each line of the base, so it shares no code with the verifier.

mod cost;
mod profile;
mod sites;
mod vectors;

use std::prelude::rust_2024::*;
use std::{format, vec};

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signer, SigningKey};

use super::*;
use SignatureStatus::{Invalid, Unverified, Verified};

/// A status and the step that failed.
type Judged = (SignatureStatus, &'static str);
const VERIFIED: Judged = (Verified, "");

const NOW: i64 = 1_800_000_000;
const PARAMETERS: &str = r#";created=1800000000;expires=1800000060;keyid="k";tag="web-bot-auth""#;
const SITE: &str = r#""@authority": example.com"#;
const AGENT: &str = r#""signature-agent": "https://a.example""#;

fn at(seconds: i64) -> Timestamp {
    Timestamp::from_millis(seconds * 1000)
}

fn secret(seed: u8) -> SigningKey {
    SigningKey::from_bytes(&[seed; 32])
}

fn key(seed: u8, thumbprint: &str) -> Key {
    let public = secret(seed).verifying_key().to_bytes();
    Key { public, thumbprint: thumbprint.into(), kid: None, not_before: None, expires: None }
}

/// A request, and the site that judges it.
#[derive(Clone)]
struct Case {
    method: String,
    url: String,
    headers: Vec<(String, String)>,
    authorities: Vec<&'static str>,
    space: Space,
    now: i64,
    /// Those of `https://a.example`. `https://b.example` is pinned too, with another key named `k`.
    keys: Vec<Key>,
}

impl Case {
    fn new(url: &str) -> Self {
        Self {
            method: "GET".into(),
            url: url.into(),
            headers: vec![("Signature-Agent".into(), "\"https://a.example\"".into())],
            authorities: vec!["example.com"],
            space: Space::Public,
            now: NOW,
            keys: vec![key(1, "k")],
        }
    }

    fn unsigned() -> Self {
        Self::new("https://example.com/")
    }

    fn signed() -> Self {
        Self::unsigned().sign(&[SITE, AGENT])
    }

    fn add(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(sent, _)| sent != name);
        self
    }

    fn agent(self, value: &str) -> Self {
        self.without("Signature-Agent").add("Signature-Agent", value)
    }

    fn edit(mut self, name: &str, change: impl Fn(&str) -> String) -> Self {
        let (_, value) = self.headers.iter_mut().find(|(sent, _)| sent == name).unwrap();
        let changed = change(value);
        assert_ne!(*value, changed);
        *value = changed;
        self
    }

    fn sign(self, lines: &[&str]) -> Self {
        self.sign_as("sig1", lines, PARAMETERS)
    }

    fn sign_as(self, label: &str, lines: &[&str], parameters: &str) -> Self {
        let components: Vec<_> = lines.iter().map(|line| line.split_once(": ").unwrap().0).collect();
        let input = format!("({}){parameters}", components.join(" "));
        let base = [lines, &[&format!("\"@signature-params\": {input}")]].concat().join("\n");
        let signature = BASE64_STANDARD.encode(secret(1).sign(base.as_bytes()).to_bytes());
        self.add("Signature-Input", &format!("{label}={input}")).add("Signature", &format!("{label}=:{signature}:"))
    }

    fn with_message<T>(&self, work: impl FnOnce(&Message<'_>) -> T) -> T {
        let headers: Vec<_> = self.headers.iter().map(|(name, value)| (name.as_bytes(), value.as_bytes())).collect();
        work(&Message::from_url(self.method.as_bytes(), self.url.as_bytes(), &headers))
    }

    fn reports_of(&self, message: &Message<'_>) -> Vec<SignatureReport> {
        let authorities: Vec<_> = self.authorities.iter().map(|entry| entry.parse().unwrap()).collect();
        let (keys, others) = (Vec::from_iter(self.keys.iter().cloned().map(LoadedKey::from)), [key(2, "k").into()]);
        let reports = check(message, &authorities, self.space, at(self.now), |url| {
            match url.strip_suffix("/.well-known/http-message-signatures-directory")? {
                "https://a.example" | "https://signature-agent.test" => Some((7, &keys[..])),
                "https://b.example" => Some((8, &others[..])),
                _ => None,
            }
        });
        for report in &reports {
            assert_eq!(report.signer, (report.status == Verified).then_some(7));
            assert_eq!(report.failure.is_none(), report.status == Verified);
        }
        reports
    }

    fn reports(&self) -> Vec<SignatureReport> {
        self.with_message(|message| self.reports_of(message))
    }

    fn statuses(&self) -> Vec<SignatureStatus> {
        self.reports().iter().map(|report| report.status).collect()
    }

    #[track_caller]
    fn is(&self, expected: Judged) {
        let reports = self.reports();
        let step = |report: &SignatureReport| report.failure.as_ref().map_or("", SignatureFailure::step);
        let judged: Vec<_> = reports.iter().map(|report| (report.status, step(report))).collect();
        assert_eq!(judged, [expected], "{} {:?} {reports:?}", self.url, self.headers);
    }
}
