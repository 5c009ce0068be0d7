//! The native verdict beside its peers, and on hostile headers.

use std::hint::black_box;

use anyhow::ensure;
use sailcheck_core::{Bundle, Outcome, Request};

use crate::peers::{self, Iptrie, Peer, Poptries, PrefixTries};
use crate::real::RealData;
use crate::site::Scale;
use crate::timing::{Effort, Time, race};
use crate::workload::{KINDS, Sample, Workload};

const TRIES: [&str; 3] = ["iptrie", "poptrie", "prefix-trie"];

/// A workload with its bundle loaded.
struct Loaded {
    scale: Scale,
    workload: Workload,
    bundle: Bundle,
}

impl Loaded {
    fn verify(&self, address: &str, user_agent: &[u8]) -> Outcome {
        let request =
            Request { address: address.as_bytes(), user_agent, path: b"/articles/1", now: self.workload.site.now };
        self.bundle.verify(&request).outcome()
    }

    fn pass(&self, kind: &str) {
        pass(&self.workload.requests[kind], |address, user_agent| self.verify(address, user_agent));
    }
}

fn pass(samples: &[Sample], verify: impl Fn(&str, &[u8]) -> Outcome) {
    for sample in black_box(samples) {
        black_box(verify(&sample.ip, sample.user_agent.as_bytes()));
    }
}

pub fn run(real: &RealData, effort: Effort) -> anyhow::Result<()> {
    let load = |&scale| {
        let workload = Workload::new(real, scale)?;
        anyhow::Ok(Loaded { scale, bundle: Bundle::load(&workload.site.bundle)?, workload })
    };
    let sites = Scale::ALL.iter().map(load).collect::<Result<Vec<_>, _>>()?;

    println!("\n### Native verdict, ns a request\n");
    println!("| Site | Requests | sailcheck | `aho-corasick` and the fastest trie | Times as fast | Allocations |");
    println!("| --- | --- | --: | --: | --: | --: |");
    for site in &sites {
        beside_peers(site, effort)?;
    }
    if let [_, base] = &sites[..] {
        hostile(base, effort);
    }
    Ok(())
}

fn beside_peers(loaded: &Loaded, effort: Effort) -> anyhow::Result<()> {
    let site = &loaded.workload.site;
    let automaton = peers::automaton(site)?;
    let iptrie = Peer::<Iptrie>::new(site, &automaton);
    let poptrie = Peer::<Poptries>::new(site, &automaton);
    let prefix_trie = Peer::<PrefixTries>::new(site, &automaton);
    for kind in KINDS {
        let samples = &loaded.workload.requests[kind];
        for Sample { ip, user_agent, outcome, .. } in samples {
            let header = user_agent.as_bytes();
            let found = [
                loaded.verify(ip, header),
                iptrie.verify(ip, header),
                poptrie.verify(ip, header),
                prefix_trie.verify(ip, header),
            ];
            ensure!(found.map(Outcome::as_str) == [*outcome; 4], "{user_agent} from {ip} is {outcome}, not {found:?}");
        }
        let times = race(
            &[
                &|| loaded.pass(kind),
                &|| pass(samples, |address, user_agent| iptrie.verify(address, user_agent)),
                &|| pass(samples, |address, user_agent| poptrie.verify(address, user_agent)),
                &|| pass(samples, |address, user_agent| prefix_trie.verify(address, user_agent)),
            ],
            effort,
        );
        let times: Vec<Time> = times.iter().map(|time| time.per(samples.len())).collect();
        let fastest = (1..times.len()).min_by(|&a, &b| times[a].median.total_cmp(&times[b].median)).unwrap_or(1);
        let (ours, peer, trie) = (times[0], times[fastest], TRIES[fastest - 1]);
        let allocations = allocation_counter::measure(|| loaded.pass(kind)).count_total;
        let (scale, ratio) = (loaded.scale.name(), peer.median / ours.median);
        let trie = if kind == "browsers" { String::new() } else { format!(" (`{trie}`)") };
        println!("| {scale} | {kind} | {ours} | {peer}{trie} | {ratio:.2} | {allocations} |");
    }
    Ok(())
}

fn hostile(base: &Loaded, effort: Effort) {
    println!("\n### Hostile headers of 60 KB, native, ns a byte\n");
    println!("| Header | Hostile | Browsers | Times |\n| --- | --: | --: | --: |");
    let browser_bytes = base.workload.requests["browsers"].iter().map(|sample| sample.user_agent.len()).sum();
    for (name, header) in &base.workload.hostile {
        let once = || _ = black_box(base.verify("8.8.8.8", black_box(header.as_bytes())));
        let times = race(&[&once, &|| base.pass("browsers")], effort);
        let (hostile, browsers) = (times[0].per(header.len()), times[1].per(browser_bytes));
        println!("| {name} | {hostile:.2} | {browsers:.2} | {:.1} |", hostile.median / browsers.median);
    }
}
