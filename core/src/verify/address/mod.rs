//! Addresses and prefixes, and the address of a request's client.

mod client;
mod forwarding;
mod prefix;

pub use client::client_address;
pub(crate) use client::{Client, ClientKind};
pub use forwarding::{EnvoySource, cloudflare_address, forwarded_entry};
pub use prefix::Prefix;
