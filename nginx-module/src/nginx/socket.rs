//! A TCP connection on nginx's event loop.

use std::net::SocketAddr;
use std::rc::Rc;
use std::{io, mem};

use ngx::ffi::*;

use super::{ERROR, OK, without_panic};

const AGAIN: ngx_int_t = NGX_AGAIN as _;

/// The least room for one read.
const READ_SIZE: usize = 1024;

/// Dropping the socket closes it. That is safe even from within its own callback.
pub struct Socket {
    connection: *mut ngx_connection_t,
    /// What the connection points to.
    _context: Rc<Context>,
}

struct Context {
    /// A log that discards everything. nginx would log each failed attempt during an outage, and we log the outage
    /// once.
    log: std::cell::UnsafeCell<ngx_log_t>,
    callback: Box<dyn Fn()>,
}

impl Socket {
    /// `callback` runs whenever the socket may have become readable or writable.
    pub fn connect(address: SocketAddr, callback: impl Fn() + 'static) -> io::Result<Self> {
        let address = socket2::SockAddr::from(address);
        // SAFETY: These structures start as zeros in C too. nginx reads the peer only during the call, and the context
        // outlives the connection.
        unsafe {
            let context = Rc::new(Context { log: mem::zeroed(), callback: Box::new(callback) });
            let mut name = ngx_str_t::empty();
            let mut peer: ngx_peer_connection_t = mem::zeroed();
            (peer.sockaddr, peer.socklen) = (address.as_ptr().cast_mut().cast(), address.len());
            (peer.name, peer.log) = (&mut name, context.log.get());
            peer.get = Some(ngx_event_get_peer);
            match ngx_event_connect_peer(&mut peer) {
                OK | AGAIN => {}
                ERROR => return Err(io::Error::other("nginx has no connection to spare; raise worker_connections")),
                _ => return Err(io::Error::last_os_error()),
            }
            let connection = peer.connection;
            (*connection).data = Rc::as_ptr(&context).cast_mut().cast();
            (*(*connection).read).handler = Some(on_event);
            (*(*connection).write).handler = Some(on_event);
            Ok(Self { connection, _context: context })
        }
    }

    /// Sends as much as the socket accepts now, and returns the number of bytes sent.
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        let connection = self.connection;
        // SAFETY: The connection is open, and `send` only reads the bytes.
        unsafe {
            let event = (*connection).write;
            let result = match (*connection).send {
                Some(send) if !bytes.is_empty() && (*event).ready() != 0 => {
                    send(connection, bytes.as_ptr().cast_mut(), bytes.len())
                }
                _ => AGAIN,
            };
            let sent = transferred(result)?;
            transferred(ngx_handle_write_event(event, 0)).map(|_| sent)
        }
    }

    /// Appends the bytes that have arrived, and returns their number. Fails if the peer has closed the connection.
    pub fn read(&self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let connection = self.connection;
        // SAFETY: The connection is open. `recv` fills at most the spare room, and says how much of it.
        unsafe {
            let event = (*connection).read;
            let result = match (*connection).recv {
                Some(recv) if (*event).ready() != 0 => {
                    buffer.reserve(READ_SIZE);
                    let room = buffer.spare_capacity_mut();
                    recv(connection, room.as_mut_ptr().cast(), room.len())
                }
                _ => AGAIN,
            };
            if result == 0 {
                return Err(io::Error::other("it closed the connection"));
            }
            let received = transferred(result)?;
            buffer.set_len(buffer.len() + received);
            transferred(ngx_handle_read_event(event, 0)).map(|_| received)
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // SAFETY: The connection is open. Closing it also removes its events.
        unsafe { ngx_close_connection(self.connection) };
    }
}

fn transferred(result: ngx_int_t) -> io::Result<usize> {
    if result == AGAIN { Ok(0) } else { result.try_into().map_err(|_| io::Error::last_os_error()) }
}

unsafe extern "C" fn on_event(event: *mut ngx_event_t) {
    // SAFETY: Only an open socket's events get here, and it holds the context. We hold that too, since the callback may
    // drop the socket.
    let context = unsafe {
        let context = (*(*event).data.cast::<ngx_connection_t>()).data.cast_const().cast::<Context>();
        Rc::increment_strong_count(context);
        Rc::from_raw(context)
    };
    without_panic((), || (context.callback)());
}
