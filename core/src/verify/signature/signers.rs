//! What a request's signature headers mean for the bundle's signers.

use alloc::vec::Vec;

use super::{Authority, Key, LoadedKey, Message, SignatureReport, SignatureStatus, agent};
use crate::verify::bundle::optional_time;
use crate::verify::bundle::records::{SourceRecord, Tables};
use crate::verify::claims::{ClaimKind, Claims};
use crate::{Bundle, Service, Timestamp};

/// A bundle's authorities and keys, in the form that a check takes.
pub(crate) struct Keyring {
    authorities: Vec<Authority>,
    /// By signer.
    keys: Vec<Vec<LoadedKey>>,
}

impl Keyring {
    pub(crate) fn new(tables: &Tables<'_>) -> Self {
        let sources = tables.signers.iter().map(|signer| tables.sources.get(signer.source.get() as usize));
        Self {
            authorities: tables.strings(tables.policy.authorities).filter_map(|entry| entry.parse().ok()).collect(),
            keys: sources
                .map(|source| source.iter().flat_map(|source| keys_of(tables, source)).map(LoadedKey::from).collect())
                .collect(),
        }
    }
}

pub(crate) fn keys_of(tables: &Tables<'_>, source: &SourceRecord) -> Vec<Key> {
    let keys = source.keys.of(tables.keys).iter().map(|key| Key {
        public: key.public,
        thumbprint: tables.text(key.thumbprint).into(),
        kid: (!key.kid.is_empty()).then(|| tables.text(key.kid).into()),
        not_before: optional_time(key.not_before),
        expires: optional_time(key.expires),
    });
    keys.collect()
}

/// The results for one request.
#[derive(Clone, Debug)]
pub(crate) struct Signatures {
    pub(crate) reports: Vec<SignatureReport>,
    /// The signers that `Signature-Agent` names, whatever came of their signatures.
    named_signers: Vec<u32>,
}

impl Signatures {
    pub(crate) fn check(bundle: &Bundle, message: &Message<'_>, now: Timestamp) -> Self {
        let tables = bundle.tables();
        let signer_of =
            |url: &str| (0..).zip(tables.signers).find(|(_, signer)| tables.text(signer.directory_url) == url);
        let current_keys = |url: &str| {
            let (index, signer) = signer_of(url)?;
            let is_in_force = tables.sources.get(signer.source.get() as usize)?.is_in_force(now);
            Some((index, if is_in_force { &bundle.keyring().keys.get(index as usize)?[..] } else { &[] }))
        };
        let reports = match bundle.checks_signatures() {
            true => super::check(message, &bundle.keyring().authorities, tables.policy.space, now, current_keys),
            false => Vec::new(),
        };
        let named_signers = agent::named_directories(message).filter_map(|url| Some(signer_of(&url)?.0)).collect();
        Self { reports, named_signers }
    }

    /// The best result.
    #[inline(never)]
    pub(crate) fn status(&self) -> Option<SignatureStatus> {
        self.reports.iter().map(|report| report.status).min()
    }

    /// Whether one of the service's signers has signed the request.
    #[inline(never)]
    pub(crate) fn prove(&self, service: Service<'_>) -> bool {
        self.verified_signers().any(|signer| service.is_signed_for_by(signer))
    }

    /// Adds a claim for each signer, unless `User-Agent` already names one of its services. An unverified signature
    /// adds a claim too. Otherwise a `reject` rule would stop working when the keys expire or a proxy breaks the
    /// signature.
    #[inline(never)]
    pub(crate) fn add_claims(&self, bundle: &Bundle, claims: &mut Claims) {
        let named = claims.list.iter().filter(|claim| claim.kind == ClaimKind::Name);
        let named = named.filter_map(|claim| bundle.service(claim.service));
        let covered: Vec<u32> = named.flat_map(|service| bundle.tables().numbers(service.record.signers)).collect();
        let verified = self.verified_signers().map(|signer| (signer, true));
        for (signer, is_verified) in verified.chain(self.named_signers.iter().map(|&signer| (signer, false))) {
            let Some(service) = first_service(bundle, signer).filter(|_| !covered.contains(&signer)) else { continue };
            let kind = match (is_verified, service.record.hosted_browser) {
                (true, false) => ClaimKind::Signature,
                (true, true) => ClaimKind::PlatformSignature,
                (false, _) => ClaimKind::Agent,
            };
            claims.add(service.index, kind, 0..0);
        }
    }

    /// The service whose origin the verdict reports as `signer`. Prefers the chosen service, then any that is not a
    /// hosted browser.
    #[inline(never)]
    pub(crate) fn signer_to_report(&self, bundle: &Bundle, chosen: u32) -> Option<u32> {
        if bundle.service(chosen).is_some_and(|service| self.prove(service)) {
            return Some(chosen);
        }
        let services = self.verified_signers().filter_map(|signer| first_service(bundle, signer));
        services.min_by_key(|service| service.record.hosted_browser).map(|service| service.index)
    }

    fn verified_signers(&self) -> impl Iterator<Item = u32> {
        self.reports.iter().filter_map(|report| report.signer)
    }
}

fn first_service(bundle: &Bundle, signer: u32) -> Option<Service<'_>> {
    bundle.service(bundle.tables().signers.get(signer as usize)?.service.get())
}
