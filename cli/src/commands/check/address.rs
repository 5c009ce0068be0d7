//! `sailcheck check --ip` without a request: shows which lists contain an address.

use std::io::Write;
use std::net::IpAddr;

use anyhow::Context;
use sailcheck_core::{Bundle, Prefix, Printable, SourceKind, Timestamp, client_address};
use serde::Serialize;

use crate::options::Format;
use crate::output::{self, STRONG};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'b> {
    ip: IpAddr,
    listings: Vec<Listing<'b>>,
    /// Whether the address is not public, or belongs to a proxy.
    proxy: bool,
    /// The documents and lists that are missing or expired.
    not_searched: Vec<&'b str>,
}

/// A prefix that contains the address, and the services of one origin that use the prefix.
#[derive(Serialize)]
struct Listing<'b> {
    origin: &'b str,
    prefix: Prefix,
    services: Vec<&'b str>,
}

pub fn run(bundle: &Bundle, text: &[u8], now: Timestamp, format: Format) -> anyhow::Result<()> {
    let fault = || format!("`{}` is not an IP address", Printable(String::from_utf8_lossy(text)));
    let report = Report::new(bundle, client_address(text).with_context(fault)?, now);
    if format == Format::Json {
        return output::print_json(&report);
    }
    let (mut out, ip) = (output::stdout(), report.ip);
    if report.listings.is_empty() {
        writeln!(out, "{STRONG}{ip}{STRONG:#} is on none of the bundle's lists.")?;
    }
    for Listing { origin, prefix, services } in &report.listings {
        writeln!(out, "{STRONG}{ip}{STRONG:#} lies in {prefix}, which {origin} lists for {}.", services.join(", "))?;
    }
    if report.proxy {
        writeln!(out, "This address is private, or belongs to a CDN or to your own proxy. It cannot refute a claim.")?;
    }
    if !report.not_searched.is_empty() {
        let lists = output::counted(report.not_searched.len(), "list");
        writeln!(out, "Could not search {lists} (missing or expired). Run `sailcheck status` to see why.")?;
    }
    Ok(writeln!(out, "To get a verdict, add --user-agent.")?)
}

impl<'b> Report<'b> {
    fn new(bundle: &'b Bundle, ip: IpAddr, now: Timestamp) -> Self {
        let mut listings: Vec<Listing<'b>> = Vec::new();
        for service in bundle.services() {
            let Some(prefix) = service.listed_prefix(ip, now) else { continue };
            let origin = service.origin();
            match listings.iter_mut().find(|listing| (listing.origin, listing.prefix) == (origin, prefix)) {
                Some(listing) => listing.services.push(service.name()),
                None => listings.push(Listing { origin, prefix, services: vec![service.name()] }),
            }
        }
        let lists = bundle.sources().filter(|source| matches!(source.kind(), SourceKind::Document | SourceKind::List));
        let mut not_searched: Vec<_> = lists.filter(|list| !list.is_in_force(now)).map(|list| list.url()).collect();
        not_searched.dedup();
        Self { ip, listings, proxy: bundle.takes_for_proxy(ip), not_searched }
    }
}
