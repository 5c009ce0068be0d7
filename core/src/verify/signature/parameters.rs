//! What the profile demands of a member of `Signature-Input`.

use super::SKEW;
use super::fields::{Item, Member};
use super::report::Fault;
use crate::{Space, Timestamp};

/// The longest that a signature may last, in seconds, as the draft recommends.
const MAX_LIFETIME: i64 = 86_400;

/// Each component costs a pass over the headers. Real signers cover four at most.
const MAX_COMPONENTS: usize = 64;

pub(super) struct Parameters<'a> {
    pub(super) components: &'a [Item],
    pub(super) keyid: &'a str,
    created: i64,
    expires: i64,
}

impl<'a> Parameters<'a> {
    /// Step 2.
    pub(super) fn read(input: &'a Member) -> Result<Self, Fault> {
        let integer = |name| input.item.integer(name).ok_or(Fault::Parameter { name, kind: "an integer" });
        let string = |name| input.item.string(name).ok_or(Fault::Parameter { name, kind: "a string" });
        let components = input.items.as_deref().filter(|items| items.iter().all(|item| item.text().is_some()));
        let parameters = Self {
            components: components.ok_or(Fault::NotComponents)?,
            created: integer("created")?,
            expires: integer("expires")?,
            keyid: string("keyid")?,
        };
        match input.item.parameters.get("alg") {
            Some(alg) if alg != "\"ed25519\"" => Err(Fault::Algorithm { alg: alg.clone() }),
            _ => Ok(parameters),
        }
    }

    /// Step 3. The draft's own examples last a century.
    pub(super) fn check_time(&self, now: Timestamp, space: Space) -> Result<(), Fault> {
        let epoch = Timestamp::from_millis(0);
        let (lifetime, seconds) = (self.expires - self.created, now.seconds_since(epoch));
        let [created, expires, now] = [self.created, self.expires, seconds].map(|time| epoch.plus_seconds(time));
        if lifetime < 0 || (lifetime > MAX_LIFETIME && space != Space::Example) {
            Err(Fault::Lifetime { created, expires })
        } else if seconds < self.created - SKEW {
            Err(Fault::Early { created, now })
        } else if seconds > self.expires + SKEW {
            Err(Fault::Expired { expires, now })
        } else {
            Ok(())
        }
    }

    /// Step 4, except for the check of `Signature-Agent`.
    pub(super) fn check_coverage(&self) -> Result<(), Fault> {
        if !self.components.iter().any(|component| matches!(component.text(), Some("@authority" | "@target-uri"))) {
            return Err(Fault::SiteNotCovered);
        }
        if self.components.len() > MAX_COMPONENTS { Err(Fault::TooManyComponents) } else { Ok(()) }
    }
}
