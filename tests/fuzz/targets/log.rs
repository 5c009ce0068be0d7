//! No access log makes the audit panic or loop.

#![no_main]

use std::cell::Cell;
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

static SETTINGS: LazyLock<[Settings; 3]> = LazyLock::new(|| {
    let names = FieldNames { address: "a.ip".into(), user_agent: Some("ua".into()), ..FieldNames::default() };
    let template = Layout::Nginx(LOG_FORMAT.parse().unwrap());
    [(Layout::Known, 0), (Layout::Json(names), 1), (template, 0)].map(|(layout, trusted_hops)| {
        let robots = Some(ROBOTS.clone());
        Settings { layout, trusted_hops, robots, ..Settings::new(Timestamp::from_millis(0)) }
    })
});

/// How many inputs share a report. Starting an audit compiles two bundles, which costs far more than reading an input.
const INPUTS_PER_REPORT: usize = 200;

thread_local! {
    static INPUTS_READ: Cell<usize> = const { Cell::new(0) };
    static AUDITS: Cell<Option<[Audit<'static>; 3]>> = const { Cell::new(None) };
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut audits = AUDITS.take().unwrap_or_else(|| SETTINGS.each_ref().map(|one| Audit::new(&BUNDLE, one, None)));
    for audit in &mut audits {
        audit.read("log".into(), bytes);
    }
    // The first input gets a report of its own, so that replaying one saved input runs all of the code.
    let earlier_inputs = INPUTS_READ.replace(INPUTS_READ.get() + 1);
    if !earlier_inputs.is_multiple_of(INPUTS_PER_REPORT) {
        return AUDITS.set(Some(audits));
    }
    for report in audits.map(Audit::into_report) {
        write_text(&mut std::io::sink(), &report).unwrap();
        black_box(page(&report, Timestamp::from_millis(0)));
    }
});
