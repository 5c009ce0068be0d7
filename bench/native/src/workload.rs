//! The requests of a benchmark, with the verdict that each must get.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use anyhow::Context;
use fastrand::Rng;
use ipnet::IpNet;
use sailcheck_core::{Bundle, Outcome, Reason, Request};

use crate::real::{RealData, tokens};
use crate::site::{Name, Scale, Site, public_address};

const REQUESTS: usize = 8192;

pub const KINDS: [&str; 4] = ["browsers", "genuine", "impostors", "mix"];

#[derive(serde::Serialize)]
pub struct Workload {
    #[serde(flatten)]
    pub site: Site,
    /// By kind. Of a mix, 90% are browsers, 7% genuine and 3% impostors.
    pub requests: BTreeMap<&'static str, Vec<Sample>>,
    /// Headers of 60 KB, each aimed at one part of the scan.
    pub hostile: BTreeMap<&'static str, String>,
}

#[derive(Clone, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sample {
    pub ip: String,
    pub user_agent: String,
    pub outcome: &'static str,
    pub service: Option<String>,
}

impl Workload {
    pub fn new(real: &RealData, scale: Scale) -> anyhow::Result<Self> {
        let rng = &mut Rng::with_seed(1);
        let site = Site::new(real, scale, rng)?;
        let maker = Maker::new(real, &site)?;
        let mut requests = BTreeMap::new();
        for (kind, shares) in KINDS.into_iter().zip([(100, 100), (0, 100), (0, 0), (90, 97)]) {
            let sample = || match rng.u8(..100) {
                roll if roll < shares.0 => maker.browser(rng),
                roll => maker.crawler(roll < shares.1, rng),
            };
            requests.insert(kind, std::iter::repeat_with(sample).flatten().take(REQUESTS).collect());
        }
        Ok(Self { hostile: hostile(&site.names, rng), site, requests })
    }
}

/// Makes requests that have at most one name among their tokens, so that the peers' simpler rules apply too.
struct Maker<'a> {
    site: &'a Site,
    bundle: Bundle,
    browsers: Vec<&'a str>,
    /// Real headers, each cut in two where its one name stood.
    frames: Vec<(&'a str, &'a str)>,
}

impl<'a> Maker<'a> {
    fn new(real: &'a RealData, site: &'a Site) -> anyhow::Result<Self> {
        let known: HashMap<String, &Name> =
            site.names.iter().map(|name| (name.name.to_ascii_lowercase(), name)).collect();
        let names_in = |header: &'a str| {
            let trimmed = tokens(header).map(|token| token.trim_matches(|c: char| !c.is_ascii_alphanumeric()));
            trimmed.filter(|token| known.contains_key(&token.to_ascii_lowercase()))
        };
        let frames = real.crawlers.iter().filter_map(|header| match names_in(header).collect::<Vec<_>>()[..] {
            [name] if tokens(header).any(|token| token == name) => header
                .split_at_checked(name.as_ptr().addr() - header.as_ptr().addr())
                .map(|(before, rest)| (before, &rest[name.len()..])),
            _ => None,
        });
        let frames: Vec<_> = frames.collect();
        frames.first().context("no real header claims a pinned name")?;
        // The list of browsers has a few crawlers in it.
        let bundle = Bundle::load(&site.bundle)?;
        let request = |user_agent| Request { address: b"", user_agent, path: b"", now: site.now };
        let is_browser = |header: &&'a str| {
            names_in(header).next().is_none() && bundle.verify(&request(header.as_bytes())).service().is_none()
        };
        let browsers = real.browsers.iter().map(String::as_str).filter(is_browser).collect();
        Ok(Self { site, bundle, browsers, frames })
    }

    fn browser(&self, rng: &mut Rng) -> Option<Sample> {
        let user_agent = (*rng.choice(&self.browsers)?).into();
        let ip = public_address(rng.u8(..4) > 0, rng).to_string();
        Some(Sample { ip, user_agent, outcome: Outcome::NoClaim.as_str(), service: None })
    }

    /// Any of the names in any real crawler's header, so that a large site's requests reach all of its tables.
    fn crawler(&self, genuine: bool, rng: &mut Rng) -> Option<Sample> {
        let (name, (before, after)) = (rng.choice(&self.site.names)?, rng.choice(&self.frames)?);
        let list = self.site.lists.get(name.list).filter(|list| !list.is_empty())?;
        let address = if genuine { address_in(rng.choice(list)?, rng) } else { public_address(rng.u8(..4) > 0, rng) };
        let outcome = match list.iter().any(|prefix| prefix.contains(&address)) {
            true => Outcome::Confirmed,
            false if name.exhaustive => Outcome::Refuted,
            false => Outcome::Unconfirmed,
        };
        let (ip, user_agent) = (address.to_string(), format!("{before}{}{after}", name.name));
        let request =
            Request { address: ip.as_bytes(), user_agent: user_agent.as_bytes(), path: b"", now: self.site.now };
        let verdict = self.bundle.verify(&request);
        let is_plain_claim = verdict.service().is_some() && !verdict.is_mention();
        // The peers know nothing of CDNs, whose addresses say nothing of a claim.
        let is_from_cdn = verdict.reasons() == [Reason::NoAddress];
        (is_plain_claim && !is_from_cdn).then(|| Sample {
            ip,
            user_agent,
            outcome: outcome.as_str(),
            service: Some(name.name.clone()),
        })
    }
}

fn address_in(prefix: &IpNet, rng: &mut Rng) -> IpAddr {
    match prefix {
        IpNet::V4(net) => (net.addr() | Ipv4Addr::from_bits(rng.u32(..)) & net.hostmask()).into(),
        IpNet::V6(net) => (net.addr() | Ipv6Addr::from_bits(rng.u128(..)) & net.hostmask()).into(),
    }
}

fn hostile(names: &[Name], rng: &mut Rng) -> BTreeMap<&'static str, String> {
    const SIZE: usize = 60_000;
    let first = &names[0].name;
    let mut fill = |piece: &dyn Fn(&str) -> String| {
        let mut header = String::new();
        while header.len() < SIZE {
            header += &piece(&names[rng.usize(..names.len())].name);
        }
        header[..SIZE].trim_end().to_owned()
    };
    BTreeMap::from([
        ("one word", fill(&|_| "a".into())),
        ("short words", fill(&|name| format!("{} ", &name[..name.len().min(4)]))),
        ("near misses", fill(&|name| format!("{name}-x "))),
        ("one name", fill(&|_| format!("{first} "))),
        ("many names", fill(&|name| format!("{name} "))),
        ("mentions", fill(&|name| format!("like {name} "))),
        ("names in a URL", fill(&|name| format!("http://{name}/"))),
    ])
}
