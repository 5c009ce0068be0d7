//! Any file can be read and asked. A ruling against a crawler names a line of the file.
//! An update opens no path, and a second one changes nothing.

#![no_main]

use std::sync::LazyLock;

use sailcheck_core::{Config, RobotsBlock, RobotsFile};
use sailcheck_fuzz::check_diagnostics;

const SITE: &[u8] = br#"
    catalogue.names = ["Googlebot", "GPTBot"]
    rules = [
        { name = "a", paths = ["/a/*"], action = "allow" },
        { name = "b", services = ["GPTBot"], action = "reject" },
        { name = "c", paths = ["/a*", "/*.pdf"], action = "reject" },
    ]
"#;

static BLOCK: LazyLock<RobotsBlock> =
    LazyLock::new(|| RobotsBlock::new(&Config::parse(SITE).value.unwrap(), None).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let checked = RobotsFile::parse(bytes);
    check_diagnostics(bytes, &checked);
    let Some(file) = checked.value else { return };
    let text = String::from_utf8_lossy(bytes);
    let updated = BLOCK.update(bytes);
    check_diagnostics(bytes, &updated);
    let updated = updated.value.map(|updated| updated.bytes);
    assert!(updated.iter().all(|once| BLOCK.update(once).value.is_some_and(|twice| twice.bytes == *once)));
    // What an earlier block forbade is not the site's wish.
    let has_block = text.to_ascii_lowercase().contains("begin sailcheck");
    let updated = updated.filter(|_| !has_block).map(|updated| RobotsFile::parse(&updated).value.unwrap());
    for name in ["Googlebot", "Applebot", "GPTBot"] {
        let crawler = file.robots().crawler(name, "search");
        assert!(!crawler.ruling(b"/robots.txt").disallowed);
        for target in bytes.split(u8::is_ascii_whitespace).take(32) {
            let ruling = crawler.ruling(target);
            assert!(!ruling.disallowed || ruling.group.is_some() && text.contains(ruling.line.unwrap().text));
            let is_opened =
                updated.as_ref().is_some_and(|new| !new.robots().crawler(name, "search").ruling(target).disallowed);
            assert!(!(ruling.disallowed && is_opened), "{name} gains {}", target.escape_ascii());
        }
    }
});
