//! What a front end is told to send.

/// A question for one of the [`DnsServers`](super::DnsServers).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question<'a> {
    /// Letters, digits and `-_/.` only. It ends in a dot, so that no search domain is added.
    pub name: &'a str,
    /// The records that are wanted.
    pub kind: RecordType,
    /// The index of the server to ask.
    pub server: usize,
    /// How to reach the server.
    pub transport: Transport,
    /// How long to wait for the reply. The time limit of the whole lookup applies too.
    pub timeout_ms: u32,
    pub(super) id: u16,
}

/// The types of record that a lookup asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordType {
    /// An IPv4 address.
    A = 1,
    /// A name of an address.
    Ptr = 12,
    /// An IPv6 address.
    Aaaa = 28,
}

impl RecordType {
    /// Its number in DNS.
    pub const fn code(self) -> u16 {
        self as u16
    }

    /// `A`, `PTR` or `AAAA`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::A => "A",
            Self::Ptr => "PTR",
            Self::Aaaa => "AAAA",
        }
    }
}

/// How a question travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// Send [`Question::to_wire`] from a new socket, so that the port is hard to guess.
    Udp,
    /// Send [`Question::to_wire`] after its length in two bytes (RFC 1035, Section 4.2.2).
    Tcp,
    /// Ask by name and type, for a reply in the JSON form of DNS over HTTPS.
    Json,
}

impl Transport {
    /// `udp`, `tcp` or `json`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Udp => "udp",
            Self::Tcp => "tcp",
            Self::Json => "json",
        }
    }
}
