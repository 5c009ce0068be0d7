//! The address where `serve` listens.
//!
//! A container's name does not resolve while the container is down, and may resolve to another address afterwards. So
//! nginx starts even if the name does not resolve, and a worker looks the name up again whenever it cannot reach
//! `serve`.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::net::{SocketAddr, ToSocketAddrs};
use std::thread::{self, JoinHandle};

pub struct Address {
    /// As the directive gives it.
    pub name: String,
    /// The addresses that the name resolves to. The first is in use.
    candidates: RefCell<VecDeque<SocketAddr>>,
    lookup: Cell<Option<JoinHandle<Vec<SocketAddr>>>>,
}

impl Address {
    /// `None` unless the text is a host and a port. This may block, as nginx does for any name in its configuration.
    pub fn parse(name: &str) -> Option<Self> {
        let (host, port) = name.rsplit_once(':')?;
        let is_name =
            !host.is_empty() && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
        let is_mistyped_address = host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let is_valid = name.parse::<SocketAddr>().is_ok() || (is_name && !is_mistyped_address);
        (is_valid && port.parse::<u16>().is_ok_and(|port| port > 0)).then(|| Self {
            name: name.into(),
            candidates: RefCell::new(resolve(name).into()),
            lookup: Cell::new(None),
        })
    }

    pub fn current(&self) -> Option<SocketAddr> {
        self.candidates.borrow().front().copied()
    }

    /// Switches to the name's next address. Also looks the name up again, on a thread because the lookup blocks.
    pub fn try_another(&self) {
        if self.name.parse::<SocketAddr>().is_ok() {
            return;
        }
        let mut candidates = self.candidates.borrow_mut();
        let failed = candidates.pop_front();
        candidates.extend(failed);
        let name = self.name.clone();
        self.lookup.set(self.lookup.take().or_else(|| thread::Builder::new().spawn(move || resolve(&name)).ok()));
    }

    /// Takes the result of the lookup that `try_another` started, if it has finished.
    pub fn take_lookup(&self) {
        let found = match self.lookup.take() {
            Some(lookup) if lookup.is_finished() => lookup.join().unwrap_or_default(),
            unfinished => return self.lookup.set(unfinished),
        };
        if !found.is_empty() {
            let mut candidates = self.candidates.borrow_mut();
            candidates.retain(|address| found.contains(address));
            let new: Vec<_> = found.into_iter().filter(|address| !candidates.contains(address)).collect();
            candidates.extend(new);
        }
    }
}

/// IPv4 comes first, since `serve` listens there by default and `localhost` has both kinds.
fn resolve(name: &str) -> Vec<SocketAddr> {
    let mut addresses: Vec<_> = name.to_socket_addrs().into_iter().flatten().collect();
    addresses.sort_by_key(SocketAddr::is_ipv6);
    addresses
}
