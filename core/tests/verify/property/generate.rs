//! Random sites and requests, drawn from so few values that they often meet.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use fastrand::Rng;
use ipnet::IpNet;
use sailcheck_test_support::model::{CopyState, Document, Entry, Group, PrefixSet, Robots, Rule, Service, Site, TOOL};

/// Names that lie inside each other, hold punctuation, look like the rulings' own words, or differ only late.
const NAMES: &[&str] = &[
    "ExampleBot",
    "ExampleBot-News",
    "Example-Fetcher",
    "bot",
    "Bo",
    "j",
    "a.b",
    "a-b-c-d",
    "Bot!",
    "+Bot",
    "-.-",
    "with",
    "http",
    "Bothttp",
    "9",
    "Googlebot",
    "Googlebot2",
    "abcdefgh",
    "abcdefghijklmnop",
    "abcdefghijklmnoq",
    "abcdefghijklmnopq",
    "a^b",
    "a~b",
    "meta-externalagent",
    "meta-externalfetcher",
    "archive.org_bot",
    "Yeti",
    "Slurp",
    "a-name-that-is-longer-than-thirty-two-bytes-1",
    "a-name-that-is-longer-than-thirty-two-bytes-2",
    "OneRunOfLettersThatIsLongerThanTheSixtyFourBytesOfTheWindowInWhichWeScan",
];

const GLUE: &[&[u8]] = &[
    b" ",
    b" ",
    b" ",
    b"  ",
    b"/",
    b"/1.0 ",
    b"; ",
    b"(",
    b")",
    b",",
    b"\"",
    b"<",
    b">",
    b"[",
    b"]",
    b"\t",
    b"\r\n",
    b"-",
    b".",
    b"+",
    b"_",
    b":",
    b"=",
    b"@",
    b"`",
    b"{",
    b"\\",
    b"\0",
    b"\x7f",
    b"\xa1",
    b"\xc1",
    b"\xe1",
    b"\x10",
    b"s",
    b"Z",
    b"0",
    b"://",
    b"http://",
    b"HTTPS://",
    b"http:/",
    b" like ",
    b"LIKE  ",
    b" compatible with ",
    b"with ",
    b"Mozilla/5.0 (X11; Linux x86_64) ",
];

/// The model reads these as every server does. `spellings.rs` has the stranger ones.
pub const TARGETS: &[&str] = &[
    "/",
    "/robots.txt",
    "/a",
    "/a/",
    "/a?/b/",
    "/A",
    "/ab",
    "/b/c",
    "/B/c",
    "/b%2Fc",
    "/b/../a",
    "/x/../b/c",
    "/x/c/d",
    "/b/c/d.pdf",
    "/a?sort=1",
    "/b/c?x&%73ort",
    "/a?SORT",
    "/?x;page=2",
    "/?sort[]=1&page",
    "/?resort",
    "tangled",
    "",
];
pub const HOSTS: &[&str] =
    &["a.example", "A.Example.:8443", "b.a.example", "ba.example", "other.example", "x@a.example", ""];

const CLOUDFLARE: &str = "104.16.0.0/13";

pub fn some<T>(most: usize, rng: &mut Rng, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..=most)).map(|_| make(rng)).collect()
}

/// Mostly none.
fn few<T>(rng: &mut Rng, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..rng.choice([0, 0, 0, 0, 1, 2]).unwrap()).map(|_| make(rng)).collect()
}

pub fn site(rng: &mut Rng) -> Site {
    // The scan takes other paths where every name is long, so some sites have no short one.
    let shortest = rng.choice([1, 1, 4, 5, 8]).unwrap();
    let longest_run = |name: &str| name.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max().unwrap().max(1);
    let mut names: Vec<&str> = NAMES.iter().copied().filter(|name| longest_run(name) >= shortest).collect();
    rng.shuffle(&mut names);
    let groups = names.chunks(3).take(rng.usize(1..6)).enumerate();
    let entries: Vec<_> = groups.map(|(index, names)| entry(index, names, rng)).collect();
    let mut rules = some(rng.choice([0, 3, 6, 40]).unwrap(), rng, |rng| rule(&entries, rng));
    if let Some(rule) = rng.choice(&mut rules).filter(|_| rng.bool()) {
        rule.categories.push("tool");
    }
    let hosts = Vec::from_iter([None, Some("a.example"), Some("*.example")].into_iter().filter(|_| rng.bool()));
    let robots = Vec::from_iter(hosts.into_iter().map(|host| robots(host, &entries, rng)));
    rules.iter_mut().for_each(|rule| rule.robots_txt = !robots.is_empty() && rng.u8(..3) == 0);
    Site {
        enforce: rng.bool(),
        exempt_tokens: some(2, rng, |rng| rng.choice(&names).unwrap().to_string()),
        proxies: few(rng, prefix),
        proxy_list: (rng.u8(..4) == 0).then(|| (vec![prefix(rng)], copy_state(rng))),
        cdns: some(1, rng, |_| CLOUDFLARE.parse().unwrap()),
        entries,
        rules,
        robots,
    }
}

