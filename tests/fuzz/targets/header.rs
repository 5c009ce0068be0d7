//! A header makes the claims that the naive model finds.

#![no_main]

use sailcheck_test_support::model;

use std::sync::LazyLock;

use sailcheck_core::{Bundle, Config, Request, links};
use sailcheck_fuzz::{NOW, bundle_of};

/// The scan takes another path for each length of the shortest name.
const NAMES: [&[&str]; 3] = [
    &["ExampleBot", "ExampleBot-News", "a-name-that-is-longer-than-24-bytes"],
    &["Yeti", "a.b", "Bot!", "http", "a^b", "with"],
    &["Slurp", "-.-"],
];

static SITES: LazyLock<[(model::Site, Bundle); 3]> = LazyLock::new(|| {
    NAMES.map(|names| {
        let entries =
            vec![model::Entry { names: names.iter().map(|&name| name.into()).collect(), ..Default::default() }];
        let config = format!("publishers = [{{ origin = \"example.com\", services = {names:?} }}]");
        let bundle = bundle_of(&Config::parse(config.as_bytes()).value.unwrap(), b"");
        (model::Site { entries, ..Default::default() }, bundle)
    })
});

libfuzzer_sys::fuzz_target!(|user_agent: &[u8]| {
    for (site, bundle) in &*SITES {
        let found = bundle.explain(&Request { address: b"", user_agent, path: b"", now: NOW }).claims;
        let expected = site.explain(&model::Request { user_agent, ..Default::default() }).claims;
        let found: Vec<_> = found.iter().map(|claim| (claim.service.name(), claim.mention)).collect();
        assert_eq!(found, expected.iter().map(|claim| (claim.name.as_str(), claim.mention)).collect::<Vec<_>>());
    }
    for link in links(user_agent) {
        assert_eq!(link.origin.as_str(), format!("https://{}", link.host));
        assert!(link.host.parse::<std::net::IpAddr>().is_err());
    }
});
