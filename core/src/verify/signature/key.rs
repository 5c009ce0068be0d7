//! A signer's public keys.

use alloc::boxed::Box;

use ed25519_dalek::{Signature, VerifyingKey};
use once_cell::race::OnceBox;

use super::SKEW;
use super::work::{Work, spend};
use crate::Timestamp;

/// An Ed25519 key of a key directory. It is plain data, so loading a bundle does no curve arithmetic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    /// The compressed point.
    pub public: [u8; 32],
    /// Its JWK thumbprint (RFC 7638), which is what `keyid` should hold.
    pub thumbprint: Box<str>,
    /// The key's `kid` in the directory.
    pub kid: Option<Box<str>>,
    /// The directory's `nbf`.
    pub not_before: Option<Timestamp>,
    /// The directory's `exp`.
    pub expires: Option<Timestamp>,
}

impl Key {
    /// Whether a signature that arrives at that time may use it. Clocks may differ by a minute.
    pub fn is_current(&self, now: Timestamp) -> bool {
        self.not_before.is_none_or(|start| now.seconds_since(start) >= -SKEW)
            && self.expires.is_none_or(|end| now.seconds_since(end) <= SKEW)
    }
}

/// A key with its point on the curve, which is worked out once, when a signature first needs it.
pub(crate) struct LoadedKey {
    pub(super) key: Key,
    point: OnceBox<Option<VerifyingKey>>,
}

impl From<Key> for LoadedKey {
    fn from(key: Key) -> Self {
        Self { key, point: OnceBox::new() }
    }
}

impl LoadedKey {
    pub(super) fn verifies(&self, base: &str, signature: &[u8; 64]) -> bool {
        spend(Work::Verification, 1);
        let point = self.point.get_or_init(|| Box::new(VerifyingKey::from_bytes(&self.key.public).ok()));
        point
            .as_ref()
            .is_some_and(|point| point.verify_strict(base.as_bytes(), &Signature::from_bytes(signature)).is_ok())
    }
}

/// Step 6: by thumbprint, or else by a `kid` that only one current key has, as Google's directory needs.
pub(super) fn current<'k>(keys: &'k [LoadedKey], keyid: &str, now: Timestamp) -> Option<&'k LoadedKey> {
    let current = || keys.iter().filter(|loaded| loaded.key.is_current(now));
    current().find(|loaded| *loaded.key.thumbprint == *keyid).or_else(|| {
        let mut named = current().filter(|loaded| loaded.key.kid.as_deref() == Some(keyid));
        named.next().filter(|first| named.all(|other| other.key.public == first.key.public))
    })
}
