//! Whatever a resolver answers, a lookup ends after a few plain questions, and passes only by a name that it resolved.
//!
//! The first byte is the number of servers, or zero for JSON. Each reply follows its length in two bytes.

#![no_main]

use sailcheck_core::{
    DnsReply, DnsResult, DnsServers, Handled, HostPattern, HostStatus, Hosts, Lookup, RecordType, Timestamp,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let patterns: [HostPattern; 2] = ["crawl-*.example.org", ".example.net"].map(|text| text.parse().unwrap());
    let Some((&count, mut rest)) = bytes.split_first() else { return };
    let mut servers = if count == 0 { DnsServers::over_json() } else { DnsServers::over_udp(count.into()) };
    let mut lookup = Lookup::new("11.0.0.1".parse().unwrap(), 0, &servers);
    let (mut taken, mut resolved) = (0, Vec::new());
    while let (Some(question), Some((&length, after))) = (lookup.poll(), rest.split_first_chunk()) {
        assert!(question.server < usize::from(count.clamp(1, 3)) && question.name.len() <= 254, "{question:?}");
        assert!(question.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_/.".contains(&byte)));
        assert!(question.to_wire().len() > question.name.len());
        resolved.extend((question.kind == RecordType::A).then(|| question.name.to_owned()));
        let reply;
        (reply, rest) = after.split_at(after.len().min(u16::from_be_bytes(length).into()));
        let reply = if reply.is_empty() { DnsReply::Timeout } else { DnsReply::Bytes(reply) };
        let handled = lookup.handle(reply, &mut servers, &patterns, Timestamp::from_millis(0));
        taken += usize::from(handled != Handled::Ignored);
        // Four questions, each with two that test a server, to three servers by UDP and TCP, and nine timeouts.
        assert!(taken <= if count == 0 { 4 * 3 } else { 4 * 3 * 3 * 2 + 9 });
    }
    let hosts = lookup.finish();
    assert!(hosts.names().count() <= 8 && (10..=86_400).contains(&hosts.lifetime()));
    assert!(hosts.names().all(|(name, _)| name.bytes().all(|byte| byte.is_ascii_graphic())));
    let counts = |(name, status): (&str, HostStatus)| {
        let is_ours = name.ends_with(".example.net") || name.starts_with("crawl-") && name.ends_with(".example.org");
        status == HostStatus::ResolvesBack && is_ours && resolved.contains(&format!("{name}."))
    };
    assert_eq!(hosts.test(&patterns) == DnsResult::Passes, hosts.names().any(counts), "{hosts:?}");
    assert_eq!(Hosts::from_text(hosts.to_text().as_bytes()).as_ref(), Some(&hosts));

    if let Some(hosts) = Hosts::from_text(bytes) {
        assert_eq!(Hosts::from_text(hosts.to_text().as_bytes()), Some(hosts));
    }
});
