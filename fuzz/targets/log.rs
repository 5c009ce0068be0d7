//! No line of an access log makes its reader panic or loop.

#![no_main]

#[path = "../../cli/src/audit/formats/mod.rs"]
#[allow(dead_code, reason = "the report reads more of an entry than this target")]
mod formats;

use std::hint::black_box;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let names = formats::FieldNames {
        address: "a.ip".into(),
        user_agent: Some("ua".into()),
        time: Some("t".into()),
        path: None,
    };
    for mut parser in [None, Some(&names)].map(formats::Parser::new) {
        for line in bytes.split(|&byte| byte == b'\n') {
            match parser.parse(line) {
                Ok(Some(entry)) => _ = black_box((entry.client(0), entry.client(1), entry.path())),
                Ok(None) => {}
                Err(unreadable) => assert!(!unreadable.to_string().is_empty()),
            }
        }
    }
});
