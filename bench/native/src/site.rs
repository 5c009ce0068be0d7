//! The names and prefixes that a benchmark's site pins, and their bundle.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Context;
use fastrand::Rng;
use ipnet::IpNet;
use sailcheck_core::{Bundle, Config, HeldCopy, Outcome, Request, Space, Timestamp, compile};

use crate::real::{RealData, prefixes_in, tokens};

const BASE_NAMES: usize = 600;
const NAMES_AN_OPERATOR: usize = 10;
const PREFIXES_AN_OPERATOR: usize = 50;

/// The whole catalogue, with reverse DNS, signatures and a news publisher's rules.
const CATALOGUE_SITE: &str = r#"
policy = { authorities = ["example.com"] }
catalogue = { categories = ["all"] }
rules = [
  { name = "no-training", categories = ["ai-training"], action = "reject" },
  { name = "no-agents", categories = ["ai-user", "ai-agent"], paths = ["/api/*", "/subscribe*"], action = "reject" },
  { name = "full-text", categories = ["search"], paths = ["/articles/*"], action = "grant" },
]
"#;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Catalogue,
    /// 600 names and 3,000 prefixes.
    Base,
}

impl Scale {
    pub const ALL: [Self; 2] = [Self::Catalogue, Self::Base];

    pub fn name(self) -> &'static str {
        match self {
            Self::Catalogue => "catalogue",
            Self::Base => "base",
        }
    }
}

#[derive(serde::Serialize)]
pub struct Site {
    /// When every source was received.
    pub now: Timestamp,
    pub names: Vec<Name>,
    #[serde(serialize_with = "as_text")]
    pub lists: Vec<Vec<IpNet>>,
    #[serde(skip)]
    pub bundle: Vec<u8>,
}

#[derive(serde::Serialize)]
pub struct Name {
    pub name: String,
    pub origin: String,
    /// Its place in `lists`.
    pub list: usize,
    /// Whether an address outside the list is refuted, rather than unconfirmed.
    pub exhaustive: bool,
}

fn as_text<S: serde::Serializer>(lists: &[Vec<IpNet>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lists.iter().map(|list| list.iter().map(IpNet::to_string).collect::<Vec<_>>()))
}

impl Site {
    pub fn new(real: &RealData, scale: Scale, rng: &mut Rng) -> anyhow::Result<Self> {
        match scale {
            Scale::Catalogue => Self::of_catalogue(real, rng),
            Scale::Base => Self::of_size(real, BASE_NAMES, rng),
        }
    }

    /// A source without a real copy gets as many prefixes as another scale's operator.
    fn of_catalogue(real: &RealData, rng: &mut Rng) -> anyhow::Result<Self> {
        let config = parse_config(CATALOGUE_SITE)?;
        let mut body = |url| real.published.get(url).cloned().unwrap_or_else(|| lines(&invented_list(real, rng)));
        let bodies: Vec<_> = config.sources().iter().map(|source| (source.url.clone(), body(&source.url))).collect();
        Self::compile(&config, &bodies)
    }

    /// Real names and prefixes as far as they go, and then ones of the same shape.
    fn of_size(real: &RealData, count: usize, rng: &mut Rng) -> anyhow::Result<Self> {
        let mut prefixes = real.prefixes.clone();
        rng.shuffle(&mut prefixes);
        let mut real_lists = prefixes.chunks_exact(PREFIXES_AN_OPERATOR);
        let (mut config, mut bodies) = (String::new(), Vec::new());
        for (number, names) in names(real, count, rng).chunks(NAMES_AN_OPERATOR).enumerate() {
            let origin = format!("https://operator{number}.example");
            let url = format!("{origin}/list.txt");
            writeln!(
                config,
                "[[lists]]\norigin = {origin:?}\nservices = {names:?}\nurls = [{url:?}]\nexhaustive = true"
            )?;
            bodies.push((url, lines(&real_lists.next().map_or_else(|| invented_list(real, rng), Vec::from))));
        }
        Self::compile(&parse_config(&config)?, &bodies)
    }

