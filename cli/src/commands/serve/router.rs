//! What each path answers.

use http_body_util::Full;
use hyper::header::{ALLOW, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use hyper::{Method, Request, StatusCode};

use super::forwarded::Forwarded;
use super::published::Served;
use super::routes::{Answer, Routes, TEXT, text, uncached};
use super::{dns, limits, metrics, rejection, verify};

pub async fn answer(routes: &Routes, request: &Request<()>) -> Answer {
    match Forwarded::of(request) {
        Some(Ok(forwarded)) => return verify::answer(routes, &forwarded).await,
        Some(Err(mistake)) => return text(StatusCode::BAD_REQUEST, mistake),
        None => {}
    }
    match request.uri().path() {
        "/count" => limits::answer(routes, request).await,
        _ if !matches!(*request.method(), Method::GET | Method::HEAD) => {
            let answer = uncached().status(StatusCode::METHOD_NOT_ALLOWED).header(ALLOW, "GET, HEAD");
            answer.header(CONTENT_TYPE, TEXT).body("Only GET and HEAD are served.\n".into())
        }
        "/rejection" => rejection::unpack(request),
        "/dns" => Box::pin(dns::answer(routes, request)).await,
        "/bundle" => bundle(request, &routes.published.load().served),
        "/readyz" if !routes.published.load().health.is_ready => {
            text(StatusCode::SERVICE_UNAVAILABLE, "The first round of fetches has not ended. Rules apply already.\n")
        }
        "/healthz" | "/readyz" => text(StatusCode::OK, "ok\n"),
        "/metrics" => metrics::answer(routes),
        _ => text(
            StatusCode::NOT_FOUND,
            "Ask for /verify, /rejection, /bundle, /dns, /count, /healthz, /readyz or /metrics.\n",
        ),
    }
}

fn bundle(request: &Request<()>, Served { bytes, etag, .. }: &Served) -> Answer {
    // The extra header tells a guard that this server also offers `/count`.
    let answer = uncached().header(ETAG, etag).header("sailcheck-counts", "yes");
    if names_etag(request, etag) {
        return answer.status(StatusCode::NOT_MODIFIED).body(Full::default());
    }
    answer.header(CONTENT_TYPE, "application/octet-stream").body(bytes.clone().into())
}

/// The weak comparison of RFC 9110, Section 13.1.2: a proxy that compresses the bundle marks its tag as weak.
fn names_etag(request: &Request<()>, etag: &str) -> bool {
    let lists = request.headers().get_all(IF_NONE_MATCH).into_iter().filter_map(|value| value.to_str().ok());
    lists.flat_map(|list| list.split(',')).map(str::trim).any(|tag| tag == "*" || tag.trim_start_matches("W/") == etag)
}
