//! A site of the model as a configuration and its sources.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ed25519_dalek::{Signer, SigningKey};
use ipnet::IpNet;
use sailcheck_core::HeldCopy;
use sailcheck_test_support::model::{CopyState, Document, Entry, Robots, Rule, Service, Site};

use crate::{HEAD, NOW, compiled};

/// Each source's URL, body and state.
type Sources = Vec<(String, String, CopyState)>;

pub fn bundle_of(site: &Site) -> Vec<u8> {
    let mut sources = Sources::new();
    let mut proxies = texts(&site.proxies);
    if let Some((prefixes, state)) = &site.proxy_list {
        proxies.push("https://proxies.example/list".into());
        sources.push(("https://proxies.example/list".into(), texts(prefixes).join("\n"), *state));
    }
    let mut config = format!(
        "[policy]\nmode = {:?}\nauthorities = ['site.example']\nexempt_tokens = {:?}\nproxies = {proxies:?}\ncdns = {:?}\n",
        mode(site.enforce),
        site.exempt_tokens,
        Vec::from_iter(site.cdns.iter().map(|_| "cloudflare")),
    );
    site.entries.iter().enumerate().for_each(|(index, entry)| write_entry(&mut config, &mut sources, index, entry));
    site.robots.iter().enumerate().for_each(|(index, robots)| write_robots(&mut config, &mut sources, index, robots));
    site.rules.iter().enumerate().for_each(|(index, rule)| write_rule(&mut config, index, rule));

    let held = sources.iter().filter(|source| source.2 != CopyState::Missing).map(|(url, body, state)| {
        let lifetime = if url.ends_with("/list") {
            7 * 86_400
        } else if url.ends_with("/robots.txt") {
            86_400
        } else {
            3600
        };
        let received = NOW.plus_seconds(if *state == CopyState::Expired { -lifetime } else { 1 - lifetime });
        HeldCopy { doubted: *state == CopyState::Doubted, ..HeldCopy::new(url, body.as_bytes(), Some(received)) }
    });
    compiled(&config, &held.collect::<Vec<_>>())
}

fn write_entry(config: &mut String, sources: &mut Sources, index: usize, entry: &Entry) {
    let (origin, Entry { names, category, .. }) = (format!("https://{}x.example", entry.origin), entry);
    let common =
        format!("origin = {origin:?}\nservices = {names:?}\ncategory = {category:?}\nmode = {:?}", mode(entry.enforce));
    let mut table = |name: &str, keys: String| writeln!(config, "[[{name}]]\n{common}\n{keys}").unwrap();
    table("names", String::new());
    if let Some((document, state)) = &entry.document {
        table("publishers", String::new());
        sources.push((format!("{origin}/.well-known/sail"), text_of(document), *state));
    }
    for (number, (prefixes, state)) in entry.lists.iter().enumerate() {
        let url = format!("{origin}/{index}/{number}/list");
        table("lists", format!("urls = [{url:?}]\nexhaustive = {}", entry.lists_exhaustive));
        sources.push((url, texts(prefixes).join("\n"), *state));
    }
    if let Some(domain) = &entry.domain {
        table("hosts", format!("patterns = [{domain:?}]\nexhaustive = {}", entry.hosts_exhaustive));
    }
    if entry.signs {
        table("signers", format!("agent = {:?}", agent(index)));
        let x = BASE64_URL_SAFE_NO_PAD.encode(key(index).verifying_key());
        let keys = serde_json::json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "k", "x": x}]});
        sources.push((agent(index), keys.to_string(), CopyState::Held));
    }
}

fn write_robots(config: &mut String, sources: &mut Sources, index: usize, robots: &Robots) {
    let url = format!("https://{index}.example/robots.txt");
    let hosts = robots.host.map(|host| format!("hosts = [{host:?}]")).unwrap_or_default();
    writeln!(config, "[[robots]]\nurl = {url:?}\n{hosts}").unwrap();
    let mut file = String::new();
    for group in &robots.groups {
        group.names.iter().for_each(|name| writeln!(file, "User-agent: {name}").unwrap());
        group.lines.iter().for_each(|(key, value)| writeln!(file, "{key}: {value}").unwrap());
    }
    sources.push((url, file, robots.state));
}

fn write_rule(config: &mut String, index: usize, rule: &Rule) {
    let Rule { services, categories, except, outcomes, hosts, paths, query_keys, action, .. } = rule;
    let lists = format!(
        "services = {services:?}\ncategories = {categories:?}\nexcept = {except:?}\noutcomes = {outcomes:?}\n\
         hosts = {hosts:?}\npaths = {paths:?}\nquery_keys = {query_keys:?}\nnetworks = {:?}",
        texts(&rule.networks)
    );
    let lines = lists.lines().filter(|line| !line.ends_with("[]")).map(String::from);
    let lines = lines
        .chain(rule.robots_txt.then(|| "robots_txt = 'disallowed'".into()))
        .chain(rule.mode.map(|mode| format!("mode = {mode:?}")))
        .chain(rule.status.map(|status| format!("status = {status}")))
        .chain((*action == "limit").then(|| "rate = '1/day'".into()));
    writeln!(config, "[[rules]]\nname = '{index}'\naction = {action:?}\n{}", Vec::from_iter(lines).join("\n")).unwrap();
}

/// The headers of a request to site.example that names an entry's signer, and is signed by it or by a stranger.
pub fn signature_headers(entry: usize, is_valid: bool) -> [(&'static str, String); 3] {
    let (agent, now) = (format!("{:?}", agent(entry)), NOW.millis() / 1000);
    let input = format!(r#"("@authority" "signature-agent");created={now};expires={now};keyid="k";tag="web-bot-auth""#);
    let base = format!("\"@authority\": site.example\n\"signature-agent\": {agent}\n\"@signature-params\": {input}");
    let signature = BASE64_STANDARD.encode(key(if is_valid { entry } else { 99 }).sign(base.as_bytes()).to_bytes());
    [("Signature-Agent", agent), ("Signature-Input", format!("s={input}")), ("Signature", format!("s=:{signature}:"))]
}

fn agent(entry: usize) -> String {
    format!("https://signer.example/{entry}")
}

fn key(entry: usize) -> SigningKey {
    SigningKey::from_bytes(&[entry as u8; 32])
}

fn mode(enforce: bool) -> &'static str {
    if enforce { "enforce" } else { "observe" }
}

fn texts(prefixes: &[IpNet]) -> Vec<String> {
    prefixes.iter().map(|prefix| prefix.trunc().to_string()).collect()
}

fn text_of(document: &Document) -> String {
    let keys = |prefixes: &[IpNet]| {
        let (ipv4, ipv6): (Vec<_>, Vec<_>) = prefixes.iter().map(IpNet::to_string).partition(|text| text.contains('.'));
        format!("ipv4_prefixes = {ipv4:?}\nipv6_prefixes = {ipv6:?}")
    };
    let mut text = String::from(HEAD);
    for (index, set) in document.sets.iter().enumerate() {
        writeln!(text, "[[prefix_sets]]\nname = \"s{index}\"\nexclusive = {}\n{}", set.exclusive, keys(&set.prefixes))
            .unwrap();
    }
    for Service { name, exhaustive, sets, prefixes } in &document.services {
        let sets: Vec<String> = sets.iter().map(|index| format!("S{index}")).collect();
        writeln!(
            text,
            "[[services]]\nname = {name:?}\nexhaustive = {exhaustive}\nprefix_sets = {sets:?}\n{}",
            keys(prefixes)
        )
        .unwrap();
    }
    text
}