fn entry(index: usize, names: &[&str], rng: &mut Rng) -> Entry {
    let bare = Entry {
        origin: rng.usize(..2),
        names: names.iter().map(|&name| name.into()).collect(),
        category: rng.choice(["search", "ads"]).unwrap(),
        enforce: rng.bool(),
        signs: rng.u8(..3) == 0,
        ..Entry::default()
    };
    if rng.u8(..3) == 0 {
        let state = Some(copy_state(rng)).filter(|&state| state != CopyState::Doubted).unwrap_or(CopyState::Held);
        return Entry { origin: 2 + index, document: Some((document(names, rng), state)), ..bare };
    }
    let lists = some(2, rng, |rng| ([vec![prefix(rng)], some(2, rng, prefix)].concat(), copy_state(rng)));
    let domain = rng.bool().then(|| domain(index));
    Entry { lists_exhaustive: rng.bool(), hosts_exhaustive: domain.is_some() && rng.bool(), lists, domain, ..bare }
}

fn domain(entry: usize) -> String {
    format!(".bots{entry}.example.net")
}

fn copy_state(rng: &mut Rng) -> CopyState {
    *[CopyState::Doubted, CopyState::Expired, CopyState::Missing].get(rng.usize(..12)).unwrap_or(&CopyState::Held)
}

fn rule(entries: &[Entry], rng: &mut Rng) -> Rule {
    let action = rng.choice(["reject", "allow", "grant", "limit"]).unwrap();
    let outcomes = ["confirmed", "refuted", "indeterminate", "unconfirmed"];
    let name = |rng: &mut Rng| rng.choice(entries).and_then(|one| rng.choice(&one.names)).unwrap().clone();
    let category = |rng: &mut Rng| rng.choice(entries).unwrap().category;
    let paths = ["/", "/a", "/a*", "/b/*", "/*/c", "/*/c/*", "/*.pdf", "/b*c*d*", "/ab", "/*b"];
    Rule {
        services: few(rng, name),
        categories: few(rng, category),
        except: few(rng, |rng| if rng.bool() { name(rng) } else { category(rng).into() }),
        outcomes: few(rng, |rng| if action == "grant" { "confirmed" } else { rng.choice(outcomes).unwrap() }),
        hosts: few(rng, |rng| rng.choice(["a.example", "*.a.example", "other.example"]).unwrap()),
        paths: some(2, rng, |rng| rng.choice(paths).unwrap()),
        query_keys: few(rng, |rng| rng.choice(["sort", "page"]).unwrap()),
        networks: few(rng, |rng| if rng.u8(..8) == 0 { "10.0.0.0/8".parse().unwrap() } else { prefix(rng).trunc() }),
        robots_txt: false,
        mode: rng.choice([None, None, None, Some("observe"), Some("enforce")]).unwrap(),
        status: (action == "reject" && rng.bool()).then_some(402),
        action,
    }
}

fn robots(host: Option<&'static str>, entries: &[Entry], rng: &mut Rng) -> Robots {
    let name = |rng: &mut Rng| match rng.u8(..6) {
        0..2 => "*".into(),
        2 => TOOL.into(),
        _ => rng.choice(entries).and_then(|one| rng.choice(&one.names)).unwrap().to_ascii_uppercase(),
    };
    let values = ["/", "/", "/$", "/a", "/a$", "/b/", "/b/c", "/*/c", "/*.pdf$", "/*?*sort", "*c", ""];
    let line = |rng: &mut Rng| (rng.choice(["Allow", "Disallow", "Disallow"]).unwrap(), rng.choice(values).unwrap());
    let groups = some(12, rng, |rng| Group {
        names: [vec![name(rng)], some(2, rng, name)].concat(),
        lines: [vec![line(rng)], some(3, rng, line)].concat(),
    });
    Robots {
        host,
        groups,
        state: Some(copy_state(rng)).filter(|&state| state != CopyState::Doubted).unwrap_or(CopyState::Held),
    }
}

