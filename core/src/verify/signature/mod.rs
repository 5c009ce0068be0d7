//! Evidence from signatures: Web Bot Auth (draft-ietf-webbotauth-httpsig-protocol-01), a profile of RFC 9421.
//!
//! The steps are those that `docs/reference/signatures.md` numbers. Nothing here waits: keys come from the bundle.

mod agent;
mod authority;
mod base;
mod fields;
mod key;
mod message;
mod parameters;
mod report;
mod signers;
#[cfg(test)]
mod tests;
mod work;

use alloc::{string::String, vec::Vec};

use crate::{Space, Timestamp};
pub use agent::directory_url;
pub use authority::{Authority, AuthorityError};
use fields::{Dictionary, Member};
pub use key::Key;
use key::LoadedKey;
pub use message::Message;
use parameters::Parameters;
pub(crate) use report::Fault;
pub use report::{SignatureFailure, SignatureReport, SignatureStatus};
pub(crate) use signers::{Keyring, Signatures, keys_of};

/// The most signatures that are judged, and the most Ed25519 verifications that are made, for one request.
const MAX_VERIFICATIONS: usize = 3;

/// How far a signer's clock may be from ours, in seconds. The draft names no figure.
const SKEW: i64 = 60;

type KeysOf<'f, 'k> = &'f dyn Fn(&str) -> Option<(u32, &'k [LoadedKey])>;

/// Judges a request's Web Bot Auth signatures, each by itself.
///
/// `keys_of` takes the URL of a key directory, and gives the signer's number and its keys.
fn check<'k>(
    message: &Message<'_>,
    authorities: &[Authority],
    space: Space,
    now: Timestamp,
    keys_of: impl Fn(&str) -> Option<(u32, &'k [LoadedKey])>,
) -> Vec<SignatureReport> {
    Judge { message, authorities, space, now, keys_of: &keys_of, verifications: 0 }.all()
}

struct Judge<'a, 'k> {
    message: &'a Message<'a>,
    authorities: &'a [Authority],
    space: Space,
    now: Timestamp,
    keys_of: KeysOf<'a, 'k>,
    verifications: usize,
}

impl Judge<'_, '_> {
    fn all(&mut self) -> Vec<SignatureReport> {
        let mut reports = Vec::new();
        if self.message.lines("signature-input").next().is_none() {
            return reports;
        }
        let inputs = match self.message.dictionary("signature-input") {
            Ok(inputs) => inputs,
            Err(failure) => return alloc::vec![SignatureReport::new("", Err(failure), None)],
        };
        let signatures = self.message.dictionary("signature");
        let tagged = inputs.iter().filter(|(_, input)| input.item.string("tag") == Some("web-bot-auth"));
        for (label, input) in tagged.take(MAX_VERIFICATIONS) {
            let mut base = None;
            let result = match &signatures {
                Ok(signatures) => self.one(label, input, signatures, &mut base),
                Err(failure) => Err(failure.clone()),
            };
            reports.push(SignatureReport::new(label, result, base));
        }
        reports
    }

    /// Verifies one signature, and returns the signer's number. Stores the last signature base in `built`.
    fn one(
        &mut self,
        label: &str,
        input: &Member,
        signatures: &Dictionary,
        built: &mut Option<String>,
    ) -> Result<u32, Fault> {
        let signature = signatures.get(label).and_then(|member| member.item.bytes());
        let signature = signature.ok_or_else(|| Fault::Unpaired { label: label.into() })?;
        let parameters = Parameters::read(input)?;
        parameters.check_time(self.now, self.space)?;
        parameters.check_coverage()?;
        let directory = agent::covered_directory(self.message, label, parameters.components)?;
        let sites = authority::public_sites(self.message, self.authorities, self.space)?;
        let (signer, keys) =
            (self.keys_of)(&directory).ok_or_else(|| Fault::UnknownSigner { directory: directory.clone() })?;
        let key = key::current(keys, parameters.keyid, self.now);
        let key = key.ok_or_else(|| Fault::UnknownKey { directory, keyid: parameters.keyid.into() })?;
        let signature = signature.as_slice().try_into().map_err(|_| Fault::SignatureLength)?;
        for site in &sites {
            if self.verifications == MAX_VERIFICATIONS {
                return Err(Fault::TooMuchWork);
            }
            let base = built.insert(base::build(self.message, site, input)?);
            self.verifications += 1;
            if key.verifies(base, signature) {
                return Ok(signer);
            }
        }
        Err(Fault::Mismatch { thumbprint: (&*key.key.thumbprint).into() })
    }
}
