//! The resolver, the dialer and the TLS roots. Tests replace only these, never the address guard.

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::pin::Pin;
use std::sync::{Arc, OnceLock};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

const PROXY_VARIABLES: [&str; 6] = ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy"];

pub type Pending<T> = Pin<Box<dyn Future<Output = io::Result<T>> + Send>>;

pub type Stream = Box<dyn Transport>;

pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

pub trait Network: Send + Sync {
    /// Every A and AAAA record of a name.
    fn resolve(&self, name: &str) -> Pending<Vec<IpAddr>>;

    fn dial(&self, address: SocketAddr) -> Pending<Stream>;

    /// The TLS settings, with the roots to trust.
    fn tls(&self) -> io::Result<Arc<ClientConfig>>;

    /// A proxy variable that is set. It is ignored, and a failure to connect says so.
    fn proxy_variable(&self) -> Option<&'static str> {
        None
    }
}

#[derive(Default)]
pub struct System {
    /// Read on first use, so that a run with nothing due does not pay for it.
    tls: OnceLock<Arc<ClientConfig>>,
}

impl Network for System {
    fn resolve(&self, name: &str) -> Pending<Vec<IpAddr>> {
        let name = name.to_owned();
        Box::pin(async move {
            // A lookup cannot be cancelled, so it gets its own thread. On the runtime's pool, a hanging lookup would
            // block the exit.
            let (sender, answer) = tokio::sync::oneshot::channel();
            std::thread::Builder::new().spawn(move || sender.send((name, 0).to_socket_addrs()))?;
            Ok(answer.await.map_err(io::Error::other)??.map(|address| address.ip()).collect())
        })
    }

    fn dial(&self, address: SocketAddr) -> Pending<Stream> {
        Box::pin(async move {
            let stream = TcpStream::connect(address).await?;
            stream.set_nodelay(true)?;
            Ok(Box::new(stream) as Stream)
        })
    }

    fn tls(&self) -> io::Result<Arc<ClientConfig>> {
        if let Some(tls) = self.tls.get() {
            return Ok(tls.clone());
        }
        let tls = trusting(system_roots()?)?;
        Ok(self.tls.get_or_init(|| tls).clone())
    }

    fn proxy_variable(&self) -> Option<&'static str> {
        PROXY_VARIABLES.into_iter().find(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
    }
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, which guards secrets; these requests have none")]
pub fn trusting(roots: RootCertStore) -> io::Result<Arc<ClientConfig>> {
    let builder = ClientConfig::builder_with_provider(ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().map_err(io::Error::other)?;
    let mut tls = builder.with_root_certificates(roots).with_no_client_auth();
    tls.alpn_protocols = vec![b"http/1.1".into()];
    Ok(Arc::new(tls))
}

/// The system's roots, or those of `SSL_CERT_FILE` and `SSL_CERT_DIR` where these are set.
fn system_roots() -> io::Result<RootCertStore> {
    let found = rustls_native_certs::load_native_certs();
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(found.certs);
    if roots.is_empty() {
        let cause = found.errors.first().map(|error| format!(" ({error})")).unwrap_or_default();
        return Err(io::Error::other(format!(
            "no root certificate was found{cause}; install the system's, or name a PEM file in SSL_CERT_FILE"
        )));
    }
    Ok(roots)
}
