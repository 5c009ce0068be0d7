//! Rate limits: the arithmetic, and who shares a counter.

use fastrand::Rng;
use sailcheck_core::{
    Bundle, Count, Counter, Counters, Inquiry, KnownCounters, Need, Response, Timestamp, client_address,
};

use crate::{NOW, compiled};

fn after(millis: i64) -> Timestamp {
    Timestamp::from_millis(NOW.millis() + millis)
}

fn site(rules: &str) -> Bundle {
    let config = format!(
        r#"policy.mode = "enforce"
        lists = [{{ origin = "a.example", services = ["One", "Two"], prefixes = ["8.8.0.0/16"] }}]
        names = [{{ origin = "b.example", services = ["Three"] }}]
        rules = [{rules}]"#
    );
    Bundle::load(&compiled(&config, &[])).unwrap()
}

fn limited(keys: &str) -> Bundle {
    site(&format!("{{ name = 'slow', action = 'limit', {keys} }}"))
}

/// A request for `/` or a path that follows the address, up to where it is counted.
fn inquiry<'b>(bundle: &'b Bundle, user_agent: &str, from: &str) -> Inquiry<&'b Bundle> {
    let (address, path) = from.split_once(' ').unwrap_or((from, "/"));
    let mut inquiry = Inquiry::new(bundle, user_agent.as_bytes());
    inquiry.supply_client(client_address(address.as_bytes()), NOW);
    inquiry.supply_target(b"", path.as_bytes());
    inquiry
}

fn counter(bundle: &Bundle, user_agent: &str, from: &str) -> Counter {
    match inquiry(bundle, user_agent, from).verdict() {
        Err(Need::Count(counter)) => counter,
        other => panic!("{other:?}"),
    }
}

#[test]
fn no_span_of_time_passes_more_than_the_burst_plus_the_rate() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (rate, burst) = (rng.i64(1..2000), rng.i64(1..20));
        let (unit, unit_ms) = rng.choice([("second", 1000), ("minute", 60_000)]).unwrap();
        let counter = counter(&limited(&format!("rate = '{rate}/{unit}', burst = {burst}")), "One", "8.8.8.8");
        let (mut counters, mut passed, mut now) = (Counters::default(), Vec::new(), 0);
        for _ in 0..300 {
            let longest_pause = rng.choice([0, 0, 0, 1, unit_ms / rate, 9 * unit_ms / rate]).unwrap();
            now += rng.i64(0..=longest_pause);
            match counters.count(counter, after(now)) {
                Count::Within => passed.push(now),
                Count::Over { wait_ms } => {
                    let at = |wait: u64| counters.clone().count(counter, after(now + wait as i64));
                    assert_eq!(
                        [at(wait_ms - 1), at(wait_ms)],
                        [Count::Over { wait_ms: 1 }, Count::Within],
                        "seed {seed}"
                    );
                }
            }
        }
        assert!(passed.len() >= burst as usize);
        for (first, start) in passed.iter().enumerate() {
            for (count, end) in (1..).zip(&passed[first..]) {
                assert!(
                    (count - burst) * unit_ms <= rate * (end - start),
                    "seed {seed}: {count} from {start} to {end}"
                );
            }
        }
    }
}

#[test]
fn a_server_takes_the_counters_of_its_own_rules_at_its_own_rates() {
    for per in ["service", "operator", "rule", "network"] {
        let own = limited(&format!("rate = '1/second', per = '{per}'"));
        let known = KnownCounters::of(&own);
        for from in ["8.8.8.8", "2606:4700::1"] {
            let counter = counter(&own, "One", from);
            assert_eq!(counter.is_of_network(), per == "network");
            assert_eq!(known.get(Counter { interval_micros: 1, burst: 9, ..counter }), Some(counter), "{per}");
            assert_eq!(known.get(Counter { key: counter.key ^ 1 << 64, ..counter }), None, "{per}");
            // A caller can name any network, but no service that the bundle lacks.
            assert_eq!(known.get(Counter { key: counter.key ^ 1, ..counter }).is_some(), per == "network");
            assert_eq!(known.get(Counter { key: counter.key ^ 1 << 63, ..counter }), None, "{per}");
        }
    }
}

#[test]
fn an_inquiry_names_the_limit_that_asks_for_each_count() {
    let bundle = site(
        "{ name = 'tried', action = 'limit', rate = '1/second', mode = 'observe' },
         { name = 'slow', action = 'limit', rate = '2/second' }",
    );
    let mut inquiry = inquiry(&bundle, "One", "8.8.8.8");
    for name in [Some("tried"), Some("slow"), None] {
        assert_eq!(inquiry.counting_rule().map(|rule| rule.name()), name);
        inquiry.supply_count(Count::Within);
    }
}

#[test]
fn a_client_that_keeps_to_the_rate_is_never_refused() {
    let (counter, mut counters) =
        (counter(&limited("rate = '60/minute', burst = 1"), "One", "8.8.8.8"), Counters::default());
    assert!((0..1000).all(|second| counters.count(counter, after(1000 * second)) == Count::Within));
    assert_eq!(counters.count(counter, after(999_999)), Count::Over { wait_ms: 1 });
}

