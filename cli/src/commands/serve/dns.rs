//! `/dns`, which lets many filters share one resolver, cache and lookup budget.

use hyper::{Request, StatusCode};
use sailcheck_core::{Hosts, LOOKUP_TIME_LIMIT_MS, Space, client_address};

use super::routes::{Answer, Routes, parameter, text};

/// A caller can cause no more lookups here than through `/verify`: only for public addresses, only for the site's host
/// patterns, and within the budget.
pub async fn answer(routes: &Routes, request: &Request<()>) -> Answer {
    let Some(address) = parameter(request, "address").and_then(|address| client_address(address.as_bytes())) else {
        return text(StatusCode::BAD_REQUEST, "Give an IP address, such as /dns?address=192.0.2.1.\n");
    };
    let served = routes.published.load().served.clone();
    let patterns = served.bundle.host_patterns();
    let hosts = match &routes.resolver {
        Some(resolver) if !patterns.is_empty() && Space::Example.holds_client(address) => {
            // Wait longer than `wait_ms`. The filter releases its request after `wait_ms`, but caches this answer for
            // the next request.
            resolver.hosts(address, patterns, LOOKUP_TIME_LIMIT_MS).await
        }
        _ => Hosts::failed(),
    };
    text(StatusCode::OK, hosts.to_text())
}
