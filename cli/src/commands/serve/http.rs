//! The HTTP server.

use std::pin::pin;
use std::time::Duration;

use anyhow::Context;
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::keeper::Edition;
use super::metrics;
use crate::options::Clock;

/// Leaves descriptors for the fetcher and the state file under the usual limit of 1,024. More clients wait their turn.
const MAX_CONNECTIONS: usize = 512;

/// How long a connection may be silent, so that idle ones make room.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection is asked to close after this, which ends one that has stopped reading.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(120);

/// How long a response under way may take once its connection is to close.
const GRACE: Duration = Duration::from_secs(3);

const TEXT: &str = "text/plain; charset=utf-8";

/// Answers requests until `stop` ends, or the editions do.
pub async fn serve(
    listener: std::net::TcpListener,
    mut editions: watch::Receiver<Edition>,
    clock: Clock,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let listener =
        listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener)).context("cannot listen")?;
    let mut stop = pin!(stop);
    let (open, closing) = watch::channel(());
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            () = &mut stop => break,
            changed = editions.changed() => if changed.is_err() { break },
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok((stream, _)) => drop(connections.spawn(converse(stream, editions.clone(), clock, closing.clone()))),
                // Such as too many open files, which passes.
                Err(_) => sleep(Duration::from_millis(100)).await,
            },
        }
    }
    drop((listener, open));
    connections.join_all().await;
    Ok(())
}

async fn converse(
    stream: TcpStream,
    editions: watch::Receiver<Edition>,
    clock: Clock,
    mut closing: watch::Receiver<()>,
) {
    let service = service_fn(|request| std::future::ready(respond(&request, &editions.borrow(), clock)));
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT).half_close(true);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        _ = &mut connection => return,
        _ = timeout(CONNECTION_LIFETIME, closing.changed()) => connection.as_mut().graceful_shutdown(),
    }
    // A client's error is its own affair.
    let _ = timeout(GRACE, connection).await;
}

fn respond(request: &Request<Incoming>, edition: &Edition, clock: Clock) -> hyper::http::Result<Response<Full<Bytes>>> {
    let response = Response::builder().header(CACHE_CONTROL, "no-cache");
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        let response = response.status(StatusCode::METHOD_NOT_ALLOWED).header(ALLOW, "GET, HEAD");
        return response.header(CONTENT_TYPE, TEXT).body("Only GET and HEAD are served.\n".into());
    }
    match request.uri().path() {
        "/bundle" if names_etag(request, &edition.etag) => {
            response.status(StatusCode::NOT_MODIFIED).header(ETAG, &edition.etag).body(Full::default())
        }
        "/bundle" => {
            let response = response.header(ETAG, &edition.etag).header(CONTENT_TYPE, "application/octet-stream");
            response.body(edition.bundle.clone().into())
        }
        "/healthz" => response.header(CONTENT_TYPE, TEXT).body("ok\n".into()),
        "/metrics" => {
            response.header(CONTENT_TYPE, metrics::CONTENT_TYPE).body(metrics::render(edition, clock.now()).into())
        }
        _ => {
            let response = response.status(StatusCode::NOT_FOUND).header(CONTENT_TYPE, TEXT);
            response.body("Only /bundle, /healthz and /metrics are served.\n".into())
        }
    }
}

/// The weak comparison of RFC 9110, Section 13.1.2: a proxy that compresses the bundle marks its tag as weak.
fn names_etag(request: &Request<Incoming>, etag: &str) -> bool {
    let lists = request.headers().get_all(IF_NONE_MATCH).into_iter().filter_map(|value| value.to_str().ok());
    lists.flat_map(|list| list.split(',')).map(str::trim).any(|tag| tag == "*" || tag.trim_start_matches("W/") == etag)
}
