//! Opens a bundle of version 1 or 2, by reading the site from it and writing that anew. No other module knows them.
//!
//! `[T]` is a `u32` count and that many `T`, and `text` is `[u8]` in UTF-8. `time` is an `i64` of milliseconds since
//! the epoch, whose least value means none. Version 1 lacks what follows a `+`.
//!
//! ```text
//! PLCY     example u8, exempt paths [text], exempt tokens [text], proxies map,
//!          + CDNs map, proxy lists [source u32], authorities [text], DNS on u8, DNS wait u32
//! SETS     [[set u32]], each list ascending
//! SRCS     [url text, copy state u8, received time, modified time, expires time, map,
//!          + kind u8, selection text, keys [public 32 bytes, thumbprint text, kid text, nbf time, exp time]]
//! PROF     [origin text, category text, enforce u8]
//! SRVC     [name text, profile u32, completeness u8, [source u32, set list u32], + evidence u32]
//! TEST   + [prefixes map, hosts [text], operator's hosts [text], key directories [source u32], complete u8, shared u8]
//! RULE   + [name text, action u8, outcomes u8, services [u32], categories [text], paths [text]]
//!
//! map      IPv4 starts [u32], prefixes [u32], IPv6 starts [u128], prefixes [u32]
//! ```

mod cursor;

use alloc::{vec, vec::Vec};

use super::addresses::Ranges;
use super::rule::{RuleSpec, Subjects};
use super::site::{Profile, SharedEvidence, Site, SitePolicy, SiteService, SiteSource, WELL_KNOWN_PATH, is_category};
use crate::verify::bundle::format::{self, BundleError};
use crate::verify::bundle::ranges::Governing;
use crate::verify::bundle::records::{Completeness, CopyState};
use crate::verify::claims::syntax::is_name;
use crate::verify::rules::Outcomes;
use crate::{Key, RuleAction, SourceKind, Space};
use cursor::Cursor;

/// The header must have been checked. The result may be larger than the limit on stored bundles.
#[cold]
#[inline(never)]
pub(crate) fn upgrade(bytes: &[u8], version: u32) -> Result<Vec<u8>, BundleError> {
    let mut sections: Vec<Cursor<'_>> = match version {
        1 => format::sections(bytes, [*b"PLCY", *b"SETS", *b"SRCS", *b"PROF", *b"SRVC"])?.map(Cursor).into(),
        _ => {
            let tags = [*b"PLCY", *b"SETS", *b"SRCS", *b"PROF", *b"SRVC", *b"TEST", *b"RULE"];
            format::sections(bytes, tags)?.map(Cursor).into()
        }
    };
    let site = read_site(&mut sections, version);
    let is_all_read = sections.iter().all(|section| section.0.is_empty());
    let site = site.filter(|site| is_all_read && references_are_valid(site)).ok_or(BundleError::Malformed)?;
    Ok(super::write(&site))
}

