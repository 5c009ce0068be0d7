//! Holds back a list that suddenly changes a lot. Such a change is more often a mistake than real.

use alloc::{format, string::String, vec::Vec};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use sailcheck_core::{AddressList, Content, ListFormat, SourceSpec, Timestamp};
use serde::{Deserialize, Serialize};

use super::addresses::Addresses;

/// How long a suspicious new copy must stay published before it is accepted, in seconds.
const HOLD_BACK_TIME: i64 = 86_400;

/// How many addresses of each family are sampled to recognise a held-back copy.
const SAMPLE_SIZE: u128 = 16;

/// What is remembered about a new copy that is held back. Meanwhile the old copy confirms, but does not refute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    /// When the new copy is accepted, if it is still published then.
    until: Timestamp,
    /// Identifies the new copy. `None` matches any copy.
    outline: Option<Fingerprint>,
}

/// Enough of a list to recognise it after everyday changes, but small enough to store in a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Fingerprint {
    format: ListFormat,
    ipv4_count: u64,
    sample: Vec<IpAddr>,
}

impl Doubt {
    /// If `offered` must not replace `held` yet, returns the doubt and its cause. `earlier` is the result of the last
    /// call.
    pub fn weigh(
        spec: &SourceSpec,
        held: &[u8],
        offered: &Content,
        earlier: Option<&Self>,
        now: Timestamp,
    ) -> Option<(Self, String)> {
        let Content::List(offered) = offered else { return None };
        let Content::List(held) = spec.read(held).value? else { return None };
        let cause = cause(spec, &held, offered)?;
        let mut prefixes: Vec<_> = spec.selections.iter().flat_map(|select| offered.prefixes(select)).collect();
        prefixes.sort_unstable();
        let (format, families) = (offered.format(), Addresses::by_family(&prefixes));
        let latest = now.plus_seconds(HOLD_BACK_TIME);
        let doubt = match earlier {
            // The clock may have been set back.
            Some(Self { until, outline }) if outline.as_ref().is_none_or(|outline| outline.fits(format, &families)) => {
                Self { until: latest.min(*until), outline: outline.clone() }
            }
            _ => Self { until: latest, outline: Some(Fingerprint::new(format, &families)) },
        };
        (now < doubt.until).then_some((doubt, cause))
    }

    /// When the new copy is accepted, if it is still published then.
    pub fn until(&self) -> Timestamp {
        self.until
    }

    /// Ends the wait for the copy that is held back, and for no other.
    pub(super) fn accepted(doubt: Option<Self>, now: Timestamp) -> Self {
        Self { until: now, outline: doubt.and_then(|doubt| doubt.outline) }
    }
}

impl Fingerprint {
    fn new(format: ListFormat, [ipv4, ipv6]: &[Addresses; 2]) -> Self {
        let sample = ipv4.sample(SAMPLE_SIZE).map(|bits| Ipv4Addr::from_bits(bits as u32).into());
        let sample = sample.chain(ipv6.sample(SAMPLE_SIZE).map(|bits| Ipv6Addr::from_bits(bits).into()));
        Self { format, ipv4_count: ipv4.count() as u64, sample: sample.collect() }
    }

    /// Whether a list is close enough to this one to replace it, by the checks of [`cause`].
    fn fits(&self, format: ListFormat, [ipv4, ipv6]: &[Addresses; 2]) -> bool {
        let is_kept = |is_ipv6: bool, addresses: &Addresses| {
            let sample = || self.sample.iter().filter(|address| address.is_ipv6() == is_ipv6);
            !has_lost_too_much(sample().count() as u128, sample().filter(|&&at| addresses.contains(at)).count() as u128)
        };
        format == self.format
            && is_kept(false, ipv4)
            && is_kept(true, ipv6)
            && !has_grown_too_much(self.ipv4_count.into(), ipv4.count())
    }
}

/// Why the new list is suspicious, if it is. Each selection is checked separately, because each serves different names.
fn cause(spec: &SourceSpec, held: &AddressList, offered: &AddressList) -> Option<String> {
    if offered.format() != held.format() {
        return Some(format!("its format changed from `{}` to `{}`", held.format(), offered.format()));
    }
    spec.selections.iter().find_map(|select| {
        let [held, offered] = [held, offered].map(|list| Addresses::by_family(&list.prefixes(select)));
        let loss = ["IPv4", "IPv6"].into_iter().zip(held.iter().zip(&offered)).find_map(|(family, (held, offered))| {
            let (had, kept) = (held.count(), held.count_shared(offered));
            let percent = (100.0 * kept as f64 / had as f64) as u8;
            has_lost_too_much(had, kept).then(|| format!("it keeps only {percent}% of the previous {family} addresses"))
        });
        let (had, has) = (held[0].count(), offered[0].count());
        loss.or_else(|| has_grown_too_much(had, has).then(|| format!("it grew from {had} to {has} IPv4 addresses")))
    })
}

fn has_lost_too_much(had: u128, kept: u128) -> bool {
    kept < had - kept
}

fn has_grown_too_much(had: u128, has: u128) -> bool {
    has > 16 * had && has > had + 65_536
}
