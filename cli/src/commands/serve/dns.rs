//! `/dns`, by which the filters of a fleet share one resolver, cache and budget.

use hyper::{Request, StatusCode};
use sailcheck_core::{Hosts, LOOKUP_TIME_LIMIT_MS, Space, client_address};

use super::routes::{Answer, Routes, parameter, text};

/// It asks no more than a request to `/verify` could: of a public address, for the site's patterns, within the budget.
pub async fn answer(routes: &Routes, request: &Request<()>) -> Answer {
    let Some(address) = parameter(request, "address").and_then(|address| client_address(address.as_bytes())) else {
        return text(StatusCode::BAD_REQUEST, "Give an IP address, such as /dns?address=192.0.2.1.\n");
    };
    let served = routes.published.load().served.clone();
    let patterns = served.bundle.host_patterns();
    let hosts = match &routes.resolver {
        Some(resolver) if !patterns.is_empty() && Space::Example.holds_client(address) => {
            // Not `wait_ms`: the filter lets its request go by then, and keeps this answer for the next.
            resolver.hosts(address, patterns, LOOKUP_TIME_LIMIT_MS).await
        }
        _ => Hosts::failed(),
    };
    text(StatusCode::OK, hosts.to_text())
}
