//! Answers an inquiry's needs as a front end does, with the same DNS timeout and lookup budget.

use std::net::IpAddr;

use anyhow::Context;
use sailcheck_core::{Bundle, Count, Explanation, Hosts, Inquiry, Need, Timestamp, client_address};
use tokio::runtime::{Builder, Handle};

use super::request::Request;
use crate::resolver::Resolver;

pub struct Checker<'b> {
    pub bundle: &'b Bundle,
    now: Timestamp,
    resolver: Option<Resolver>,
    runtime: Option<Handle>,
    /// How many requests got no answer from DNS.
    pub unanswered: usize,
}

impl<'b> Checker<'b> {
    pub fn new(bundle: &'b Bundle, now: Timestamp, resolver: Option<Resolver>) -> Self {
        Self { bundle, now, resolver, runtime: None, unanswered: 0 }
    }

    pub fn asks_dns(&self) -> bool {
        self.resolver.is_some()
    }

    /// Decides a request, and passes the explanation to the callback.
    pub fn explain(
        &mut self,
        request: &Request,
        take: impl FnOnce(&Explanation<'_>, &Self) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut inquiry = Inquiry::new(self.bundle, &request.user_agent);
        // The explanation shows what robots.txt says, even where no rule asks for the target.
        inquiry.supply_target(&request.host, &request.target);
        loop {
            match inquiry.explanation() {
                Ok(explanation) => return take(&explanation, self),
                Err(Need::Message) => request.with_message(|message| inquiry.supply_message(message, self.now)),
                Err(Need::Client) => inquiry.supply_client(client_address(&request.address), self.now),
                Err(Need::Dns(address)) => inquiry.supply_hosts(self.hosts(address)?),
                Err(Need::Target) => inquiry.supply_target(&request.host, &request.target),
                Err(Need::Count(_)) => inquiry.supply_count(Count::Within),
            }
        }
    }

    fn hosts(&mut self, address: IpAddr) -> anyhow::Result<Hosts> {
        let Some(resolver) = &self.resolver else { return Ok(Hosts::failed()) };
        let runtime = match &self.runtime {
            Some(runtime) => runtime,
            None => self.runtime.insert(start_runtime().context("cannot start the network's event loop")?),
        };
        let hosts = runtime.block_on(resolver.hosts(address, self.bundle.host_patterns(), self.bundle.dns_wait_ms()));
        self.unanswered += usize::from(!hosts.is_answered());
        Ok(hosts)
    }
}

/// The runtime has its own thread, so a lookup continues while a batch waits for its next line.
fn start_runtime() -> std::io::Result<Handle> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new().spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle)
}