fn document(pinned: &[&str], rng: &mut Rng) -> Document {
    let most = rng.choice([3, 3, 30]).unwrap();
    let sets = some(5, rng, |rng| PrefixSet { exclusive: rng.bool(), prefixes: some(most, rng, prefix) });
    let listed = pinned.iter().chain(&["Unpinned"]).skip(rng.usize(..2));
    let services = listed.map(|name| Service {
        name: name.to_ascii_uppercase(),
        exhaustive: rng.bool(),
        sets: some(sets.len(), rng, |rng| rng.usize(..sets.len())),
        prefixes: some(2, rng, prefix),
    });
    Document { services: services.collect(), sets }
}

/// One of 64 in each family, spread over all bits that a prefix can tell apart, so that prefixes nest and meet.
/// Some are Cloudflare's.
fn public_address(rng: &mut Rng) -> IpAddr {
    let mut bits =
        |positions: [u32; 6]| positions.map(|position| u128::from(rng.bool()) << position).iter().sum::<u128>();
    let (ipv4, ipv6) = (bits([0, 1, 2, 7, 8, 23]), bits([0, 1, 32, 63, 64, 111]));
    match rng.u8(..9) {
        0 => Ipv4Addr::from_bits(104 << 24 | 16 << 16 | ipv4 as u32).into(),
        1..5 => Ipv4Addr::from_bits(8 << 24 | ipv4 as u32).into(),
        _ => Ipv6Addr::from_bits(0x2a00 << 112 | ipv6).into(),
    }
}

fn prefix(rng: &mut Rng) -> IpNet {
    let address = public_address(rng);
    let lengths = if address.is_ipv4() { [8, 9, 23, 24, 25, 30, 31, 32] } else { [16, 17, 63, 64, 65, 96, 127, 128] };
    IpNet::new(address, rng.choice(lengths).unwrap()).unwrap()
}

/// An address, and one of the ways in which a platform spells it.
pub fn address(rng: &mut Rng) -> (Option<IpAddr>, String) {
    if let Some(text) = ["", "10.0.0.1", "fe80::1", "8.0.0"].get(rng.usize(..60)) {
        return (text.parse().ok(), text.to_string());
    }
    let address = public_address(rng);
    let text = match (address, rng.u8(..4)) {
        (_, 0) => std::net::SocketAddr::new(address, 443).to_string(),
        (IpAddr::V4(address), 1) => address.to_ipv6_mapped().to_string(),
        _ => address.to_string(),
    };
    (Some(address), text)
}

/// The names that DNS gives an address, or `None` for a failure.
pub fn dns_names(site: &Site, rng: &mut Rng) -> Option<Vec<(String, &'static str)>> {
    let statuses = ["resolves-back", "resolves-elsewhere", "no-address", "unanswered"];
    let name = |rng: &mut Rng| (format!("a{}", domain(rng.usize(..site.entries.len()))), rng.choice(statuses).unwrap());
    (rng.u8(..4) > 0).then(|| some(2, rng, name))
}

pub fn user_agent(site: &Site, rng: &mut Rng) -> Vec<u8> {
    let name = |rng: &mut Rng| rng.choice(&site.entries).and_then(|entry| rng.choice(&entry.names)).unwrap().clone();
    let most = rng.choice([0, 3, 8, 40]).unwrap();
    if most == 0 {
        return some(3, rng, |rng| if rng.u8(..5) == 0 { TOOL.into() } else { name(rng) }).join(" ").into();
    }
    let pieces = some(most, rng, |rng| match rng.u8(..12) {
        0..=2 => name(rng).into_bytes(),
        3 => rng.choice(NAMES).unwrap().bytes().map(|byte| if rng.u8(..6) == 0 { byte ^ 0x20 } else { byte }).collect(),
        4 if most > 3 => vec![rng.choice(*b"a -.").unwrap(); rng.usize(..140)],
        5 => rng.choice([" ", " ", TOOL]).unwrap().into(),
        _ => rng.choice(GLUE).unwrap().to_vec(),
    });
    pieces.concat()
}
