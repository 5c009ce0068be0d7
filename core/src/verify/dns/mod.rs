//! Forward-confirmed reverse DNS, without I/O: what to ask which server, what the replies prove, and what may be spent.
//!
//! A front end polls its [`DnsCache`] for an address. Told to start, it sends the questions of a [`Lookup`] and hands
//! back the replies unread. It gives the resulting [`Hosts`] to the cache and to the verdict.

mod answer;
mod budget;
mod cache;
mod hosts;
mod json;
mod lookup;
mod message;
mod pattern;
mod question;
mod servers;
mod wire;

pub use budget::{DnsBudget, LOOKUP_TIME_LIMIT_MS};
pub use cache::{Cached, DnsCache};
pub use hosts::{DnsResult, HostStatus, Hosts};
pub use lookup::{DnsReply, Handled, Lookup};
pub use pattern::{HostPattern, HostPatternError};
pub use question::{Question, RecordType, Transport};
pub use servers::DnsServers;
