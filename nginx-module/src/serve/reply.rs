//! A response of `serve`, which always states its length.

use sailcheck_core::MAX_BUNDLE_SIZE;

/// A rule may add headers to a rejection.
const MAX_HEADERS: usize = 128;

/// Far more than a redirect to the longest target that nginx admits by default.
const MAX_HEAD_SIZE: usize = 256 << 10;

pub struct Reply {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Reply {
    /// `None` until the bytes hold a whole response.
    pub fn parse(bytes: &[u8]) -> Result<Option<Self>, String> {
        let mut lines = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Response::new(&mut lines);
        let body = match head.parse(bytes).map_err(|error| format!("its answer is not HTTP ({error})"))? {
            httparse::Status::Complete(size) => bytes.get(size..).unwrap_or_default(),
            httparse::Status::Partial if bytes.len() <= MAX_HEAD_SIZE => return Ok(None),
            httparse::Status::Partial => return Err("the headers of its answer are too large".into()),
        };
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let headers = head.headers.iter().map(|line| (line.name.to_ascii_lowercase(), text(line.value))).collect();
        let reply = Self { status: head.code.unwrap_or_default(), headers, body: Vec::new() };
        let length = match reply.status {
            304 => Some(0),
            _ => reply.header("content-length").and_then(|length| length.parse::<usize>().ok()),
        };
        match length {
            None => {
                Err(format!("its answer has status {} and no Content-Length; is that `sailcheck serve`?", reply.status))
            }
            Some(length) if length > MAX_BUNDLE_SIZE => Err(format!("its answer is over {MAX_BUNDLE_SIZE} bytes")),
            Some(length) if body.len() > length => Err("its answer is longer than it says".into()),
            Some(length) => Ok((body.len() == length).then(|| Self { body: body.into(), ..reply })),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(sent, _)| sent == name).map(|(_, value)| value.as_str())
    }
}
