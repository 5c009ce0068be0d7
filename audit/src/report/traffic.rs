//! The parts of the report that tell what really happened: who was refused, who sent visitors, who was busiest.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use sailcheck_core::{Bundle, Prefix, Timestamp};
use serde::Serialize;

use super::{ServiceReport, optional_rfc3339};
use crate::client::{masked_length, network_of};
use crate::counts::Traffic;
use crate::tallies::{FEWEST_FROM_A_BUSY_NETWORK, PathCount, Refusals, UnknownCrawler, Visitors, one_line};
use crate::trust::Trust;
use crate::words::timestamp;

const PATHS_OF_A_REFUSAL: usize = 10;
const BUSY_NETWORKS: usize = 20;

/// The requests of one genuine crawler that the server refused for one cause.
#[derive(Serialize)]
pub struct Refusal {
    pub service: String,
    /// The rule that rejects these requests. `None` if the server itself refused them, or a rule that no longer exists.
    pub rule: Option<String>,
    pub status: Option<u16>,
    pub requests: u64,
    #[serde(serialize_with = "optional_rfc3339")]
    pub first: Option<Timestamp>,
    #[serde(serialize_with = "optional_rfc3339")]
    pub last: Option<Timestamp>,
    pub paths: Vec<PathCount>,
}

/// What an operator's crawlers took, and the visits that its products sent.
#[derive(Default, Serialize)]
pub struct Referral {
    pub origin: String,
    /// Without impostors.
    #[serde(flatten)]
    pub traffic: Traffic,
    /// A lower bound, since apps often send no referrer.
    pub visits: u64,
    /// Whether the catalogue knows a product by which it sends visitors.
    #[serde(skip)]
    pub has_products: bool,
}

/// A network whose requests name no crawler.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BusyNetwork {
    pub network: Prefix,
    /// The address that sent most of them, where one clearly did.
    pub address: Option<IpAddr>,
    #[serde(flatten)]
    pub traffic: Traffic,
    /// One of the `User-Agent` values that the network sent.
    pub user_agent: String,
}

/// `name_of` gives a crawler's name by its index.
pub fn refusals(refusals: Refusals, name_of: impl Fn(usize) -> String) -> Vec<Refusal> {
    let refusals = refusals.0.into_ranking().map(|(cause, requests, refused)| {
        let paths = refused.paths.into_ranking().take(PATHS_OF_A_REFUSAL);
        Refusal {
            service: name_of(cause.service),
            rule: cause.rule,
            status: cause.status,
            requests,
            first: refused.times.map(|(first, _)| timestamp(first)),
            last: refused.times.map(|(_, last)| timestamp(last)),
            paths: paths.map(|(path, requests, ())| PathCount::new(&path, requests)).collect(),
        }
    });
    refusals.collect()
}

/// `visits` is by index in `referrers`, which are origins.
pub fn referrals(
    services: &[ServiceReport],
    unconfigured: &[UnknownCrawler],
    referrers: &[String],
    visits: &BTreeMap<usize, u64>,
) -> Vec<Referral> {
    let mut by_origin = BTreeMap::<&String, Referral>::new();
    let configured = services.iter().map(|service| (&service.origin, service.own.traffic));
    for (origin, traffic) in configured.chain(unconfigured.iter().map(|crawler| (&crawler.origin, crawler.traffic))) {
        if let Some(origin) = origin.as_ref().filter(|_| traffic.requests > 0) {
            by_origin.entry(origin).or_default().traffic += traffic;
        }
    }
    for (&index, visits) in visits {
        by_origin.entry(&referrers[index]).or_default().visits += visits;
    }
    let named = |(origin, referral): (&String, Referral)| Referral {
        origin: origin.clone(),
        has_products: referrers.contains(origin),
        ..referral
    };
    let mut referrals: Vec<_> = by_origin.into_iter().map(named).collect();
    referrals.sort_by_key(|referral| Reverse((referral.traffic.requests, referral.visits)));
    referrals
}

/// A proxy's network is left out, since its requests are everybody's.
pub fn busy_networks(visitors: Visitors, bundle: &Bundle, trust: &Trust) -> Vec<BusyNetwork> {
    let balancers: BTreeSet<_> = trust.balancers().map(network_of).collect();
    let busy = visitors.0.into_ranking().take_while(|&(_, requests, _)| requests >= FEWEST_FROM_A_BUSY_NETWORK);
    let networks = busy.filter_map(|(_, requests, visitor)| {
        let (leader, lead) = visitor.leader?;
        let is_one_client = lead * 2 > requests && !(trust.is_masked() && masked_length(leader).is_some());
        let is_proxy = bundle.takes_for_proxy(leader) || balancers.contains(&network_of(leader));
        (!is_proxy).then(|| BusyNetwork {
            network: network_of(leader),
            address: is_one_client.then_some(leader),
            traffic: visitor.traffic,
            user_agent: one_line(&visitor.user_agent.unwrap_or_default()),
        })
    });
    networks.take(BUSY_NETWORKS).collect()
}
