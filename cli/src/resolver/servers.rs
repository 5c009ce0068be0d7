//! Sends a lookup's packets over UDP and TCP. `core` chooses the server and reads the replies.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::time::Duration;

use hickory_resolver::system_conf::read_system_conf;
use rlimit::increase_nofile_limit;
use sailcheck_core::{
    DnsReply, DnsServers, Handled, HostPattern, Hosts, LOOKUP_TIME_LIMIT_MS, Lookup, Timestamp, Transport,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::{Instant, timeout};

use crate::output;

pub const DNS_PORT: u16 = 53;

/// Well above the size that a query asks for.
const MAX_DATAGRAM_SIZE: usize = 4096;

/// Each running lookup holds one socket. This is the most that a server's budget lets run at once, reserves included.
const MAX_SOCKETS: u64 = 768;

/// The servers that the user chose, or else the system's.
pub struct Servers {
    chosen: Option<Vec<SocketAddr>>,
    /// The system's configuration is read for the first lookup.
    found: OnceLock<(Vec<SocketAddr>, Mutex<DnsServers>)>,
    warning: Once,
    started: Instant,
}

impl Servers {
    pub fn new(chosen: Option<Vec<SocketAddr>>) -> Self {
        Self { chosen, found: OnceLock::new(), warning: Once::new(), started: Instant::now() }
    }

    /// The clock of lookups and their cache. Neither `--now` nor a change of the system's time moves it.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_millis(self.started.elapsed().as_millis().try_into().unwrap_or(i64::MAX))
    }

    pub async fn look_up(&self, address: IpAddr, patterns: &[HostPattern]) -> Hosts {
        // The hasher's key comes from the system's random source.
        let id = RandomState::new().hash_one(address) as u16;
        let mut lookup = Lookup::new(address, id, &self.state());
        // After a timeout, the answers received so far still count.
        let _ = timeout(Duration::from_millis(LOOKUP_TIME_LIMIT_MS.into()), self.ask_all(&mut lookup, patterns)).await;
        lookup.finish()
    }

    async fn ask_all(&self, lookup: &mut Lookup, patterns: &[HostPattern]) {
        while let Some(question) = lookup.poll() {
            let (server, query, transport) = (self.found().0[question.server], question.to_wire(), question.transport);
            let time_limit = Duration::from_millis(question.timeout_ms.into());
            let mut handle = |reply: DnsReply<'_>| {
                let handled = lookup.handle(reply, &mut self.state(), patterns, self.now());
                if handled == Handled::ServerDeniesEverything {
                    self.warning.call_once(|| warn_of_denials(server));
                }
                handled
            };
            let result = if transport == Transport::Tcp {
                timeout(time_limit, over_tcp(server, &query, &mut handle)).await
            } else {
                timeout(time_limit, over_udp(server, &query, &mut handle)).await
            };
            match result {
                Ok(Ok(())) => continue,
                Ok(Err(_)) => handle(DnsReply::Error),
                Err(_) => handle(DnsReply::Timeout),
            };
        }
    }

    fn found(&self) -> &(Vec<SocketAddr>, Mutex<DnsServers>) {
        self.found.get_or_init(|| {
            // Raise the limit on open files. Otherwise stalled lookups could use up the descriptors that `serve` needs
            // for connections and files.
            let _ = increase_nofile_limit(0).and_then(|limit| increase_nofile_limit(limit.saturating_add(MAX_SOCKETS)));
            let addresses = self.chosen.clone().unwrap_or_else(system_servers);
            let state = Mutex::new(DnsServers::over_udp(addresses.len()));
            (addresses, state)
        })
    }

    fn state(&self) -> MutexGuard<'_, DnsServers> {
        self.found().1.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn system_servers() -> Vec<SocketAddr> {
    match read_system_conf() {
        Ok((config, _)) => config.name_servers.iter().map(|server| SocketAddr::new(server.ip, DNS_PORT)).collect(),
        Err(error) => {
            output::warn(format_args!("cannot ask DNS: {error}; give --resolver or --no-dns"));
            Vec::new()
        }
    }
}

fn warn_of_denials(server: SocketAddr) {
    output::warn(format_args!(
        "the DNS resolver {server} denies that 8.8.8.8 and 1.1.1.1 have names, so it is not trusted to \
         refute a claim; set --resolver to a server that answers reverse lookups of public addresses"
    ));
}

async fn over_udp(server: SocketAddr, query: &[u8], mut handle: impl FnMut(DnsReply<'_>) -> Handled) -> io::Result<()> {
    let any = if server.is_ipv4() { IpAddr::from(Ipv4Addr::UNSPECIFIED) } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind((any, 0)).await?;
    // Once connected, the socket takes only the server's datagrams, and learns at once of a closed port.
    socket.connect(server).await?;
    socket.send(query).await?;
    let mut buffer = vec![0; MAX_DATAGRAM_SIZE];
    loop {
        let length = socket.recv(&mut buffer).await?;
        if handle(DnsReply::Bytes(&buffer[..length])) != Handled::Ignored {
            return Ok(());
        }
    }
}

async fn over_tcp(server: SocketAddr, query: &[u8], handle: impl FnOnce(DnsReply<'_>) -> Handled) -> io::Result<()> {
    let mut stream = TcpStream::connect(server).await?;
    stream.write_all(&[&(query.len() as u16).to_be_bytes(), query].concat()).await?;
    let mut reply = vec![0; stream.read_u16().await?.into()];
    stream.read_exact(&mut reply).await?;
    handle(DnsReply::Bytes(&reply));
    Ok(())
}

#[cfg(test)]
mod tests {
    use sailcheck_core::DnsResult;
    use sailcheck_test_support::dns::{Behaviour, Dns, NO_RESOLVER};

    use super::*;
    use crate::fetcher::block_on;

    #[test]
    fn a_server_is_asked_only_if_those_before_it_fail() {
        let records = ["11.0.0.1 PTR a.example.org", "a.example.org A 11.0.0.1"];
        let Some((first, second)) = Dns::start(&records).zip(Dns::start(&records)) else { return };
        let patterns = [".example.org".parse().unwrap()];
        for (behaviour, queries) in
            [(Behaviour::Honest, [2, 0]), (Behaviour::Refused, [1, 2]), (Behaviour::Dead, [1, 2])]
        {
            first.behave(behaviour);
            let servers = Servers::new(Some(vec![NO_RESOLVER.parse().unwrap(), first.address(), second.address()]));
            let hosts = block_on(servers.look_up("11.0.0.1".parse().unwrap(), &patterns)).unwrap();
            assert_eq!(hosts.test(&patterns), DnsResult::Passes, "{behaviour:?}");
            assert_eq!([&first, &second].map(|dns| dns.take_queries().len()), queries, "{behaviour:?}");
        }
    }
}
