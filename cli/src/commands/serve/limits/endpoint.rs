//! `/count`, by which front ends that judge requests themselves share this server's counters.
//!
//! A caller can do no more here than at `/verify`: it can use only the counters of this server's own rules, at their own
//! rates. No link, form or redirect can send a `POST` with a header of our own.

use hyper::header::{ALLOW, CONTENT_TYPE};
use hyper::{Method, Request, StatusCode};
use sailcheck_core::{COUNTER_HEADER, Counter};

use super::Patience;
use crate::commands::serve::routes::{Answer, Routes, TEXT, text, uncached};

/// Answers in how many milliseconds a request would pass, which is 0 if this one does.
pub async fn answer(routes: &Routes, request: &Request<()>) -> Answer {
    if request.method() != Method::POST {
        let answer = uncached().status(StatusCode::METHOD_NOT_ALLOWED).header(ALLOW, "POST");
        return answer.header(CONTENT_TYPE, TEXT).body("/count takes only POST.\n".into());
    }
    let asked = request.headers().get(COUNTER_HEADER).and_then(|value| Counter::parse(value.to_str().ok()?));
    let Some(asked) = asked else {
        return text(StatusCode::BAD_REQUEST, "/count takes the header Sailcheck-Counter: KEY/INTERVAL/BURST.\n");
    };
    let Some(counter) = routes.published.load().served.counters.get(asked) else {
        return text(StatusCode::CONFLICT, "No limit rule of this server has that counter.\n");
    };
    let count = routes.limits.count(counter, &mut Patience::of_front_end()).await;
    text(StatusCode::OK, count.wait_ms().to_string())
}
