//! Sends reverse DNS queries to a resolver. `core` decides what to ask, what to cache, and how many lookups are
//! allowed.

mod many;
mod options;
mod servers;

use std::net::IpAddr;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sailcheck_core::{Cached, DnsCache, HostPattern, Hosts};
use tokio::sync::Notify;
use tokio::time::timeout;

pub use options::DnsOptions;
use servers::Servers;

/// Its clones share one cache and one budget, also between threads.
#[derive(Clone)]
pub struct Resolver(Arc<Shared>);

struct Shared {
    servers: Servers,
    cache: Mutex<DnsCache>,
    /// Wakes the waiting requests whenever a lookup ends.
    ended: Notify,
}

impl Resolver {
    fn new(servers: Servers) -> Self {
        Self(Arc::new(Shared { servers, cache: Mutex::default(), ended: Notify::new() }))
    }

    /// The DNS result for an address, from the cache or within `wait_ms`. `patterns` are all of the bundle's host
    /// patterns.
    ///
    /// After the timeout, the lookup continues as a task on the caller's runtime, so that the next request finds its
    /// result.
    pub async fn hosts(&self, address: IpAddr, patterns: &[HostPattern], wait_ms: u32) -> Hosts {
        let answered = async {
            loop {
                // Subscribe before polling, so that a lookup that ends in between is not missed.
                let ended = pin!(self.0.ended.notified());
                if let Some(hosts) = self.poll(address, patterns) {
                    return hosts;
                }
                ended.await;
            }
        };
        timeout(Duration::from_millis(wait_ms.into()), answered).await.unwrap_or_else(|_| Hosts::failed())
    }

    /// `None` while a lookup runs.
    fn poll(&self, address: IpAddr, patterns: &[HostPattern]) -> Option<Hosts> {
        match self.0.cache().poll(address, patterns, self.0.servers.now()) {
            Cached::Known(hosts) => return Some(hosts.clone()),
            Cached::Spent => return Some(Hosts::failed()),
            Cached::Running => return None,
            Cached::Start => {}
        }
        let (shared, patterns) = (Arc::clone(&self.0), patterns.to_vec());
        tokio::spawn(async move {
            let hosts = shared.servers.look_up(address, &patterns).await;
            shared.cache().handle(address, hosts, shared.servers.now());
            shared.ended.notify_waiters();
        });
        None
    }
}

impl Shared {
    fn cache(&self) -> MutexGuard<'_, DnsCache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
