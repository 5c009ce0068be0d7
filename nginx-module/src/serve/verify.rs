//! The question to `/verify`, and its answer.

use std::collections::BTreeSet;

use sailcheck_core::{GRANT_HEADER, SIGNATURE_HEADERS, VERDICT_HEADER};

use super::reply::Reply;
use crate::decision::{Decision, Rejection, Treatment};
use crate::nginx::Request;

/// Request headers that would describe our connection to `serve` rather than the client's request.
const NEVER_SENT: [&[u8]; 5] = [b"host", b"connection", b"transfer-encoding", b"expect", b"upgrade"];

/// Response headers that belong to the reply from `serve` rather than to the rejection for the client.
const NEVER_RELAYED: [&str; 4] = ["connection", "content-length", "date", "sailcheck-refusal"];

pub struct Question {
    pub head: Vec<u8>,
    /// A signature covers `Content-Length`. The body is not sent, so the connection can carry nothing after this head.
    pub announces_body: bool,
}

/// Of the client's headers, only `User-Agent`, a signature and what the signature covers leave nginx.
pub fn question(request: Request<'_>, host: &str) -> Question {
    let mut question = Question { head: Vec::with_capacity(512), announces_body: false };
    question.head.extend(b"GET /verify HTTP/1.1\r\n");
    question.add(b"host", host.as_bytes());

    // A covered field is named in quotes, in lower case.
    let inputs = request.lines("signature-input");
    let mut signed: BTreeSet<_> = inputs.flat_map(|line| line.split(|&byte| byte == b'"')).collect();
    if request.is_signed() {
        signed.extend(SIGNATURE_HEADERS.iter().chain(&["signature"]).map(|name| name.as_bytes()));
    }
    for (name, value) in request.headers() {
        if name == b"user-agent" || (signed.contains(name) && !NEVER_SENT.contains(&name)) {
            question.announces_body |= name == b"content-length";
            question.add(name, value);
        }
    }

    // `serve` reads these from the right, so they override any that the client has signed.
    question.add(b"x-forwarded-for", request.client_address());
    question.add(b"x-forwarded-method", request.method());
    question.add(b"x-forwarded-proto", request.scheme());
    question.add(b"x-forwarded-host", &request.authority());
    question.add(b"x-forwarded-uri", request.target());
    question.head.extend(b"\r\n");
    question
}

impl Question {
    /// nginx lets no client send a line break, but a third party's module could set one.
    fn add(&mut self, name: &[u8], value: &[u8]) {
        for piece in [name, b": ", value] {
            self.head.extend(piece.iter().map(|&byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte }));
        }
        self.head.extend(b"\r\n");
    }
}

/// `None` for an error of `serve` itself, which carries no verdict.
pub fn decision(reply: Reply) -> Option<Decision> {
    let verdict = reply.header(VERDICT_HEADER)?.to_owned().into();
    let treatment = match reply.status {
        200 if reply.header(GRANT_HEADER).is_some() => Treatment::Grant,
        200 => Treatment::Pass,
        status => {
            let Reply { mut headers, body, .. } = reply;
            headers.retain(|(name, _)| !NEVER_RELAYED.contains(&name.as_str()));
            Treatment::Reject(Rejection { status, headers, body })
        }
    };
    Some(Decision { verdict, treatment })
}
