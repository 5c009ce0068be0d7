//! The time limits at their real values, on a clock that jumps and a server in memory.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use sailcheck_core::{FetchSettings, Resource};
use sailcheck_holder::{Failure, FailureKind};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::sleep;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

use super::assert_fails;
use crate::fetcher::network::{Network, Pending, Stream, trusting};
use crate::fetcher::{Fetched, Fetcher};

const OK: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx";
const LOOP: &[u8] = b"HTTP/1.1 302 Found\r\nContent-Length: 0\r\nLocation: /\r\n\r\n";

/// The milliseconds that each step takes, and the reply, whose last byte is what comes late.
#[derive(Clone, Copy)]
struct Slow {
    lookup: u64,
    dial: u64,
    last_byte: u64,
    reply: &'static [u8],
}

const QUICK: Slow = Slow { lookup: 0, dial: 0, last_byte: 0, reply: OK };

impl Network for Slow {
    fn resolve(&self, _: &str) -> Pending<Vec<IpAddr>> {
        let wait = sleep(Duration::from_millis(self.lookup));
        Box::pin(async {
            wait.await;
            Ok(vec![[11, 0, 0, 1].into()])
        })
    }

    fn dial(&self, _: SocketAddr) -> Pending<Stream> {
        let slow = *self;
        Box::pin(async move {
            sleep(Duration::from_millis(slow.dial)).await;
            let (client, mut server) = tokio::io::duplex(4096);
            tokio::spawn(async move {
                // A TLS handshake gets no answer.
                if server.read_u8().await? == b'G' {
                    let (early, late) = slow.reply.split_at(slow.reply.len() - 1);
                    server.write_all(early).await?;
                    sleep(Duration::from_millis(slow.last_byte)).await;
                    server.write_all(late).await?;
                }
                server.read_to_end(&mut Vec::new()).await
            });
            Ok(Box::new(client) as Stream)
        })
    }

    fn tls(&self) -> io::Result<Arc<ClientConfig>> {
        trusting(RootCertStore::empty())
    }
}

async fn fetch(slow: Slow, url: &str) -> Result<Fetched, Failure> {
    Fetcher::on(Arc::new(slow), &FetchSettings::default()).fetch(url, Resource::Page).await
}

#[tokio::test(start_paused = true)]
async fn connecting_may_take_15_seconds_with_its_handshake() {
    fetch(Slow { dial: 14_990, ..QUICK }, "http://example.com/").await.unwrap();
    let words = "cannot connect within the time limit of 15 s";
    assert_fails(fetch(Slow { dial: 15_010, ..QUICK }, "http://example.com/").await, FailureKind::Network, words);
    assert_fails(fetch(QUICK, "https://example.com/").await, FailureKind::Network, words);
}

#[tokio::test(start_paused = true)]
async fn the_whole_job_may_take_30_seconds_with_lookups_redirects_and_the_body() {
    let spread = Slow { lookup: 10_000, dial: 10_000, last_byte: 9_990, reply: OK };
    fetch(spread, "http://example.com/").await.unwrap();
    for (slow, words) in [
        (Slow { last_byte: 10_010, ..spread }, "timed out after 30 s"),
        (Slow { lookup: 30_010, ..QUICK }, "timed out after 30 s"),
        (Slow { dial: 8_000, reply: LOOP, ..QUICK }, "redirect 3 to http://example.com/: the fetch timed out"),
    ] {
        assert_fails(fetch(slow, "http://example.com/").await, FailureKind::Network, words);
    }
}
