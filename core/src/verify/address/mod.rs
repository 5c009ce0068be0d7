//! Addresses and prefixes, and the address of a request's client.

mod client;
mod forwarding;
mod parse;
mod prefix;

pub(crate) use client::{Client, ClientKind};
pub use forwarding::{EnvoySource, cloudflare_address, forwarded_entry};
pub use parse::client_address;
pub use prefix::Prefix;
