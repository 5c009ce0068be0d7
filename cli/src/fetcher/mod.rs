//! The pinned fetcher: every outgoing request goes through it.
//!
//! It decides nothing. A [`Route`] says which URL comes next and which addresses may be dialled.

mod body;
mod connection;
mod network;
mod option;
mod page;
mod parallel;
#[cfg(test)]
pub mod rig;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use http_body_util::Empty;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderName};
use hyper::{Request, Response};
use sailcheck_core::{CheckedUrl, FetchSettings, Resource};
use sailcheck_holder::{Failure, FailureKind, Head, JOB_SECONDS, Redirect, Route, Step, USER_AGENT};

use connection::{Connector, Exchange};
use network::{Network, System};
pub use option::ConfigOption;
pub use page::Page;
pub use parallel::{SharedState, in_parallel};

/// Fetches under the rules of `core`. It is cheap to clone, and any number of fetches may run side by side.
#[derive(Clone)]
pub struct Fetcher {
    settings: Arc<FetchSettings>,
    connector: Connector,
    time_limit: Duration,
}

/// A response with status 200 and a body that is known to be whole.
#[derive(Debug)]
pub struct Fetched {
    /// The URL that answered, after any redirects.
    pub url: CheckedUrl,
    pub redirects: Vec<Redirect>,
    pub headers: HeaderMap,
    /// Without its content coding.
    pub body: Vec<u8>,
}

impl Fetcher {
    /// A fetcher on the system's resolver, sockets and roots.
    pub fn new(settings: &FetchSettings) -> Self {
        Self::on(Arc::new(System::default()), settings)
    }

    fn on(network: Arc<dyn Network>, settings: &FetchSettings) -> Self {
        Self {
            settings: Arc::new(settings.clone()),
            connector: Connector::new(network, settings.proxy.as_deref()),
            time_limit: Duration::from_secs(JOB_SECONDS.into()),
        }
    }

    /// Checks a URL as a fetch would, without any I/O.
    pub fn route(&self, url: &str, resource: Resource) -> Result<Route, Failure> {
        Route::start(url, resource, &self.settings)
    }

    /// Fetches a URL. Dropping the future closes its connections.
    pub async fn fetch(&self, url: &str, resource: Resource) -> Result<Fetched, Failure> {
        self.follow(&mut self.route(url, resource)?, |_| Ok(())).await
    }

    /// [`Fetcher::fetch`], for a command that has no runtime.
    pub fn fetch_blocking(&self, url: &str, resource: Resource) -> Result<Fetched, Failure> {
        self.follow_blocking(&mut self.route(url, resource)?)
    }

    fn follow_blocking(&self, route: &mut Route) -> Result<Fetched, Failure> {
        block_on(self.follow(route, |_| Ok(())))
            .unwrap_or_else(|error| Err(route.failure(FailureKind::Network, format_args!("{error:#}"))))
    }

    /// Follows a route and its redirects. Afterwards the route shows the last URL reached. `admit` can refuse a
    /// redirect that the rules allow.
    pub async fn follow(
        &self,
        route: &mut Route,
        mut admit: impl FnMut(&Route) -> Result<(), Failure>,
    ) -> Result<Fetched, Failure> {
        let hops = async {
            loop {
                if let Some(fetched) = self.hop(route).await? {
                    return Ok(fetched);
                }
                admit(route)?;
            }
        };
        tokio::time::timeout(self.time_limit, hops).await.unwrap_or_else(|_| Err(route.timed_out()))
    }

    /// Requests the route's URL. Returns `None` after a redirect, which has advanced the route.
    async fn hop(&self, route: &mut Route) -> Result<Option<Fetched>, Failure> {
        let request = request(route).map_err(|error| route.failure(FailureKind::Policy, error))?;
        let stream = self.connector.connect(route).await?;
        let exchange = Exchange::start(stream, request).await.map_err(|error| {
            route.failure(FailureKind::Network, format_args!("no HTTP response came: {}", cause(&error)))
        })?;
        let step = handle_head(route, &exchange.response)?;
        if step == Step::Request {
            return Ok(None);
        }
        let (head, incoming) = exchange.response.into_parts();
        let body = if step == Step::ReadBody { body::read(route, &head.headers, incoming).await? } else { Vec::new() };
        Ok(Some(Fetched { url: route.url().clone(), redirects: route.redirects().into(), headers: head.headers, body }))
    }
}

/// Runs fetches to their end on this thread.
pub fn block_on<T>(work: impl Future<Output = T>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    Ok(runtime.context("cannot start the network's event loop")?.block_on(work))
}

/// All values of a header as one (RFC 9110, Section 5.3).
pub fn header_value(headers: &HeaderMap, name: HeaderName) -> Option<Vec<u8>> {
    let mut values: Vec<&[u8]> = headers.get_all(name).iter().map(|value| value.as_bytes()).collect();
    values.dedup();
    (!values.is_empty()).then(|| values.join(&b", "[..]))
}

fn request(route: &Route) -> hyper::http::Result<Request<Empty<Bytes>>> {
    Request::get(route.url().path_and_query())
        .header(header::HOST, route.url().authority())
        .header(header::USER_AGENT, USER_AGENT)
        .header(header::ACCEPT, route.resource().accept())
        .header(header::ACCEPT_ENCODING, "gzip")
        .header(header::CONNECTION, "close")
        .body(Empty::new())
}

fn handle_head(route: &mut Route, response: &Response<Incoming>) -> Result<Step, Failure> {
    let [location, retry_after] =
        [header::LOCATION, header::RETRY_AFTER].map(|name| header_value(response.headers(), name));
    route.handle_head(Head {
        status: response.status().as_u16(),
        location: location.as_deref(),
        retry_after: retry_after.as_deref(),
    })
}

/// The innermost cause of an error, which is the one that tells what happened.
fn cause<'a>(error: &'a (dyn std::error::Error + 'static)) -> &'a (dyn std::error::Error + 'static) {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error)
}