#[cold]
fn read_site(sections: &mut [Cursor<'_>], version: u32) -> Option<Site> {
    let [policy, set_lists, sources, profiles, services, later @ ..] = sections else { return None };
    let sources = sources.list(|cursor| read_source(cursor, version))?;
    let (evidence, rules) = match later {
        [evidence, rules] => (evidence.list(|cursor| read_evidence(cursor, &sources))?, rules.list(read_rule)?),
        _ => (vec![Default::default()], Vec::new()),
    };
    let (evidence, is_complete): (Vec<_>, Vec<_>) = evidence.into_iter().unzip();
    Some(Site {
        policy: read_policy(policy, version)?,
        set_lists: set_lists.list(|cursor| cursor.ascending(u32::from_le_bytes).map(Vec::into_boxed_slice))?,
        profiles: profiles.list(read_profile)?,
        services: services.list(|cursor| read_service(cursor, version, &is_complete))?,
        sources,
        evidence,
        rules,
    })
}

fn read_policy(cursor: &mut Cursor<'_>, version: u32) -> Option<SitePolicy> {
    let policy = SitePolicy {
        space: cursor.one_of(&[Space::Public, Space::Example])?,
        exempt_paths: cursor.list(|cursor| cursor.text(|_| true))?,
        exempt_tokens: cursor.list(|cursor| cursor.text(is_name))?,
        proxies: read_map(cursor)?,
        ..SitePolicy::default()
    };
    if version == 1 {
        return Some(policy);
    }
    Some(SitePolicy {
        cdns: read_map(cursor)?,
        proxy_lists: cursor.numbers(u32::from_le_bytes)?,
        authorities: cursor.list(Cursor::parsed)?,
        asks_dns: cursor.flag()?,
        dns_wait_ms: cursor.u32()?,
        ..policy
    })
}

fn read_source(cursor: &mut Cursor<'_>, version: u32) -> Option<SiteSource> {
    let url = cursor.text(|url| !url.is_empty())?;
    let source = SiteSource {
        state: cursor.one_of(&[CopyState::Missing, CopyState::Held, CopyState::Doubted])?,
        received: cursor.time()?,
        modified: cursor.time()?,
        expires: cursor.time()?,
        addresses: read_map(cursor)?,
        ..SiteSource::missing(
            &url,
            if url.ends_with(WELL_KNOWN_PATH) { SourceKind::Document } else { SourceKind::List },
        )
    };
    if version == 1 {
        return Some(source);
    }
    Some(SiteSource {
        kind: cursor.one_of(&[SourceKind::Document, SourceKind::List, SourceKind::Keys])?,
        selection: cursor.text(|_| true)?,
        keys: cursor.list(read_key)?,
        ..source
    })
}

fn read_key(cursor: &mut Cursor<'_>) -> Option<Key> {
    Some(Key {
        public: cursor.array()?,
        thumbprint: cursor.text(|_| true)?,
        kid: Some(cursor.text(|_| true)?).filter(|kid| !kid.is_empty()),
        not_before: cursor.time()?,
        expires: cursor.time()?,
    })
}

fn read_profile(cursor: &mut Cursor<'_>) -> Option<Profile> {
    let origin = cursor.text(|origin| !origin.is_empty())?;
    Some(Profile { origin, category: cursor.text(is_category)?, enforce: cursor.flag()? })
}

fn read_service(cursor: &mut Cursor<'_>, version: u32, is_complete: &[bool]) -> Option<SiteService> {
    use Completeness::{Document, Lists, ListsAndDns, NotInDocument, Partial};
    let mut service = SiteService {
        name: cursor.text(is_name)?,
        family: false,
        profile: cursor.u32()?,
        completeness: cursor.one_of(&[NotInDocument, Partial, Document, Lists])?,
        bindings: cursor.list(|cursor| Some((cursor.u32()?, cursor.u32()?)))?,
        evidence: if version == 1 { 0 } else { cursor.u32()? },
        robots: Default::default(),
    };
    if *is_complete.get(service.evidence as usize)? && service.completeness == Partial {
        service.completeness = ListsAndDns;
    }
    // Only a document can make a service exhaustive, or fail to list it.
    (!service.bindings.is_empty() || !matches!(service.completeness, NotInDocument | Document)).then_some(service)
}

/// Reads the evidence, and its flag for being complete.
fn read_evidence(cursor: &mut Cursor<'_>, sources: &[SiteSource]) -> Option<(SharedEvidence, bool)> {
    let (prefixes, hosts, operator_hosts) =
        (read_map(cursor)?, cursor.list(Cursor::parsed)?, cursor.list(Cursor::parsed)?);
    let signers = cursor.list(|cursor| {
        let source = cursor.u32()?;
        Some((sources.get(source as usize)?.url.clone(), Some(source)))
    })?;
    let (is_complete, shared) = (cursor.flag()?, cursor.flag()?);
    Some((SharedEvidence { prefixes, hosts, operator_hosts, signers, shared, hosted_browser: shared }, is_complete))
}

fn read_rule(cursor: &mut Cursor<'_>) -> Option<RuleSpec> {
    Some(RuleSpec {
        name: cursor.text(is_category)?,
        action: cursor.one_of(&[RuleAction::Reject, RuleAction::Allow, RuleAction::Grant])?,
        outcomes: Outcomes(u8::from_le_bytes(cursor.array()?)),
        subjects: Subjects {
            services: cursor.ascending(u32::from_le_bytes)?,
            categories: cursor.list(|cursor| cursor.text(is_category))?,
            robots_names: Vec::new(),
        },
        paths: cursor.list(|cursor| cursor.text(|path| path.starts_with('/')))?,
        ..RuleSpec::default()
    })
}

fn read_map(cursor: &mut Cursor<'_>) -> Option<Ranges> {
    Some(Ranges { ipv4: read_ranges(cursor, u32::from_le_bytes)?, ipv6: read_ranges(cursor, u128::from_le_bytes)? })
}

fn read_ranges<A: Ord, const N: usize>(cursor: &mut Cursor<'_>, decode: fn([u8; N]) -> A) -> Option<Vec<(A, u32)>> {
    let (starts, prefixes) = (cursor.ascending(decode)?, cursor.numbers(u32::from_le_bytes)?);
    let lengths_fit = prefixes.iter().all(|&prefix| usize::from(Governing(prefix).length()) <= 8 * N);
    (lengths_fit && prefixes.len() == starts.len()).then(|| starts.into_iter().zip(prefixes).collect())
}

fn references_are_valid(site: &Site) -> bool {
    let is_set_list = |number: u32| (number as usize) < site.set_lists.len();
    let is_source = |number: u32| (number as usize) < site.sources.len();
    let source_is_valid = |SiteSource { addresses, .. }: &SiteSource| {
        let mut prefixes = addresses.ipv4.iter().map(|range| range.1).chain(addresses.ipv6.iter().map(|range| range.1));
        prefixes.all(|prefix| is_set_list(Governing(prefix).set_list()))
    };
    let service_is_valid = |service: &SiteService| {
        (service.profile as usize) < site.profiles.len()
            && service.bindings.iter().all(|&(source, sets)| is_source(source) && is_set_list(sets))
    };
    site.sources.iter().all(source_is_valid)
        && site.services.iter().all(service_is_valid)
        && site.policy.proxy_lists.iter().copied().all(is_source)
}
