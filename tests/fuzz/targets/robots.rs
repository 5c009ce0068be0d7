//! Any file can be read and asked. A ruling against a crawler names a line of the file.

#![no_main]

use sailcheck_core::RobotsFile;
use sailcheck_fuzz::check_diagnostics;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let checked = RobotsFile::parse(bytes);
    check_diagnostics(bytes, &checked);
    let Some(file) = checked.value else { return };
    let text = String::from_utf8_lossy(bytes);
    for name in ["Googlebot", "Applebot", "GPTBot"] {
        let crawler = file.robots().crawler(name, "search");
        assert!(!crawler.ruling(b"/robots.txt").disallowed);
        for target in bytes.split(u8::is_ascii_whitespace).take(32) {
            let ruling = crawler.ruling(target);
            assert!(!ruling.disallowed || ruling.group.is_some() && text.contains(ruling.line.unwrap().text));
        }
    }
});