#[test]
fn who_shares_a_counter() {
    // The first request is One from 8.8.8.8, which is confirmed.
    let others = [("One", "8.8.8.9"), ("One", "8.8.9.8"), ("Two", "8.8.8.8"), ("Three", "8.8.8.8"), ("One", "9.9.9.9")];
    for (per, shares) in [
        ("service", [true, true, false, false, false]),
        ("operator", [true, true, true, false, false]),
        ("rule", [true, true, true, false, false]),
        ("network", [true, false, true, false, false]),
    ] {
        let bundle = limited(&format!("rate = '1/day', per = '{per}'"));
        let first = counter(&bundle, "One", "8.8.8.8");
        assert_eq!(others.map(|(name, from)| counter(&bundle, name, from) == first), shares, "{per}");
        let unconfirmed = [("One", "2600:0:1:2::1"), ("Three", "2600:0:1:3::1"), ("Three", "2600:0:2::1")];
        let [one, near, far] = unconfirmed.map(|(name, from)| counter(&bundle, name, from));
        assert_eq!([one == near, near == far], [per == "rule" || per == "network", per != "network"], "{per}");
    }
}

#[test]
fn a_counter_outlives_a_bundle_while_its_rule_keeps_its_name() {
    let key = |rules| counter(&site(rules), "Two", "8.8.8.8").key;
    let first = key("{ name = 'slow', action = 'limit', rate = '1/day' }");
    let moved =
        "{ name = 'a', services = ['One'], action = 'reject' }, { name = 'slow', action = 'limit', rate = '9/hour' }";
    assert_eq!(key(moved), first);
    assert_ne!(key("{ name = 'slower', action = 'limit', rate = '1/day' }"), first);
}

#[test]
fn a_faster_rate_or_a_clock_that_was_set_back_frees_a_counter() {
    let [slow, fast] =
        ["'1/day'", "'1/second'"].map(|rate| counter(&limited(&format!("rate = {rate}")), "One", "8.8.8.8"));
    for (first, first_at) in [(slow, 0), (fast, 86_400_000)] {
        let mut counters = Counters::default();
        counters.count(first, after(first_at));
        assert_eq!([0, 1000].map(|at| counters.count(fast, after(at))), [Count::Over { wait_ms: 1000 }, Count::Within]);
    }
}

#[test]
fn a_flood_of_networks_evicts_neither_a_service_nor_a_busy_network() {
    let service = counter(&limited("rate = '1/day'"), "One", "8.8.8.8");
    let by_network = limited("rate = '1/day', per = 'network'");
    let network = |number: u32| counter(&by_network, "Three", &format!("2600:0:{number:x}::1"));
    let mut counters = Counters::new(100);
    for counter in [service, network(0), network(1)] {
        assert_eq!(counters.count(counter, NOW), Count::Within);
    }
    for number in 2..1000 {
        assert_eq!(counters.count(network(number), NOW), Count::Within);
        assert_ne!(counters.count(network(0), NOW), Count::Within);
    }
    assert_ne!(counters.count(service, NOW), Count::Within);
    assert_eq!(counters.count(network(1), NOW), Count::Within, "an idle network is forgotten");
}

#[test]
fn a_stores_refusal_is_remembered_until_it_ends() {
    let (counter, mut counters) = (counter(&limited("rate = '6/minute'"), "One", "8.8.8.8"), Counters::default());
    assert_eq!(Counter::parse(&counter.to_string()), Some(counter));
    assert!((0..10).all(|_| counters.spent(counter, NOW).is_none()), "asking uses up nothing");
    counters.record(counter, Count::Over { wait_ms: 4000 }, NOW);
    assert_eq!([3999, 4000].map(|at| counters.spent(counter, after(at))), [Some(Count::Over { wait_ms: 1 }), None]);
    counters.record(counter, Count::Within, after(4000));
    assert_eq!(
        counters.count(counter, after(4000)),
        Count::Over { wait_ms: 10_000 },
        "the fallback goes on from there"
    );
}

#[test]
fn a_request_over_the_limit_is_told_when_to_come_back() {
    let bundle = site("{ name = 'slow', action = 'limit', rate = '1/day' }, { name = 'full', action = 'grant' }");
    let mut over = inquiry(&bundle, "One", "8.8.8.8");
    let mut within = over.clone();
    within.supply_count(Count::Within);
    assert_eq!(within.verdict().unwrap().rule().unwrap().name(), "full");
    over.supply_count(Count::Over { wait_ms: 2001 });
    let Response::Reject { status: 429, headers, body } = over.response() else { panic!("{:?}", over.response()) };
    assert!(
        headers.contains(&("retry-after".into(), "3".into()))
            && headers.contains(&("cache-control".into(), "no-store".into()))
    );
    assert_eq!(body, "Too many requests: this site limits One, by its rule \"slow\".\n");
}

#[test]
fn what_is_exempt_or_rejected_is_not_counted() {
    let bundle = site(
        "{ name = 'slow', action = 'limit', rate = '1/day' }, { name = 'no', paths = ['/no'], action = 'reject' }",
    );
    for (user_agent, from) in
        [("One", "8.8.8.8 /robots.txt"), ("One", "8.8.8.8 /no"), ("like One", "8.8.8.8"), ("Mozilla", "8.8.8.8")]
    {
        assert!(inquiry(&bundle, user_agent, from).verdict().is_ok(), "{user_agent} {from}");
    }
}
