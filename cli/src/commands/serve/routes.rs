//! What all routes share. The router says which one answers a path.

use std::borrow::Cow;

use arc_swap::ArcSwap;
use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE};
use hyper::http::response::Builder;
use hyper::{Request, Response, StatusCode};

use super::counts::Counts;
use super::decision_log::DecisionLog;
use super::heads::unescape;
use super::limits::Limits;
use super::published::Published;
use crate::options::Clock;
use crate::resolver::Resolver;

pub const TEXT: &str = "text/plain; charset=utf-8";

pub type Answer = hyper::http::Result<Response<Full<Bytes>>>;

/// The state that every request sees.
pub struct Routes {
    pub published: ArcSwap<Published>,
    pub resolver: Option<Resolver>,
    pub clock: Clock,
    pub counts: Counts,
    pub limits: Limits,
    pub log: Option<DecisionLog>,
}

/// The first value of that name in the query.
pub fn parameter<'r>(request: &'r Request<()>, name: &str) -> Option<Cow<'r, str>> {
    fn find<'q>(query: &'q [u8], name: &str) -> Option<Cow<'q, str>> {
        url::form_urlencoded::parse(query).find(|(key, _)| key == name).map(|(_, value)| value)
    }
    match unescape(request.uri().query()?.as_bytes()) {
        Cow::Borrowed(query) => find(query, name),
        Cow::Owned(query) => Some(find(&query, name)?.into_owned().into()),
    }
}

pub fn text(status: StatusCode, body: impl Into<Bytes>) -> Answer {
    uncached().status(status).header(CONTENT_TYPE, TEXT).body(Full::new(body.into()))
}

pub fn uncached() -> Builder {
    Response::builder().header(CACHE_CONTROL, "no-cache")
}
