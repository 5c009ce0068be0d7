//! The options that choose a resolver, or none.

use std::net::{IpAddr, SocketAddr};

use super::Resolver;
use super::servers::{DNS_PORT, Servers};

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct DnsOptions {
    /// The DNS resolver for reverse DNS lookups [default: the system's resolver]
    #[arg(long, value_name = "ADDRESS[:PORT]", env = "SAILCHECK_RESOLVER", value_parser = server)]
    resolver: Option<SocketAddr>,
    /// Skip reverse DNS lookups
    #[arg(long)]
    no_dns: bool,
}

impl DnsOptions {
    /// `None` with `--no-dns`. It reads and opens nothing before its first lookup.
    pub fn resolver(self) -> Option<Resolver> {
        (!self.no_dns).then(|| Resolver::new(Servers::new(self.resolver.map(|server| vec![server]))))
    }

    /// The options as typed on a command line, each with a leading space.
    pub fn as_typed(self) -> String {
        match self.resolver {
            _ if self.no_dns => " --no-dns".into(),
            Some(server @ SocketAddr::V4(_)) => format!(" --resolver {server}"),
            Some(server) => format!(" --resolver '{server}'"),
            None => String::new(),
        }
    }
}

fn server(text: &str) -> Result<SocketAddr, &'static str> {
    let bare = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
    let server = text.parse().or_else(|_| bare.parse().map(|address: IpAddr| SocketAddr::new(address, DNS_PORT)));
    server.map_err(|_| "write an IP address, not a name: 192.0.2.53, 192.0.2.53:5353 or [2001:db8::53]:5353")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_port_is_53_unless_one_is_given() {
        for (text, expected) in [
            ("192.0.2.53", "192.0.2.53:53"),
            ("192.0.2.53:5353", "192.0.2.53:5353"),
            ("2001:db8::53", "[2001:db8::53]:53"),
            ("[2001:db8::53]", "[2001:db8::53]:53"),
            ("[2001:db8::53]:5353", "[2001:db8::53]:5353"),
        ] {
            assert_eq!(server(text).unwrap().to_string(), expected);
        }
        assert!(server("dns.example").is_err());
    }
}
