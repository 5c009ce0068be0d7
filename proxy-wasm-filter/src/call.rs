//! A call to one of the proxy's clusters, and its answer.

use std::time::Duration;

use proxy_wasm::hostcalls;
use proxy_wasm::types::{BufferType, MapType, Status};

const USER_AGENT: &str = concat!("sailcheck-filter/", env!("CARGO_PKG_VERSION"));

pub struct Call<'a> {
    pub method: &'a str,
    pub cluster: &'a str,
    pub authority: &'a str,
    pub path: &'a str,
    pub header: Option<(&'a str, &'a str)>,
    pub timeout_millis: u64,
}

impl Call<'_> {
    /// Returns the call's ID, which its response will carry, or the reason why the call could not be sent.
    pub fn send(&self) -> Result<u32, &'static str> {
        let mut headers = vec![
            (":method", self.method),
            (":authority", self.authority),
            (":path", self.path),
            ("user-agent", USER_AGENT),
            ("accept-encoding", "identity"),
        ];
        headers.extend(self.header);
        let timeout = Duration::from_millis(self.timeout_millis);
        hostcalls::dispatch_http_call(self.cluster, headers, None, Vec::new(), timeout).map_err(|status| match status {
            Status::BadArgument => "the proxy has no such cluster",
            _ => "the cluster has no host that takes requests",
        })
    }
}

/// The answer that the proxy is delivering.
pub struct Reply {
    body_size: usize,
}

impl Reply {
    /// `None` if the call failed. It then has no headers, and asking for one would trap.
    pub fn new(headers: usize, body_size: usize) -> Option<Self> {
        (headers > 0).then_some(Self { body_size })
    }

    pub fn status(&self) -> u16 {
        self.header(":status").and_then(|status| status.parse().ok()).unwrap_or_default()
    }

    /// A header's value, if it is safe to log and to send back.
    pub fn header(&self, name: &str) -> Option<String> {
        let bytes = hostcalls::get_map_value_bytes(MapType::HttpCallResponseHeaders, name).ok()??;
        String::from_utf8(bytes).ok().filter(|text| !text.is_empty() && text.bytes().all(|it| it.is_ascii_graphic()))
    }

    /// `None` if it is over the limit. A module's memory never shrinks, so such a body is not even copied in.
    pub fn body(&self, limit: usize) -> Option<Vec<u8>> {
        let read = || hostcalls::get_buffer(BufferType::HttpCallResponseBody, 0, self.body_size).ok().flatten();
        (self.body_size <= limit).then(|| read().unwrap_or_default())
    }
}
