//! Connects to a checked URL. The name is resolved once, and only addresses that pass the guard are used.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Empty;
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Response, header};
use hyper_util::rt::TokioIo;
use sailcheck_core::{CheckedUrl, Host};
use sailcheck_holder::{CONNECT_SECONDS, Destination, Failure, FailureKind, Route, USER_AGENT};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::ServerName;
use url::Url;

use super::cause;
use super::network::{Network, Stream};

/// How long to wait for one address before also trying the next. It is long enough for a distant server's handshake.
const HEAD_START: Duration = Duration::from_secs(1);

/// The most that a response's status line and headers may hold, in bytes.
pub const MAX_HEAD_SIZE: usize = 64 << 10;

/// The most header lines of a response. The client's default of 100 is too few for sites that set many cookies.
pub const MAX_HEADERS: usize = 256;

#[derive(Clone)]
pub struct Connector {
    network: Arc<dyn Network>,
    proxy: Option<Arc<str>>,
}

impl Connector {
    pub fn new(network: Arc<dyn Network>, proxy: Option<&str>) -> Self {
        Self { network, proxy: proxy.map(Arc::from) }
    }

    /// Connects to the route's present hop, with TLS where its scheme has it.
    pub async fn connect(&self, route: &Route) -> Result<Stream, Failure> {
        let addresses = match route.url().host() {
            Host::Address(address) => vec![address],
            Host::Name(name) => self
                .network
                .resolve(name)
                .await
                .map_err(|error| self.failure(route, format!("cannot look up the name: {error}")))?,
        };
        let attempts = route.destinations(&addresses)?.into_iter().map(|destination| {
            let (connector, url) = (self.clone(), route.url().clone());
            (destination.socket_address(), async move { connector.open(destination, &url).await })
        });
        match timeout(Duration::from_secs(CONNECT_SECONDS.into()), first_to_answer(attempts)).await {
            Ok(Ok(stream)) => Ok(stream),
            Ok(Err(error)) => Err(self.failure(route, format!("cannot connect to {error}"))),
            Err(_) => Err(self.failure(route, format!("cannot connect within the time limit of {CONNECT_SECONDS} s"))),
        }
    }

    fn failure(&self, route: &Route, cause: String) -> Failure {
        let mut failure = route.failure(FailureKind::Network, cause);
        if let Some(variable) = self.network.proxy_variable().filter(|_| self.proxy.is_none()) {
            failure.message +=
                &format!("; {variable} is set but ignored, so name the proxy in `fetch.proxy` if one is needed");
        }
        failure
    }

    async fn open(&self, destination: Destination, url: &CheckedUrl) -> io::Result<Stream> {
        let tls = url.is_https().then(|| self.network.tls()).transpose()?;
        let stream = match &self.proxy {
            Some(proxy) => self.tunnel(proxy, destination).await.map_err(|error| {
                io::Error::other(format!("through the proxy {}: {error}", proxy.trim_end_matches('/')))
            })?,
            None => self.network.dial(destination.socket_address()).await?,
        };
        let Some(tls) = tls else { return Ok(stream) };
        let name = match url.host() {
            Host::Name(name) => ServerName::try_from(name.to_owned()).map_err(io::Error::other)?,
            Host::Address(address) => address.into(),
        };
        let secured = TlsConnector::from(tls).connect(name, stream).await;
        Ok(Box::new(secured.map_err(|error| io::Error::other(format!("TLS failed: {error}")))?))
    }

    /// Tunnels through the proxy. The proxy gets the checked address, never the name, because it would resolve the name
    /// again. The proxy's own address is not checked: the operator configured it, and it is rarely public.
    async fn tunnel(&self, proxy: &str, destination: Destination) -> io::Result<Stream> {
        let proxy = Url::parse(proxy).map_err(io::Error::other)?;
        let addresses = match proxy.host() {
            Some(url::Host::Ipv4(address)) => vec![address.into()],
            Some(url::Host::Ipv6(address)) => vec![address.into()],
            _ => self.network.resolve(proxy.domain().unwrap_or_default()).await?,
        };
        let addresses = addresses.into_iter().map(|address| SocketAddr::new(address, proxy.port().unwrap_or(80)));
        let stream = first_to_answer(addresses.map(|address| (address, self.network.dial(address)))).await?;

        let target = destination.socket_address().to_string();
        let request = Request::connect(&target).header(header::HOST, &target).header(header::USER_AGENT, USER_AGENT);
        let flatten = |error: hyper::Error| io::Error::other(cause(&error).to_string());
        let request = request.body(Empty::new()).map_err(io::Error::other)?;
        let exchange = Exchange::start(stream, request).await.map_err(flatten)?;
        let status = exchange.response.status();
        if !status.is_success() {
            return Err(io::Error::other(format!("it answered CONNECT with status {}", status.as_u16())));
        }
        Ok(Box::new(TokioIo::new(hyper::upgrade::on(exchange.response).await.map_err(flatten)?)))
    }
}

/// Tries the addresses in order, as in RFC 8305. Each attempt starts when the previous one has failed or has run for
/// [`HEAD_START`]. If none succeeds, the error lists each distinct cause with its address.
async fn first_to_answer(
    mut attempts: impl Iterator<Item = (SocketAddr, impl Future<Output = io::Result<Stream>> + Send + 'static)>,
) -> io::Result<Stream> {
    let mut running = JoinSet::new();
    let mut causes: Vec<(SocketAddr, String)> = Vec::new();
    loop {
        if let Some((address, attempt)) = attempts.next() {
            running.spawn(async move { attempt.await.map_err(|error| (address, error.to_string())) });
        }
        let Ok(ended) = timeout(HEAD_START, running.join_next()).await else { continue };
        match ended.transpose()? {
            Some(Ok(stream)) => return Ok(stream),
            Some(Err((_, cause))) if causes.iter().any(|(_, earlier)| *earlier == cause) => {}
            Some(Err(failed)) => causes.push(failed),
            None => break,
        }
    }
    let causes: Vec<String> = causes.iter().map(|(address, cause)| format!("{address}: {cause}")).collect();
    Err(io::Error::other(causes.join("; nor to ")))
}

/// One request on a connection of its own, which closes when this is dropped.
pub struct Exchange {
    pub response: Response<Incoming>,
    _connection: JoinSet<hyper::Result<()>>,
}

impl Exchange {
    /// Sends the request, and waits for the head of the response.
    pub async fn start(stream: Stream, request: Request<Empty<Bytes>>) -> hyper::Result<Self> {
        let mut client = hyper::client::conn::http1::Builder::new();
        client.title_case_headers(true).max_buf_size(MAX_HEAD_SIZE).max_headers(MAX_HEADERS);
        let (mut sender, driver) = client.handshake(TokioIo::new(stream)).await?;
        let mut connection = JoinSet::new();
        connection.spawn(driver.with_upgrades());
        Ok(Self { response: sender.send_request(request).await?, _connection: connection })
    }
}
