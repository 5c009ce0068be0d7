//! Where each known kind of JSON keeps its values. A dot leads into a nested object.

use super::super::Format;

/// For each value, the keys that may hold it. Of two that are present, the earlier counts.
pub struct Keys<K> {
    /// The peer, or the client's address as the server found it in a way that the client cannot forge.
    pub address: K,
    /// One of these must be present too, if any are given.
    pub marks: K,
    pub user_agent: K,
    pub forwarded: K,
    pub target: K,
    pub time: K,
    pub bytes: K,
    pub status: K,
    pub host: K,
    pub referrer: K,
    /// The query, for logs whose target may lack it.
    pub query: K,
}

pub type Names<'n> = &'n [&'n str];

const NONE: Keys<Names<'_>> = Keys {
    address: &[],
    marks: &[],
    user_agent: &[],
    forwarded: &[],
    target: &[],
    time: &[],
    bytes: &[],
    status: &[],
    host: &[],
    referrer: &[],
    query: &[],
};

/// The first that fits a line is its format.
pub const KNOWN: [(Format, Keys<Names<'_>>); 10] = [
    (
        Format::Caddy,
        Keys {
            address: &["request.remote_ip", "request.remote_addr"],
            user_agent: &["request.headers.User-Agent"],
            forwarded: &["request.headers.X-Forwarded-For"],
            target: &["request.uri"],
            time: &["ts"],
            bytes: &["size"],
            status: &["status"],
            host: &["request.host"],
            referrer: &["request.headers.Referer"],
            ..NONE
        },
    ),
    (
        Format::Cloudflare,
        Keys {
            address: &["ClientIP"],
            user_agent: &["ClientRequestUserAgent"],
            target: &["ClientRequestURI", "ClientRequestPath"],
            time: &["EdgeStartTimestamp", "EdgeEndTimestamp"],
            bytes: &["EdgeResponseBytes"],
            status: &["EdgeResponseStatus"],
            host: &["ClientRequestHost"],
            referrer: &["ClientRequestReferer"],
            ..NONE
        },
    ),
    (
        Format::EnvoyGateway,
        Keys {
            address: &["downstream_remote_address"],
            marks: &["user-agent", "x-envoy-origin-path"],
            user_agent: &["user-agent"],
            forwarded: &["x-forwarded-for"],
            target: &["x-envoy-origin-path", "path"],
            time: &["start_time"],
            bytes: &["bytes_sent"],
            status: &["response_code"],
            host: &[":authority"],
            ..NONE
        },
    ),
    (
        Format::Istio,
        Keys {
            address: &["downstream_remote_address"],
            user_agent: &["user_agent"],
            forwarded: &["x_forwarded_for"],
            target: &["path"],
            time: &["start_time"],
            bytes: &["bytes_sent"],
            status: &["response_code"],
            host: &["authority"],
            ..NONE
        },
    ),
    (
        Format::EnvoyExample,
        Keys {
            address: &["address"],
            marks: &["verdict"],
            user_agent: &["user_agent"],
            target: &["path"],
            time: &["time"],
            bytes: &["bytes", "bytes_sent"],
            status: &["status"],
            host: &["host"],
            ..NONE
        },
    ),
    (
        Format::CloudFront,
        Keys {
            address: &["c-ip"],
            user_agent: &["cs(User-Agent)"],
            forwarded: &["x-forwarded-for"],
            target: &["cs-uri-stem"],
            time: &["time"],
            bytes: &["sc-bytes"],
            status: &["sc-status"],
            host: &["x-host-header", "cs(Host)"],
            referrer: &["cs(Referer)"],
            query: &["cs-uri-query"],
            ..NONE
        },
    ),
    (
        Format::GoogleCloud,
        Keys {
            address: &["httpRequest.remoteIp"],
            user_agent: &["httpRequest.userAgent"],
            target: &["httpRequest.requestUrl"],
            time: &["timestamp"],
            bytes: &["httpRequest.responseSize"],
            status: &["httpRequest.status"],
            referrer: &["httpRequest.referer"],
            ..NONE
        },
    ),
    (
        Format::Traefik,
        Keys {
            address: &["ClientAddr"],
            user_agent: &["request_User-Agent"],
            forwarded: &["request_X-Forwarded-For"],
            target: &["RequestPath"],
            time: &["StartUTC", "StartLocal", "time"],
            bytes: &["DownstreamContentSize"],
            status: &["DownstreamStatus"],
            host: &["RequestHost"],
            referrer: &["request_Referer"],
            ..NONE
        },
    ),
    (
        Format::DecisionLog,
        Keys {
            address: &["ip"],
            marks: &["outcome"],
            user_agent: &["userAgent"],
            target: &["path"],
            time: &["time"],
            status: &["status"],
            host: &["host"],
            ..NONE
        },
    ),
    (
        // nginx has no JSON of its own. Most sites name each key after its variable.
        Format::NginxJson,
        Keys {
            address: &["remote_addr", "remote_ip"],
            user_agent: &["http_user_agent", "user_agent", "agent"],
            forwarded: &["http_x_forwarded_for", "x_forwarded_for"],
            target: &["request_uri", "request", "uri", "path"],
            time: &["time_iso8601", "time_local", "msec", "time", "timestamp", "@timestamp"],
            bytes: &["body_bytes_sent", "bytes_sent", "bytes"],
            status: &["status"],
            host: &["host", "http_host", "server_name", "vhost"],
            referrer: &["http_referer", "http_referrer", "referer", "referrer"],
            query: &["args", "query_string"],
            ..NONE
        },
    ),
];

impl<K> Keys<K> {
    pub fn map<L>(&self, mut change: impl FnMut(&K) -> L) -> Keys<L> {
        Keys {
            address: change(&self.address),
            marks: change(&self.marks),
            user_agent: change(&self.user_agent),
            forwarded: change(&self.forwarded),
            target: change(&self.target),
            time: change(&self.time),
            bytes: change(&self.bytes),
            status: change(&self.status),
            host: change(&self.host),
            referrer: change(&self.referrer),
            query: change(&self.query),
        }
    }
}
