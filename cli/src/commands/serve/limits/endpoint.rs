//! `/count`, which lets front ends that decide requests themselves share this server's rate limit counters.
//!
//! A caller can do no more here than at `/verify`: it can use only the counters of this server's own rules, at their
//! own rates. A browser cannot be tricked into calling it, because no link, form or redirect can send a `POST` with a
//! custom header.

use futures_util::future::join_all;
use hyper::header::{ALLOW, CONTENT_TYPE};
use hyper::{Method, Request, StatusCode};
use sailcheck_core::{COUNTER_HEADER, Counter};

use super::WaitBudget;
use crate::commands::serve::routes::{Answer, Routes, TEXT, text, uncached};

/// Counts one request on each counter in the header, where commas separate them. Answers the wait of each in
/// milliseconds, which is 0 if the request passes.
pub async fn answer(routes: &Routes, request: &Request<()>) -> Answer {
    if request.method() != Method::POST {
        let answer = uncached().status(StatusCode::METHOD_NOT_ALLOWED).header(ALLOW, "POST");
        return answer.header(CONTENT_TYPE, TEXT).body("/count takes only POST.\n".into());
    }
    let header = request.headers().get(COUNTER_HEADER).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let Some(asked) = header.split(',').map(Counter::parse).collect::<Option<Vec<_>>>() else {
        return text(StatusCode::BAD_REQUEST, "/count takes the header Sailcheck-Counter: KEY/INTERVAL/BURST.\n");
    };
    let published = routes.published.load_full();
    let known = asked.into_iter().map(|asked| published.served.counters.get(asked));
    let Some(counters) = known.collect::<Option<Vec<_>>>() else {
        return text(StatusCode::CONFLICT, "No limit rule of this server has that counter.\n");
    };
    let wait = |counter| async move {
        routes.limits.count(counter, &mut WaitBudget::of_front_end()).await.wait_ms().to_string()
    };
    text(StatusCode::OK, join_all(counters.into_iter().map(wait)).await.join(","))
}
