//! A pool of kept-alive HTTP connections on nginx's event loop.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::time::Duration;

use super::address::Address;
use super::reply::Reply;
use crate::nginx::{Socket, Timer};

/// Bounds the memory of calls that wait for a connection. A further call fails at once.
const MAX_QUEUED: usize = 1024;

pub struct Client {
    this: Weak<Self>,
    address: Rc<Address>,
    /// The first free slot is taken, so `serve` finds the spare connections idle and closes them.
    slots: RefCell<Vec<Option<Connection>>>,
    queue: RefCell<VecDeque<Call>>,
}

/// A request without a body.
pub struct Call {
    pub head: Vec<u8>,
    /// Whether its connection must be closed afterwards.
    pub is_last: bool,
    /// The call fails if nothing happens on its connection for this long.
    pub idle_timeout: Duration,
    pub on_reply: Box<dyn FnOnce(Result<Reply, String>)>,
}

struct Connection {
    socket: Socket,
    timer: Timer,
    /// `None` while it is idle.
    call: Option<Call>,
    sent: usize,
    received: Vec<u8>,
    is_reused: bool,
}

impl Client {
    pub fn new(address: Rc<Address>, connections: usize) -> Rc<Self> {
        let slots = RefCell::new((0..connections).map(|_| None).collect());
        Rc::new_cyclic(|this| Self { this: this.clone(), address, slots, queue: RefCell::default() })
    }

    pub fn send(&self, call: Call) {
        if self.queue.borrow().len() >= MAX_QUEUED {
            return (call.on_reply)(Err("too many calls are waiting".into()));
        }
        self.queue.borrow_mut().push_back(call);
        self.dispatch();
    }

    /// Fails the calls that have no connection yet.
    pub fn clear_queue(&self) {
        for call in self.queue.take() {
            (call.on_reply)(Err("the call was cancelled".into()));
        }
    }

    pub fn close(&self) {
        self.queue.take();
        self.slots.take();
    }

    /// Gives the waiting calls to idle or new connections.
    fn dispatch(&self) {
        while let Some(index) = self.free_slot() {
            let Some(call) = self.queue.borrow_mut().pop_front() else { return };
            let idle = self.take(index);
            match idle.map_or_else(|| self.connect(index), Ok) {
                Ok(connection) => self.advance(index, Connection { call: Some(call), sent: 0, ..connection }),
                // nginx may be out of connections. One of our busy connections will take the call when it is free.
                Err(_) if self.slots.borrow().iter().any(Option::is_some) => {
                    return self.queue.borrow_mut().push_front(call);
                }
                Err(error) => (call.on_reply)(Err(error)),
            }
        }
    }

    fn free_slot(&self) -> Option<usize> {
        let slots = self.slots.borrow();
        let idle = slots.iter().position(|slot| slot.as_ref().is_some_and(|connection| connection.call.is_none()));
        idle.or_else(|| slots.iter().position(Option::is_none))
    }

    fn take(&self, index: usize) -> Option<Connection> {
        self.slots.borrow_mut().get_mut(index)?.take()
    }

    fn put(&self, index: usize, connection: Connection) {
        if let Some(slot) = self.slots.borrow_mut().get_mut(index) {
            *slot = Some(connection);
        }
    }

    fn connect(&self, index: usize) -> Result<Connection, String> {
        let callback = |handle: fn(&Self, usize, Connection)| {
            let this = self.this.clone();
            move || {
                let Some(this) = this.upgrade() else { return };
                if let Some(connection) = this.take(index) {
                    handle(&this, index, connection);
                }
                this.dispatch();
            }
        };
        let address = self.address.current().ok_or("its host name does not resolve")?;
        let socket = Socket::connect(address, callback(Self::advance)).map_err(|error| error.to_string())?;
        let timer = Timer::background(callback(|_, _, connection| connection.fail("it does not answer".into())));
        Ok(Connection { socket, timer, call: None, sent: 0, received: Vec::new(), is_reused: false })
    }

    /// Reads and writes as far as the socket allows. Puts the connection back into its slot unless it must be closed.
    fn advance(&self, index: usize, mut connection: Connection) {
        match connection.exchange() {
            Ok(None) => self.put(index, connection),
            Ok(Some(reply)) => {
                let Some(call) = connection.call.take() else { return };
                connection.timer.cancel();
                if !call.is_last && reply.header("connection") != Some("close") {
                    self.put(index, Connection { received: Vec::new(), is_reused: true, ..connection });
                }
                (call.on_reply)(Ok(reply));
            }
            // `serve` closed an idle connection while the call was on its way.
            Err(_) if connection.is_reused && connection.received.is_empty() => {
                if let Some(call) = connection.call {
                    self.queue.borrow_mut().push_front(call);
                }
            }
            Err(error) => connection.fail(error),
        }
    }
}

impl Connection {
    fn exchange(&mut self) -> Result<Option<Reply>, String> {
        if let Some(call) = &self.call {
            self.timer.set(call.idle_timeout);
            let unsent = call.head.get(self.sent..).unwrap_or_default();
            self.sent += self.socket.write(unsent).map_err(|error| error.to_string())?;
        }
        while self.socket.read(&mut self.received).map_err(|error| error.to_string())? > 0 {
            if self.call.is_none() {
                return Err("it sent data without a request".into());
            }
            if let Some(reply) = Reply::parse(&self.received)? {
                return Ok(Some(reply));
            }
        }
        Ok(None)
    }

    fn fail(self, error: String) {
        if let Some(call) = self.call {
            (call.on_reply)(Err(error));
        }
    }
}
