//! Reads request heads before hyper does, to preserve every byte and to limit their memory.
//!
//! A proxy passes on bytes that hyper refuses, such as a control character in `User-Agent` or `<` in a query. The
//! verdict must not depend on that. So such bytes are percent-encoded here, and so is `%`. **Read any part of a request
//! through [`unescape`].** Bodies pass unchanged.

use std::borrow::Cow;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::task::{Context, Poll, ready};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode};
use tokio::io::{AsyncBufRead, AsyncRead, BufReader, ReadBuf};
use tokio::net::tcp::ReadHalf;
use tokio::sync::{Semaphore, SemaphorePermit};

/// The most bytes of one head, once escaped. That admits whatever fits in Caddy's and Traefik's limit of 1 MiB.
pub const MAX_HEAD_SIZE: usize = 4 << 20;

/// Every connection may hold a head of this size.
const SMALL_HEAD_SIZE: usize = 16 << 10;

/// A pool of bytes, shared by all connections, for heads that exceed [`SMALL_HEAD_SIZE`].
static LARGE_HEADS: Semaphore = Semaphore::const_new(16 << 20);

/// A proxy passes this response on. If the connection were just closed, the proxy would let the request through.
const TOO_LARGE: &[u8] =
    b"HTTP/1.1 431 Request Header Fields Too Large\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

/// Bytes beyond ASCII are always escaped too.
const IN_HEADER: &AsciiSet = &CONTROLS.remove(b'\t').remove(b'\r').remove(b'\n').add(b'%');
const IN_REQUEST_LINE: &AsciiSet = &IN_HEADER.add(b'\t').add(b'"').add(b'#').add(b'<').add(b'>').add(b'`');

/// A part of a head, as the proxy sent it.
pub fn unescape(escaped: &[u8]) -> Cow<'_, [u8]> {
    percent_decode(escaped).into()
}

/// The reading half of a connection.
pub struct HeadReader<'s> {
    stream: BufReader<ReadHalf<'s>>,
    position: Position,
    framing: Arc<Framing>,
    /// The size of the current head, after escaping.
    head_size: usize,
    /// Held until the connection closes, since hyper's buffer does not shrink.
    large_head: Option<SemaphorePermit<'static>>,
}

/// State shared between the reader and the code that answers the connection's requests.
#[derive(Default)]
pub struct Framing {
    body_left: AtomicU64,
    must_close: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    BeforeRequest,
    InRequestLine,
    BeforeHeader,
    InHeader,
    AfterHead,
}

impl<'s> HeadReader<'s> {
    pub fn new(stream: ReadHalf<'s>, framing: Arc<Framing>) -> Self {
        let stream = BufReader::with_capacity(4096, stream);
        Self { stream, position: Position::BeforeRequest, framing, head_size: 0, large_head: None }
    }

    /// Reserves memory for the head so far. Returns `false` if there is not enough.
    fn reserve(&mut self) -> bool {
        let reserved = SMALL_HEAD_SIZE + self.large_head.as_ref().map_or(0, SemaphorePermit::num_permits);
        if self.head_size <= reserved {
            return true;
        }
        let Ok(more) = LARGE_HEADS.try_acquire_many((self.head_size - reserved) as u32) else { return false };
        match &mut self.large_head {
            Some(permit) => permit.merge(more),
            None => self.large_head = Some(more),
        }
        self.framing.must_close.store(true, Relaxed);
        self.head_size <= MAX_HEAD_SIZE
    }
}

impl AsyncRead for HeadReader<'_> {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, output: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        let input = ready!(Pin::new(&mut this.stream).poll_fill_buf(context))?;
        let body_left = this.framing.body_left.load(Relaxed);
        let mut taken = input.len().min(output.remaining()).min(body_left.try_into().unwrap_or(usize::MAX));
        if body_left > 0 {
            output.put_slice(&input[..taken]);
            this.framing.body_left.store(body_left - taken as u64, Relaxed);
        } else {
            if this.position == Position::AfterHead {
                (this.position, this.head_size) = (Position::BeforeRequest, 0);
            }
            let room = output.remaining();
            taken = this.position.escape(&input[..input.len().min(room / 3)], output);
            this.head_size += room - output.remaining();
            if !this.reserve() {
                this.stream.get_ref().as_ref().try_write(TOO_LARGE)?;
                return Poll::Ready(Err(io::ErrorKind::OutOfMemory.into()));
            }
        }
        Pin::new(&mut this.stream).consume(taken);
        Poll::Ready(Ok(()))
    }
}

impl Framing {
    /// Sets the size of the body after the head just read. Returns whether the connection may carry another request.
    ///
    /// Only hyper knows where a chunked body ends, so a chunked request is the connection's last.
    pub fn expect_body(&self, size: Option<u64>) -> bool {
        self.body_left.store(size.unwrap_or(u64::MAX), Relaxed);
        size.is_some() && !self.must_close.load(Relaxed)
    }
}

impl Position {
    /// Escapes the input up to the end of a head. Returns how many input bytes were consumed.
    fn escape(&mut self, input: &[u8], output: &mut ReadBuf<'_>) -> usize {
        let mut taken = 0;
        while taken < input.len() && *self != Self::AfterHead {
            let rest = &input[taken..];
            let line = memchr::memchr(b'\n', rest).map_or(rest, |end| &rest[..=end]);
            taken += line.len();
            let (is_blank, is_ended) = (line.iter().all(|byte| b"\r\n".contains(byte)), line.ends_with(b"\n"));
            let is_header = matches!(self, Self::BeforeHeader | Self::InHeader);
            percent_encode(line, if is_header { IN_HEADER } else { IN_REQUEST_LINE })
                .for_each(|piece| output.put_slice(piece.as_bytes()));
            *self = match *self {
                Self::BeforeHeader if is_blank && is_ended => Self::AfterHead,
                Self::BeforeRequest | Self::BeforeHeader if is_blank => *self,
                _ if is_ended => Self::BeforeHeader,
                _ if is_header => Self::InHeader,
                _ => Self::InRequestLine,
            };
        }
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_is_escaped_alike_wherever_a_read_ends() {
        let head = b"\r\nGET /<%41> HTTP/1.1\r\nA: \x01\"\xff\r\nB:\n\r\n";
        let input = [&head[..], b"\x01 body"].concat();
        for size in 1..input.len() {
            let (mut buffer, mut position, mut taken) = ([0; 256], Position::BeforeRequest, 0);
            let mut output = ReadBuf::new(&mut buffer);
            while taken < head.len() {
                taken += position.escape(&input[taken..input.len().min(taken + size)], &mut output);
            }
            assert_eq!(output.filled(), b"\r\nGET /%3C%2541%3E HTTP/1.1\r\nA: %01\"%FF\r\nB:\n\r\n", "{size}");
            assert!(position == Position::AfterHead && *unescape(output.filled()) == *head);
        }
    }
}
