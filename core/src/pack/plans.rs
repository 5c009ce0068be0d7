//! The fields that depend on the state of the sources. They are computed again when a source is carried over.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::addresses::{self, Ranges};
use crate::Prefix;
use crate::verify::address::ClientKind;
use crate::verify::bundle::records::{CopyState, NO_TIME, OwnedTables, SourceRecord};

pub(super) fn update(tables: &mut OwnedTables) {
    let source = |index: u32| tables.sources.get(index as usize);
    for service in &mut tables.services {
        let own = service.bindings.of(&tables.bindings).iter().filter_map(|binding| source(binding.source.get()));
        let (state, expires) = weakest(own);
        (service.state, service.expires) = (state, expires.into());
    }

    let proxy_lists = tables.policy.proxy_lists.of(&tables.numbers).iter().filter_map(|list| source(list.get()));
    let (state, expires) = weakest(proxy_lists.clone());
    let proxies = proxy_lists.map(|list| list.addresses).chain([tables.policy.proxies]);
    let proxies = proxies.flat_map(|map| tables.ranges(map).prefixes());
    let kinds = client_kinds([
        (ClientKind::Public, addresses::everything().into()),
        (ClientKind::Cdn, tables.ranges(tables.policy.cdns).prefixes().collect()),
        (ClientKind::Private, tables.policy.space.prefixes_without_clients()),
        (ClientKind::Proxy, proxies.collect()),
    ]);
    tables.policy.proxies_known_until = if state == CopyState::Held { expires } else { NO_TIME }.into();
    tables.policy.client_kinds = tables.add_ranges(&kinds);
}

/// The worst state and the earliest expiry.
fn weakest<'s>(sources: impl Iterator<Item = &'s SourceRecord>) -> (CopyState, i64) {
    sources.fold((CopyState::Held, i64::MAX), |(state, expires), source| {
        (state.min(source.state), expires.min(source.expires.get()))
    })
}

/// Where prefixes of several kinds hold an address, the later kind wins, however short its prefix is.
fn client_kinds(layers: [(ClientKind, Vec<Prefix>); 4]) -> Ranges {
    let mut kinds = BTreeMap::new();
    for (kind, prefixes) in layers {
        kinds.extend(prefixes.into_iter().map(|prefix| (prefix, kind as u32)));
    }
    let mut enclosing: Vec<(Prefix, u32)> = Vec::new();
    let winners = kinds.into_iter().filter(|&(prefix, kind)| {
        while enclosing.pop_if(|(outer, _)| !outer.contains(prefix)).is_some() {}
        let wins = enclosing.last().is_none_or(|&(_, outer)| kind > outer);
        enclosing.extend(wins.then_some((prefix, kind)));
        wins
    });
    Ranges::of(winners)
}