    fn compile(config: &Config, bodies: &[(String, String)]) -> anyhow::Result<Self> {
        let now = Timestamp::from_millis(SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis().try_into()?);
        let held: Vec<_> = bodies.iter().map(|(url, body)| HeldCopy::new(url, body.as_bytes(), Some(now))).collect();
        let bytes = compile(config, &held, now).value.context("the bundle is too large")?;
        let bundle = Bundle::load(&bytes)?;
        let (mut names, mut lists) = (Vec::new(), Vec::<Vec<IpNet>>::new());
        let candidates: std::collections::BTreeMap<&str, Vec<IpNet>> =
            bodies.iter().map(|(url, body)| (url.as_str(), prefixes_in(body).collect())).collect();
        for service in bundle.services() {
            // An entry may select a part of a list.
            let is_selected = |prefix: &&IpNet| {
                let address = prefix.addr().to_string();
                let request =
                    Request { address: address.as_bytes(), user_agent: service.name().as_bytes(), path: b"", now };
                bundle.verify(&request).outcome() == Outcome::Confirmed
            };
            let listed = service.sources().filter_map(|source| candidates.get(source.url())).flatten();
            let list: Vec<IpNet> = listed.filter(is_selected).copied().collect();
            let place = lists.iter().rposition(|other| *other == list).unwrap_or(lists.len());
            lists.extend((place == lists.len()).then_some(list));
            let (name, origin) = (service.name().into(), service.origin().into());
            names.push(Name { name, origin, list: place, exhaustive: service.is_exhaustive() });
        }
        Ok(Self { now, names, lists, bundle: bytes })
    }
}

fn parse_config(text: &str) -> anyhow::Result<Config> {
    let checked = Config::parse(text.as_bytes());
    checked.value.with_context(|| format!("the configuration is invalid: {:?}", checked.diagnostics.first()))
}

fn lines(prefixes: &[IpNet]) -> String {
    prefixes.iter().map(|prefix| format!("{prefix}\n")).collect()
}

/// The product names of real crawlers that no browser sends. Each further name joins halves of two of them.
pub fn names(real: &RealData, count: usize, rng: &mut Rng) -> Vec<String> {
    let of_browsers = real
        .browsers
        .iter()
        .flat_map(|header| header.split(|c: char| !c.is_ascii_alphanumeric()).chain(tokens(header)));
    let mut taken: BTreeSet<String> = of_browsers.map(str::to_ascii_lowercase).collect();
    let is_name = |token: &str| {
        let ends_are_letters = token.trim_matches(|c: char| !c.is_ascii_alphabetic()) == token;
        let can_be_configured =
            || parse_config(&format!("names = [{{ origin = 'a.example', services = ['{token}'] }}]")).is_ok();
        ends_are_letters
            && token.len() >= 4
            && token.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && can_be_configured()
    };
    let mut names: Vec<String> = Vec::new();
    for header in &real.crawlers {
        let is_product =
            |token: &&str| header.contains(&format!("{token}/")) && !header.contains(&format!("/{token}/"));
        let mut products = tokens(header).filter(|token| is_name(token)).filter(is_product);
        names.extend(products.find(|token| taken.insert(token.to_ascii_lowercase())).map(String::from));
    }
    rng.shuffle(&mut names);
    let real_count = names.len();
    while names.len() < count {
        let [first, second] = [(); 2].map(|()| &names[rng.usize(..real_count)]);
        let name = format!("{}{}", &first[..first.len() / 2], &second[second.len() / 2..]);
        names.extend((is_name(&name) && taken.insert(name.to_ascii_lowercase())).then_some(name));
    }
    names.truncate(count);
    names
}

/// Random public prefixes, with the families and lengths of real ones.
pub fn invented_list(real: &RealData, rng: &mut Rng) -> Vec<IpNet> {
    let mut invent = || {
        let model = rng.choice(&real.prefixes)?;
        let prefix = IpNet::new(public_address(model.addr().is_ipv4(), rng), model.prefix_len()).ok()?.trunc();
        Some(prefix).filter(|prefix| prefix.prefix_len() >= 20)
    };
    std::iter::repeat_with(&mut invent).flatten().take(PREFIXES_AN_OPERATOR).collect()
}

pub fn public_address(ipv4: bool, rng: &mut Rng) -> IpAddr {
    loop {
        let address = match ipv4 {
            true => IpAddr::V4(Ipv4Addr::from_bits(rng.u32(1 << 24..192 << 24))),
            false => IpAddr::V6(Ipv6Addr::from_bits(rng.u128(0x2a00 << 112..0x2a06 << 112))),
        };
        if Space::Public.holds_client(address) {
            return address;
        }
    }
}
