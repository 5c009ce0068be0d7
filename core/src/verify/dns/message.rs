//! The parts of a DNS reply that decide what it means. The wire format and the JSON form are both decoded into these.

use alloc::{string::String, vec::Vec};
use core::net::IpAddr;

/// A larger reply is a failure. This holds hundreds of names, and bounds the memory that compressed names unfold to.
pub(super) const MAX_REPLY_SIZE: usize = 32 * 1024;

pub(super) const CNAME: u16 = 5;
pub(super) const SOA: u16 = 6;

pub(super) struct Message {
    pub(super) code: u16,
    /// The server resolved the name (the flag RA), or serves its zone (the flag AA).
    pub(super) is_recursive_or_authoritative: bool,
    /// The codes of RFC 8914.
    pub(super) extended_errors: Vec<u16>,
    pub(super) answers: Vec<Record>,
    pub(super) authorities: Vec<Record>,
}

/// Its names are in lower case and have no final dot.
pub(super) struct Record {
    pub(super) owner: String,
    pub(super) ttl: Option<u32>,
    pub(super) kind: u16,
    pub(super) data: Data,
}

pub(super) enum Data {
    /// Of a PTR or CNAME record.
    Name(String),
    Address(IpAddr),
    /// The last field of an SOA record.
    NegativeTtl(u32),
    Other,
}
