//! Looking up all the addresses of a log.

use std::collections::BTreeMap;
use std::net::IpAddr;

use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use sailcheck_core::{HostPattern, Hosts};

use super::Resolver;
use crate::fetcher::block_on;

/// How many lookups run at once.
const MAX_CONCURRENT_LOOKUPS: usize = 64;

/// After this many failures without any answer, the resolver counts as dead. Each further lookup would take seconds.
const FAILURES_OF_A_DEAD_RESOLVER: usize = 2 * MAX_CONCURRENT_LOOKUPS;

impl Resolver {
    /// Looks up each distinct address once, in parallel, with a progress bar on a terminal. The result has an entry for
    /// every address.
    ///
    /// No request is waiting, so neither `wait_ms` nor the lookup budget applies.
    pub fn look_up_all(
        &self,
        addresses: impl IntoIterator<Item = IpAddr>,
        patterns: &[HostPattern],
    ) -> anyhow::Result<BTreeMap<IpAddr, Hosts>> {
        let mut found: BTreeMap<_, _> = addresses.into_iter().map(|address| (address, Hosts::failed())).collect();
        // Shuffle the addresses, so that one network with broken name servers does not look like a dead resolver.
        let mut addresses: Vec<_> = found.keys().copied().collect();
        fastrand::Rng::with_seed(0).shuffle(&mut addresses);

        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} addresses looked up in DNS")?;
        let progress = ProgressBar::new(addresses.len() as u64).with_style(style);
        let look_up = |address| async move { (address, self.0.servers.look_up(address, patterns).await) };
        let mut results = stream::iter(addresses).map(look_up).buffer_unordered(MAX_CONCURRENT_LOOKUPS);
        let (mut answered, mut failed) = (0, 0);
        block_on(async {
            while let Some((address, hosts)) = results.next().await {
                *if hosts.is_answered() { &mut answered } else { &mut failed } += 1;
                found.insert(address, hosts);
                progress.inc(1);
                if answered == 0 && failed == FAILURES_OF_A_DEAD_RESOLVER {
                    break;
                }
            }
        })?;
        progress.finish_and_clear();
        Ok(found)
    }
}
