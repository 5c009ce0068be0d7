//! A plug-in's keys in the proxy's shared data.
//!
//! All modules with the same `vm_id` see the same keys, and Istio sets no `vm_id`. So each key includes a fingerprint
//! of where the plug-in gets its bundle. It also includes the layout's version, since two releases share the data
//! during an upgrade.

use std::hash::{DefaultHasher, Hash, Hasher};

use proxy_wasm::hostcalls::{get_shared_data, set_shared_data};

use crate::ledger::Ledger;
use crate::settings::Supply;

pub const LAYOUT: u32 = 1;

/// Makes a write succeed only if the key is absent: this version matches no existing key. A write without a version
/// would always succeed.
pub const NO_VERSION: u32 = u32::MAX;

#[derive(Clone)]
pub struct Shared {
    ledger_key: String,
    bundle_key: String,
    warned_key: String,
}

/// A key's version when it was read. A write with this version fails if the key has changed since.
#[derive(Clone, Copy)]
pub struct Version(u32);

impl Shared {
    pub fn new(supply: &Supply) -> Self {
        let identity = fingerprint(supply);
        let key = |name| format!("sailcheck/{LAYOUT}/{identity:x}/{name}");
        Self { ledger_key: key("ledger"), bundle_key: key("bundle"), warned_key: key("warned") }
    }

    pub fn ledger(&self) -> (Ledger, Version) {
        let (json, version) = get_shared_data(&self.ledger_key).unwrap_or_default();
        let ledger = json.and_then(|json| serde_json::from_slice(&json).ok());
        (ledger.unwrap_or_default(), Version(version.unwrap_or(NO_VERSION)))
    }

    /// Whether the ledger was still at that version, and so was replaced.
    pub fn replace_ledger(&self, ledger: &Ledger, Version(version): Version) -> bool {
        serde_json::to_vec(ledger)
            .is_ok_and(|json| set_shared_data(&self.ledger_key, Some(&json), Some(version)).is_ok())
    }

    /// A copy of the published bundle.
    pub fn bundle(&self) -> Vec<u8> {
        get_shared_data(&self.bundle_key).unwrap_or_default().0.unwrap_or_default()
    }

    pub fn publish(&self, bundle: &[u8]) {
        let _ = set_shared_data(&self.bundle_key, Some(bundle), None);
    }

    /// True for the first thread that asks about this warning, and for no other.
    pub fn is_first_to_warn(&self, warning: &str) -> bool {
        let key = format!("{}/{:x}", self.warned_key, fingerprint(warning));
        set_shared_data(&key, Some(b"1"), Some(NO_VERSION)).is_ok()
    }
}

pub fn fingerprint(value: &(impl Hash + ?Sized)) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
