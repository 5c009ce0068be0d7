//! A rejection, in a form that the proxy can pass on.
//!
//! nginx's `auth_request` keeps only the headers of a 403. So the whole rejection is packed into one header. nginx
//! sends that header to `/rejection`, and passes on the answer. `/rejection` only unpacks the header: it decides
//! nothing and keeps no state.

use hyper::header::{CONTENT_LENGTH, HeaderName, HeaderValue, TRANSFER_ENCODING};
use hyper::{Request, Response, StatusCode};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use sailcheck_core::VERDICT_HEADER;
use url::form_urlencoded;

use super::forwarded::Form;
use super::heads::unescape;
use super::routes::{Answer, text};

const PACKED: HeaderName = HeaderName::from_static("sailcheck-rejection");

/// Repeats the body's first line, for a proxy that discards the body.
const REFUSAL: HeaderName = HeaderName::from_static("sailcheck-refusal");

/// nginx lets a request through if the head of our answer overflows its `proxy_buffer_size`, which is 16 KiB in the example.
const MAX_PACKED_SIZE: usize = 14 << 10;

/// Keeps the head within nginx's default `proxy_buffer_size` of 4 KiB.
const MAX_REFUSAL_SIZE: usize = 1024;

/// What the core wants the client to get.
pub struct Rejection<'a> {
    pub status: u16,
    pub headers: Vec<(&'a str, &'a str)>,
    pub body: &'a str,
}

impl Rejection<'_> {
    /// The status that the client gets. It avoids any status that the proxy reads as a failure of `serve`, because the
    /// proxy would then let the request through.
    fn status_in(&self, form: Form) -> u16 {
        match (form, self.status) {
            (Form::ExtAuthz, 500..) => 403,
            (Form::Failover, 502 | 504) => 503,
            (_, status) => status,
        }
    }

    pub fn answer(&self, form: Form) -> Answer {
        let mut answer = Response::builder();
        if form == Form::AuthRequest {
            let verdict = self.headers.iter().find(|(name, _)| *name == VERDICT_HEADER).map_or("", |(_, value)| value);
            answer = answer.status(StatusCode::FORBIDDEN).header(VERDICT_HEADER, verdict);
            return answer.header(PACKED, self.pack()).body(Default::default());
        }
        if form == Form::Plain {
            let line = self.body.lines().next().unwrap_or_default();
            answer = answer.header(REFUSAL, header_value(&line[..line.floor_char_boundary(MAX_REFUSAL_SIZE)])?);
        }
        for (name, value) in &self.headers {
            answer = answer.header(*name, header_value(value)?);
        }
        answer.status(self.status_in(form)).body(self.body.to_owned().into())
    }

    /// The status and the body are the first pair, and each header is another.
    fn pack(&self) -> String {
        let mut packed = form_urlencoded::Serializer::new(String::new());
        let packed = packed.append_pair(&self.status.to_string(), self.body).extend_pairs(&self.headers).finish();
        if packed.len() <= MAX_PACKED_SIZE { packed } else { "403=Refused.%0A&cache-control=no-store".into() }
    }
}

/// `/rejection`
pub fn unpack(request: &Request<()>) -> Answer {
    let packed = unescape(request.headers().get(PACKED).map_or(b"", HeaderValue::as_bytes));
    let unpacked = || {
        let mut pairs = form_urlencoded::parse(&packed);
        let (status, body) = pairs.next()?;
        let mut answer = Response::builder().status(status.parse::<u16>().ok().filter(|status| *status >= 300)?);
        for (name, value) in pairs {
            let name = name.parse().ok().filter(|name| ![CONTENT_LENGTH, TRANSFER_ENCODING].contains(name))?;
            answer = answer.header::<HeaderName, _>(name, header_value(&value).ok()?);
        }
        answer.body(body.into_owned().into()).ok()
    };
    let mistake = "/rejection takes the header Sailcheck-Rejection, as /verify?form=auth_request gave it.\n";
    unpacked().map_or_else(|| text(StatusCode::BAD_REQUEST, mistake), Ok)
}

/// Percent-encodes a value that is not a valid header. A redirect repeats the client's path, and an answer that failed
/// because of that path would let the request through.
fn header_value(value: &str) -> hyper::http::Result<HeaderValue> {
    Ok(HeaderValue::from_str(value).or_else(|_| utf8_percent_encode(value, CONTROLS).to_string().try_into())?)
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;

    use super::*;

    fn through_nginx(rejection: &Rejection<'_>) -> (u16, Vec<String>, String) {
        let first = rejection.answer(Form::AuthRequest).unwrap();
        assert_eq!(first.status(), 403);
        let escaped = first.headers()[PACKED].to_str().unwrap().replace('%', "%25");
        let (head, body) = unpack(&Request::builder().header(PACKED, escaped).body(()).unwrap()).unwrap().into_parts();
        let headers = head.headers.iter().map(|(name, value)| format!("{name}: {}", value.to_str().unwrap()));
        let body = crate::fetcher::block_on(body.collect()).unwrap().unwrap().to_bytes();
        (head.status.as_u16(), headers.collect(), String::from_utf8(body.into()).unwrap())
    }

    #[test]
    fn any_status_header_and_body_pass_through_nginx() {
        let (headers, body) =
            (vec![("Link", "</a%20b>; rel=\"a+b\""), ("location", "/a\x01")], "Pay 5 € & go.\nNow.\n");
        let expected = ["link: </a%20b>; rel=\"a+b\"", "location: /a%01"].map(String::from);
        assert_eq!(through_nginx(&Rejection { status: 402, headers, body }), (402, expected.into(), body.into()));
    }

    #[test]
    fn a_rejection_that_nginx_has_no_room_for_is_still_one() {
        let location = "/".repeat(MAX_PACKED_SIZE);
        assert_eq!(through_nginx(&Rejection { status: 302, headers: vec![("location", &location)], body: "" }).0, 403);
    }

    #[test]
    fn no_proxy_gets_a_status_that_it_takes_for_a_failure() {
        let statuses = |form| {
            let answer = |status| Rejection { status, headers: Vec::new(), body: "a\nb" }.answer(form).unwrap();
            [302, 429, 502, 503].map(|status| answer(status).status().as_u16())
        };
        assert_eq!(statuses(Form::Plain), [302, 429, 502, 503]);
        assert_eq!(statuses(Form::Failover), [302, 429, 503, 503]);
        assert_eq!(statuses(Form::ExtAuthz), [302, 429, 403, 403]);
    }
}
