//! The HTTP server.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use hyper::Request;
use hyper::body::{Body, Incoming};
use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::timeout;

use super::connections::{Activity, Connections};
use super::event_loops::EventLoops;
use super::heads::{Framing, HeadReader, MAX_HEAD_SIZE};
use super::router;
use super::routes::Routes;

/// How long a connection may be silent.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection is closed after this long. That gets rid of clients that have stopped reading.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(120);

/// How long a response under way may take once its connection is to close.
const GRACE: Duration = Duration::from_secs(3);

/// A proxy passes on all of its client's headers. nginx admits 1,000 of them, and hyper by itself only 100.
const MAX_HEADERS: usize = 1024;

/// Answers requests until `stop` ends.
pub async fn serve(
    listener: std::net::TcpListener,
    routes: &Arc<Routes>,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let listener =
        listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener)).context("cannot listen")?;
    let mut stop = pin!(stop);
    let (open, closing) = watch::channel(());
    let mut event_loops = EventLoops::start()?;
    let mut connections = Connections::new();
    loop {
        let stream = tokio::select! {
            () = &mut stop => break,
            stream = connections.accept(&listener) => stream,
        };
        // Detach the stream from this event loop, so that it can move to one that answers requests.
        let Ok(stream) = stream.into_std() else { continue };
        connections
            .spawn(&event_loops.next(), |activity| serve_connection(stream, activity, routes.clone(), closing.clone()));
    }
    drop((listener, open));
    connections.ended().await;
    Ok(())
}

async fn serve_connection(
    stream: std::net::TcpStream,
    activity: Activity,
    routes: Arc<Routes>,
    mut closing: watch::Receiver<()>,
) {
    let Ok(mut stream) = stream.set_nodelay(true).and_then(|()| TcpStream::from_std(stream)) else { return };
    let (routes, framing) = (&*routes, Arc::new(Framing::default()));
    let (reader, writer) = stream.split();
    let stream = tokio::io::join(HeadReader::new(reader, framing.clone()), writer);
    let service = service_fn(|request: Request<Incoming>| {
        activity.note_request();
        let may_stay_open = framing.expect_body(request.body().size_hint().exact());
        async move {
            let mut answer = router::answer(routes, &request.map(drop)).await?;
            if !may_stay_open {
                answer.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            hyper::http::Result::Ok(answer)
        }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT).half_close(true).max_headers(MAX_HEADERS);
    // The reader enforces the limits on a head, and always has room to escape it.
    builder.max_buf_size(2 * MAX_HEAD_SIZE);
    // A proxy may pass on a header with a malformed name. No verdict depends on such a header.
    builder.ignore_invalid_headers(true);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        _ = &mut connection => return,
        _ = timeout(CONNECTION_LIFETIME, closing.changed()) => connection.as_mut().graceful_shutdown(),
    }
    // A client's error needs no report.
    let _ = timeout(GRACE, connection).await;
}
