//! Key directories: the JWK Sets (RFC 7517) in which signers publish their keys.

use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ed25519_dalek::VerifyingKey;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::compile::diagnostic::{Checked, Code, Report};
use crate::{Key, Space, Timestamp};

/// The most that a key directory may hold, in bytes: 64 KiB.
pub const MAX_DIRECTORY_SIZE: usize = 64 << 10;

/// How long a copy is in force, in seconds: 24 hours. It bounds how long a withdrawn key can work.
pub const DIRECTORY_LIFETIME: i64 = 86_400;

/// Real directories have five at most.
const MAX_KEYS: usize = 32;

/// A thumbprint has 43 bytes. A longer `kid` than this is not kept, so that it cannot swell the bundle.
const MAX_KID_LENGTH: usize = 255;

/// The thumbprints of the keys whose private halves RFC 9421 and RFC 8037 print.
const TEST_KEYS: [&str; 2] =
    ["poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U", "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k"];

const TOO_LARGE: Code = Code::error("directory-too-large");
const UNREADABLE: Code = Code::error("directory-unreadable");
const SKIPPED: Code = Code::warning("key-skipped");
const COMPROMISED: Code = Code::warning("key-compromised");

type Object<'t> = BTreeMap<String, &'t RawValue>;

/// A valid key directory. It may have no key: that is how a signer withdraws its last.
#[derive(Clone, Debug)]
pub struct KeyDirectory {
    keys: Vec<Key>,
    spans: Vec<Range<usize>>,
}

impl KeyDirectory {
    /// The warning that no key is left.
    pub const EMPTY: Code = Code::warning("directory-empty");

    /// The warning that a key is malformed, or of another kind.
    pub const SKIPPED: Code = SKIPPED;

    /// Reads a directory. Keys that cannot be used or trusted are left out, each with a warning.
    pub fn parse(bytes: &[u8], space: Space) -> Checked<Self> {
        let mut report = Report::new(bytes);
        let directory = Self::read(&mut report, space);
        report.finish(directory)
    }

    /// Its usable keys, in its own order.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// The span of each usable key in the input.
    pub fn spans(&self) -> &[Range<usize>] {
        &self.spans
    }

    /// Reads the report's input.
    pub fn read(report: &mut Report<'_>, space: Space) -> Option<Self> {
        let mut directory = Self { keys: Vec::new(), spans: Vec::new() };
        for entry in entries(report)? {
            let start = entry.get().as_ptr().addr() - report.input().as_ptr().addr();
            let span = start..start + entry.get().len();
            match read_key(entry, space) {
                Ok(key) => {
                    directory.keys.push(key);
                    directory.spans.push(span);
                }
                Err((code, cause)) => report.add(code, &span, format_args!("this key is not used: {cause}")),
            }
        }
        if directory.keys.is_empty() {
            report.add(
                Self::EMPTY,
                &(0..0),
                "the directory has no usable key, so none of its signer's requests is verified",
            );
        }
        Some(directory)
    }
}

/// The members of `keys`.
fn entries<'t>(report: &mut Report<'t>) -> Option<Vec<&'t RawValue>> {
    if report.input().len() > MAX_DIRECTORY_SIZE {
        report.add(TOO_LARGE, &(0..0), format_args!("the key directory is larger than {MAX_DIRECTORY_SIZE} bytes"));
        return None;
    }
    let text = report.text(UNREADABLE)?;
    let json = text.trim_start_matches('\u{feff}');
    let set: Object<'t> = match serde_json::from_str(json) {
        Ok(set) => set,
        Err(error) => {
            let line: usize = json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = text.len() - json.len() + json.floor_char_boundary(line + error.column().saturating_sub(1));
            let cause = match json.trim_start().bytes().next() {
                None => "the key directory is empty",
                Some(b'<') => "this is a page, not a key directory",
                Some(b'{') if error.is_eof() => "the JSON ends too early",
                Some(b'{') => "this is not valid JSON",
                Some(_) => "this is not a JSON object",
            };
            report.add(UNREADABLE, &(at..at), format_args!("{cause}; a key directory is `{{\"keys\": […]}}`"));
            return None;
        }
    };
    let Some(entries) = set.get("keys").and_then(|keys| serde_json::from_str::<Vec<_>>(keys.get()).ok()) else {
        let cause = if set.contains_key("kty") { "this is one key, not a set" } else { "there is no array `keys`" };
        report.add(UNREADABLE, &(0..0), format_args!("{cause}; a key directory is `{{\"keys\": […]}}`"));
        return None;
    };
    if entries.len() > MAX_KEYS {
        let message = format_args!("the directory has {} keys, and the limit is {MAX_KEYS}", entries.len());
        report.add(TOO_LARGE, &(0..0), message);
        return None;
    }
    Some(entries)
}

/// An Ed25519 key in the form of RFC 8037.
fn read_key(entry: &RawValue, space: Space) -> Result<Key, (Code, &'static str)> {
    let members: Object<'_> = serde_json::from_str(entry.get()).map_err(|_| (SKIPPED, "it is not a JSON object"))?;
    let string = |name| members.get(name).and_then(|value| serde_json::from_str::<String>(value.get()).ok());
    let time = |name| {
        let seconds = members.get(name).map_or(Ok(None), |value| serde_json::from_str::<Option<f64>>(value.get()));
        let seconds = seconds.map_err(|_| (SKIPPED, "`nbf` and `exp` must be numbers of seconds since 1970"))?;
        Ok(seconds.map(|seconds| Timestamp::from_millis(0).plus_seconds(seconds as i64)))
    };
    if members.contains_key("d") {
        return Err((COMPROMISED, "`d` is the private key, so anyone can sign with it; replace the key"));
    }
    if string("kty").as_deref() != Some("OKP") || string("crv").as_deref() != Some("Ed25519") {
        return Err((SKIPPED, "its `kty` must be \"OKP\" and its `crv` \"Ed25519\""));
    }
    let x = string("x").and_then(|x| BASE64_URL_SAFE_NO_PAD.decode(x.trim_end_matches('=')).ok());
    let public: [u8; 32] = x.and_then(|x| x.try_into().ok()).ok_or((SKIPPED, "`x` must be 32 bytes in base64url"))?;
    if VerifyingKey::from_bytes(&public).map_err(|_| (SKIPPED, "`x` is not a valid Ed25519 public key"))?.is_weak() {
        return Err((COMPROMISED, "`x` has a small order, so anyone can sign with it; replace the key"));
    }
    let canonical = format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#, BASE64_URL_SAFE_NO_PAD.encode(public));
    let thumbprint = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(canonical));
    if space != Space::Example && TEST_KEYS.contains(&thumbprint.as_str()) {
        return Err((
            COMPROMISED,
            "it is a test key from an RFC, so anyone can sign with it; it is accepted only in example mode",
        ));
    }
    let kid = string("kid").filter(|kid| (1..=MAX_KID_LENGTH).contains(&kid.len())).map(Into::into);
    Ok(Key { public, thumbprint: thumbprint.into(), kid, not_before: time("nbf")?, expires: time("exp")? })
}
