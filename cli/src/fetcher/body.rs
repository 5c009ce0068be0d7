//! Reads a body within its size limit. A truncated body is an error, because a truncated document may still parse
//! (Section 4.2).

use std::io::{self, Write};

use flate2::write::MultiGzDecoder;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderMap};
use sailcheck_holder::{Failure, FailureKind, Route};

use super::{cause, header_value};

/// No ordinary gzip stream is this many times larger than its content. Without this limit, a stream of empty blocks
/// would never end.
const MAX_GZIP_OVERHEAD: usize = 2;

pub async fn read(route: &Route, headers: &HeaderMap, incoming: Incoming) -> Result<Vec<u8>, Failure> {
    let coding = header_value(headers, header::CONTENT_ENCODING).unwrap_or_default().to_ascii_lowercase();
    match coding.as_slice() {
        b"" | b"identity" => read_plain(route, incoming).await,
        b"gzip" | b"x-gzip" => read_gzip(route, headers, incoming).await,
        other => Err(route.failure(
            FailureKind::Content,
            format_args!("the content coding is `{:.40}`, but only gzip was offered", other.escape_ascii().to_string()),
        )),
    }
}

/// hyper reports a truncated body as an error: too few bytes, no last chunk, or no TLS close.
async fn read_plain(route: &Route, mut incoming: Incoming) -> Result<Vec<u8>, Failure> {
    route.check_size(incoming.size_hint().lower().try_into().unwrap_or(usize::MAX))?;
    let mut body = Vec::new();
    while let Some(frame) = incoming.frame().await {
        let data = frame.map_err(|error| cut_short(route, &error))?.into_data().unwrap_or_default();
        route.check_size(body.len() + data.len())?;
        body.extend_from_slice(&data);
    }
    Ok(body)
}

async fn read_gzip(route: &Route, headers: &HeaderMap, mut incoming: Incoming) -> Result<Vec<u8>, Failure> {
    // If only the end of the connection marks the end of the body, the gzip trailer proves that the body is complete.
    // No TLS close is needed then.
    let is_framed = headers.contains_key(header::CONTENT_LENGTH) || headers.contains_key(header::TRANSFER_ENCODING);
    let limit = route.resource().size_limit();
    let mut decoder = MultiGzDecoder::new(Bounded { bytes: Vec::new(), limit });
    let failure = |error: io::Error, kind, fault: &str| match error.kind() {
        io::ErrorKind::FileTooLarge => route.too_large(),
        _ => route.failure(kind, fault),
    };
    let mut received = 0;
    while let Some(frame) = incoming.frame().await {
        let data = match frame {
            Ok(frame) => frame.into_data().unwrap_or_default(),
            Err(error) if is_framed || !is_unexpected_end(&error) => return Err(cut_short(route, &error)),
            Err(_) => break,
        };
        received += data.len();
        route.check_size(received / MAX_GZIP_OVERHEAD)?;
        let written = decoder.write_all(&data).and_then(|()| decoder.flush());
        written.map_err(|error| {
            failure(error, FailureKind::Content, "the body is labelled gzip, but is not valid gzip")
        })?;
    }
    let fault = "the body was cut short or damaged: its gzip trailer is missing or wrong";
    Ok(decoder.finish().map_err(|error| failure(error, FailureKind::Network, fault))?.bytes)
}

fn cut_short(route: &Route, error: &hyper::Error) -> Failure {
    if is_unexpected_end(error) {
        let proofs = "its stated length, its last chunk or a TLS close";
        route
            .failure(FailureKind::Network, format_args!("the body was cut short: the connection ended before {proofs}"))
    } else {
        route.failure(FailureKind::Network, format_args!("the body was cut short: {}", cause(error)))
    }
}

fn is_unexpected_end(error: &hyper::Error) -> bool {
    let inner = std::error::Error::source(error).and_then(|source| source.downcast_ref::<io::Error>());
    inner.is_some_and(|error| error.kind() == io::ErrorKind::UnexpectedEof)
}

/// Stops the decoder at the size limit, so that a decompression bomb is never unpacked.
struct Bounded {
    bytes: Vec<u8>,
    limit: usize,
}

impl Write for Bounded {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + data.len() > self.limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(data)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
