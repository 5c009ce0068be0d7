//! No access log makes the audit panic or loop.

#![no_main]

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

use sailcheck_audit::{Audit, FieldNames, Layout, Settings, page, write_text};
use sailcheck_core::{Bundle, Config, RobotsFile, Timestamp};
use sailcheck_fuzz::{DOCUMENT, bundle_of};

static BUNDLE: LazyLock<Bundle> = LazyLock::new(|| {
    let config = br#"publishers = [{ origin = "example.com", services = ["ExampleBot"] }]
        rules = [
          { name = "a", hosts = ["a.example"], action = "reject", mode = "observe" },
          { name = "b", action = "limit", rate = "10/second", burst = 1 },
          { name = "c", categories = ["tool", "unknown"], action = "limit", rate = "1/day", per = "network" },
        ]"#;
    bundle_of(&Config::parse(config).value.unwrap(), DOCUMENT).enforcing()
});

static ROBOTS: LazyLock<Arc<RobotsFile>> =
    LazyLock::new(|| Arc::new(RobotsFile::parse(b"User-agent: *\nDisallow: /a\n").value.unwrap()));

const LOG_FORMAT: &str = r#"$http_host $remote_addr [$time_local] "$request" $http_user_agent $upstream_status"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let names = FieldNames { address: "a.ip".into(), user_agent: Some("ua".into()), ..FieldNames::default() };
    let template = Layout::Nginx(LOG_FORMAT.parse().unwrap());
    for (layout, trusted_hops) in [(Layout::Known, 0), (Layout::Json(names), 1), (template, 0)] {
        let robots = Some(ROBOTS.clone());
        let settings = Settings { layout, trusted_hops, robots, ..Settings::new(Timestamp::from_millis(0)) };
        let mut audit = Audit::new(&BUNDLE, &settings, None);
        audit.read("log".into(), bytes);
        let report = audit.into_report();
        write_text(&mut std::io::sink(), &report).unwrap();
        black_box(page(&report, settings.now));
    }
});
