//! The warnings that the log does not show its clients' addresses, each with the way to get them.

use sailcheck_core::Prefix;

use super::{Context, Warning};
use crate::report::{Advice, Report};
use crate::trust::{CLAIMS_WITH_A_GENUINE_ONE, Sign};
use crate::words::{counted, number, some_of};

const PROXY: &str = "proxy-addresses";

/// If fewer than one claim in this many lacks an address, assume that those are tests run on the server itself.
const ADDRESSLESS_SHARE: u64 = 10;

/// With more addresses than this, the advised setting would be too long to copy.
const PROXIES_ADVISED: usize = 32;

pub fn masked(&Context { report, trust, .. }: &Context<'_>) -> Option<Warning> {
    let masked = report.sum(|service| service.masked);
    let message = format!(
        "The end of each IP address is cut off, so impostors cannot be found and DNS is not asked. A claim is \
         confirmed only if the crawler's list covers the whole network. Left undecided: {}.",
        counted(masked, "claim")
    );
    let step =
        "Audit a log with whole addresses. The decision log of `sailcheck serve --log` has them for crawlers only.";
    let warning =
        Warning::new("masked-addresses", "The addresses are anonymised", message, Advice::say("whole-addresses", step));
    (trust.is_masked() || masked > 0).then(|| warning.decisive_if(masked * 2 > report.claims.total()))
}

pub fn host_names(&Context { report, trust, .. }: &Context<'_>) -> Option<Warning> {
    let named = report.sum(|service| service.host_names);
    let message = format!(
        "The owner of an IP address can give it any host name, so a host name confirms nothing. Left undecided: {}.",
        counted(named, "claim")
    );
    let step = Advice::on_server("log-addresses", "Have the server log addresses. In Apache:", "HostnameLookups Off");
    let warning = Warning::new("host-names", "The log has host names in place of addresses", message, step);
    (trust.addresses.are_mostly_host_names() || named > 0)
        .then(|| warning.decisive_if(named * 2 > report.claims.total()))
}

pub fn proxy(context @ &Context { report, settings, trust, .. }: &Context<'_>) -> Option<Warning> {
    let claims = report.claims;
    let (addressless, proxied) = (report.sum(|service| service.addressless), report.sum(|service| service.proxied));
    let doubted = report.sum(|service| service.doubted);
    let are_many = |whole: u64| addressless > 0 && addressless * ADDRESSLESS_SHARE >= whole;
    let many_lack =
        are_many(claims.total()) && (addressless >= CLAIMS_WITH_A_GENUINE_ONE || are_many(report.traffic.requests));
    // A confirmed claim shows that the addresses of crawlers do reach the log, beside those of health checks.
    let may_hide_crawlers = many_lack || claims.confirmed == 0;
    let balancers: Vec<_> = trust.balancers().collect();

    let finding = match trust.addresses.sign() {
        Some(Sign::Missing) if settings.trusted_hops > 0 => return Some(too_many_hops(context)),
        _ if doubted > 0 => format!(
            "Not one claim is confirmed, though the crawlers of several operators are named. Left undecided: {}. If \
             clients connect directly to this server, audit a longer log, so that it includes a genuine crawler.",
            counted(proxied, "claim")
        ),
        _ if proxied > 0 => format!(
            "Crawlers and other visitors alike come from {}, as they would through a load balancer. Left undecided: {} \
             of {}.",
            some_of(&balancers.iter().map(ToString::to_string).collect::<Vec<_>>()),
            number(proxied),
            counted(claims.total(), "claim")
        ),
        Some(Sign::Cdn(name)) => format!("Most requests come from the networks of the CDN {name}."),
        Some(Sign::Missing | Sign::NotPublic) if may_hide_crawlers => "Most requests have no public address.".into(),
        _ if many_lack => {
            let (part, all) = (number(addressless), counted(claims.total(), "claim"));
            format!("For {part} of {all}, the address is missing, not public, or a proxy's.")
        }
        _ => one_address(report)?,
    };

    let step = match trust.addresses.likely_hops().into_iter().find(|&hops| hops > settings.trusted_hops) {
        Some(hops) => {
            let text = "The log has X-Forwarded-For. If clients can reach the server only through your proxies, run:";
            Advice::run("trusted-hops", text, settings.audit_behind(hops))
        }
        None => {
            Advice::say("proxy-log", "If there is a proxy, audit its own log, or have this server log X-Forwarded-For.")
        }
    };
    let message = format!("{finding} A proxy's address says nothing about the client.");
    let mut warning = Warning::new(PROXY, "The addresses look like a proxy's", message, step);
    if report.logs.iter().any(|log| log.caddy_without_address > 0) {
        let text = "Caddy logs an address that the client can forge. Add this beside `trusted_proxies`:";
        warning.advice.retain(|step| step.command.is_some());
        warning.advice.insert(0, Advice::on_server("caddy-strict", text, "trusted_proxies_strict"));
    }
    if proxied > doubted && balancers.len() <= PROXIES_ADVISED {
        let prefixes: Vec<_> = balancers.iter().map(|&address| Prefix::around(address, u8::MAX).to_string()).collect();
        let purpose = "If this is your proxy, to keep it from counting as an impostor";
        warning.advice.push(Advice::configure(
            "proxies",
            purpose,
            "policy",
            format!("proxies = {prefixes:?}"),
            settings,
        ));
    }
    Some(warning.decisive_if((addressless + proxied) * 2 > claims.total()))
}

fn too_many_hops(&Context { settings, trust, .. }: &Context<'_>) -> Warning {
    let given = settings.trusted_hops;
    let message =
        format!("Most lines have no address {} from the end of X-Forwarded-For.", counted(given as u64, "place"));
    let hops = trust.addresses.likely_hops().into_iter().rfind(|&hops| hops < given).unwrap_or(0);
    let advice = Advice::run("trusted-hops", "Count fewer proxies:", settings.audit_behind(hops));
    Warning::new(PROXY, format!("--trusted-hops {given} is too high for this log"), message, advice).decisive_if(true)
}

/// A log without claims can still show a proxy. Warn now, because the first claim through it would be refuted.
fn one_address(report: &Report) -> Option<String> {
    let busiest = report.busy_networks.first().filter(|_| report.claims.total() == 0)?;
    let address = busiest.address.filter(|_| busiest.traffic.requests * 20 >= report.traffic.requests * 19)?;
    Some(format!("Nearly all requests come from {address}."))
}
