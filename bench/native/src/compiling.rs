//! Compiling a document of 512 KiB, beside parsing the same text with `toml` alone.

use std::fmt::Write;
use std::hint::black_box;

use anyhow::{Context, ensure};
use fastrand::Rng;
use ipnet::IpNet;
use sailcheck_core::{Config, HeldCopy, MAX_DOCUMENT_SIZE, Timestamp, compile};
use toml::de::DeTable;

use crate::real::RealData;
use crate::site::{invented_list, names};
use crate::timing::{Effort, race};

/// What each service of a document lists: that many times 50 prefixes, or with zero a single one.
const SHAPES: [(&str, usize); 3] = [("Few long lists", 40), ("50 prefixes a service", 1), ("One prefix a service", 0)];

pub fn run(real: &RealData, effort: Effort) -> anyhow::Result<()> {
    println!("\n### Compiling 512 KiB, native, ms (target: at most twice the time of `toml`)\n");
    println!("| Document | `compile` | `toml::Table` | Times | `toml::de::DeTable` | Times |");
    println!("| --- | --: | --: | --: | --: | --: |");
    for (shape, lists) in SHAPES {
        let (text, pinned) = document(real, lists)?;
        let config = format!("publishers = [{{ origin = \"https://example.com\", services = {pinned:?} }}]");
        let now: Timestamp = "2026-12-01T00:00:00Z".parse()?;
        let ours = || {
            let held = HeldCopy::new("https://example.com/.well-known/sail", text.as_bytes(), Some(now));
            Config::parse(config.as_bytes()).value.map(|config| compile(&config, &[held], now))
        };
        ensure!(ours().context("invalid configuration")?.errors().next().is_none(), "the document is invalid");
        let times = race(
            &[&|| _ = black_box(ours()), &|| _ = black_box(text.parse::<toml::Table>()), &|| {
                _ = black_box(DeTable::parse(&text))
            }],
            effort,
        );
        let [ours, owned, borrowed] = [0, 1, 2].map(|index| times[index].per(1_000_000));
        let (first, second) = (ours.median / owned.median, ours.median / borrowed.median);
        println!("| {shape} | {ours:.1} | {owned:.1} | {first:.1} | {borrowed:.1} | {second:.1} |");
    }
    Ok(())
}

/// A valid document that fills the limit, and ten of its names to pin.
fn document(real: &RealData, lists: usize) -> anyhow::Result<(String, Vec<String>)> {
    let rng = &mut Rng::with_seed(1);
    let names = names(real, 10_000, rng);
    let mut text = String::from(
        "schema = \"draft-kelley-webbotauth-sail-00\"\nmodified = 2026-01-01T00:00:00Z\nexpires_after = 86400\n",
    );
    for name in &names {
        let mut prefixes: Vec<IpNet> = (0..lists.max(1)).flat_map(|_| invented_list(real, rng)).collect();
        prefixes.truncate(if lists == 0 { 1 } else { usize::MAX });
        let mut entry = format!("\n[[services]]\nname = {name:?}\nexhaustive = true\n");
        for (key, ipv4) in [("ipv4_prefixes", true), ("ipv6_prefixes", false)] {
            let family: Vec<_> =
                prefixes.iter().filter(|net| net.addr().is_ipv4() == ipv4).map(IpNet::to_string).collect();
            if !family.is_empty() {
                writeln!(entry, "{key} = {family:?}")?;
            }
        }
        if text.len() + entry.len() > MAX_DOCUMENT_SIZE {
            break;
        }
        text += &entry;
    }
    Ok((text, names[..10].into()))
}
