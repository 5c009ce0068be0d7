//! The request path.
//!
//! Host calls are the main cost, so each is delayed until the verdict depends on it. A request without a claim makes
//! two calls: one to read its headers, and one to write the verdict.

use std::cell::RefCell;
use std::net::IpAddr;
use std::rc::Rc;

use proxy_wasm::hostcalls;
use proxy_wasm::traits::{Context, HttpContext};
use proxy_wasm::types::{Action as Flow, MapType};
use sailcheck_core::{
    Bundle, Counter, EnvoySource, Inquiry, Message, Need, Response, SIGNATURE_HEADERS, Timestamp, VERDICT_HEADER,
    Verdict, is_verdict_name,
};

use crate::call::Reply;
use crate::headers::Headers;
use crate::host;
use crate::limits::{self, Asked};
use crate::resolver::Waiter;
use crate::settings::Options;
use crate::worker::{PrivateResponses, Treatment, Worker};

/// Envoy stores it as `wasm.sailcheck_verdict`.
const FILTER_STATE: &str = "sailcheck_verdict";

pub struct RequestFilter {
    pub context: u32,
    pub worker: Rc<RefCell<Worker>>,
}

impl Context for RequestFilter {
    fn on_http_call_response(&mut self, _: u32, headers: usize, body_size: usize, _: usize) {
        handle_count(self.context, Reply::new(headers, body_size).as_ref(), &mut self.worker.borrow_mut());
    }
}

impl HttpContext for RequestFilter {
    fn on_http_request_headers(&mut self, _: usize, _: bool) -> Flow {
        let headers = Headers::read(MapType::HttpRequestHeaders);
        let fields = scan_headers(&headers, MapType::HttpRequestHeaders);
        let worker = &mut *self.worker.borrow_mut();
        let Some(bundle) = &worker.bundle else {
            return treat(
                self.context,
                worker.tally.count(&Verdict::NO_BUNDLE),
                None,
                worker.options,
                &mut worker.private,
            );
        };
        let mut inquiry = Inquiry::new(bundle.clone(), fields.user_agent);
        if !fields.is_signed {
            inquiry.supply_unsigned();
        }
        let mut time = None;
        let mut now = || *time.get_or_insert_with(host::now);
        loop {
            match inquiry.verdict() {
                Ok(verdict) => {
                    let treatment = worker.tally.count(&verdict);
                    return treat(self.context, treatment, inquiry.own_header(), worker.options, &mut worker.private);
                }
                Err(Need::Message) => supply_message(&mut inquiry, &headers, now()),
                Err(Need::Client) => inquiry.supply_client(client(fields.forwarded_for, worker), now()),
                Err(Need::Target) => inquiry.supply_target(fields.host, fields.target),
                Err(Need::Count(counter)) => match count(self.context, inquiry, counter, now(), now(), worker) {
                    Some(counted) => inquiry = counted,
                    None => return Flow::Pause,
                },
                Err(Need::Dns(address)) => {
                    // The headers are not at hand after a wait.
                    inquiry.supply_target(fields.host, fields.target);
                    let Worker { resolver, timer, .. } = worker;
                    let Some(hosts) = resolver.ask(address, inquiry.bundle(), now(), timer) else {
                        resolver.wait(self.context, Waiter { inquiry, address, since: now() }, timer);
                        return Flow::Pause;
                    };
                    inquiry.supply_hosts(hosts);
                }
            }
        }
    }

    /// Some servers merge trailers into the headers.
    fn on_http_request_trailers(&mut self, _: usize) -> Flow {
        scan_headers(&Headers::read(MapType::HttpRequestTrailers), MapType::HttpRequestTrailers);
        Flow::Continue
    }

    fn on_http_response_headers(&mut self, _: usize, _: bool) -> Flow {
        if let Some(Response::Private { set, remove }) = self.worker.borrow_mut().private.remove(&self.context) {
            remove.iter().for_each(|name| self.remove_http_response_header(name));
            set.iter().for_each(|(name, value)| self.set_http_response_header(name, Some(value)));
        }
        Flow::Continue
    }
}

/// The client may leave at any time.
impl Drop for RequestFilter {
    fn drop(&mut self) {
        let mut worker = self.worker.borrow_mut();
        worker.resolver.forget(self.context);
        worker.limits.take(self.context);
        worker.private.remove(&self.context);
    }
}

/// Gives the inquiry back with its count, unless the request must wait for that.
#[inline(never)]
fn count(
    context: u32,
    mut inquiry: Inquiry<Rc<Bundle>>,
    counter: Counter,
    since: Timestamp,
    now: Timestamp,
    worker: &mut Worker,
) -> Option<Inquiry<Rc<Bundle>>> {
    match worker.limits.ask(counter, since, now) {
        Asked::Counted(count) => {
            inquiry.supply_count(count);
            Some(inquiry)
        }
        Asked::Calling(call) => {
            worker.limits.wait(context, limits::Waiter { inquiry, counter, call, since });
            None
        }
    }
}

/// Goes on with a request that has waited for a count.
pub fn handle_count(context: u32, reply: Option<&Reply>, worker: &mut Worker) {
    let Some(limits::Waiter { mut inquiry, counter, since, .. }) = worker.limits.take(context) else { return };
    inquiry.supply_count(worker.limits.handle_reply(counter, reply, host::now()));
    resume(context, inquiry, since, worker);
}

/// Continues a paused request that needs nothing more than its rate limit counts. Its wait for counts began at `since`.
pub fn resume(context: u32, mut inquiry: Inquiry<Rc<Bundle>>, since: Timestamp, worker: &mut Worker) {
    while let Err(Need::Count(counter)) = inquiry.verdict() {
        let Some(counted) = count(context, inquiry, counter, since, host::now(), worker) else { return };
        inquiry = counted;
    }
    if hostcalls::set_effective_context(context).is_err() {
        return;
    }
    let verdict = inquiry.verdict().unwrap_or(Verdict::NO_BUNDLE);
    worker.waited.push((inquiry.bundle().clone(), verdict.key()));
    let treatment = Treatment::of(&verdict);
    if treat(context, &treatment, inquiry.own_header(), worker.options, &mut worker.private) == Flow::Continue {
        let _ = hostcalls::resume_http_request();
    }
}

/// The headers that a verdict needs, unless the request is signed.
#[derive(Default)]
struct Fields<'h> {
    host: &'h [u8],
    target: &'h [u8],
    user_agent: &'h [u8],
    forwarded_for: &'h [u8],
    is_signed: bool,
}

/// Finds the headers that a verdict needs, and removes every header that could be mistaken for our verdict.
fn scan_headers(headers: &Headers, map: MapType) -> Fields<'_> {
    let mut fields = Fields::default();
    for (name, value) in headers.lines() {
        match name {
            b":authority" => fields.host = value,
            b":path" => fields.target = value,
            b"user-agent" => fields.user_agent = value,
            b"x-forwarded-for" => fields.forwarded_for = value,
            _ if SIGNATURE_HEADERS.iter().any(|signed| name == signed.as_bytes()) => fields.is_signed = true,
            _ if is_verdict_name(name) => {
                let _ = hostcalls::remove_map_value(map, &String::from_utf8_lossy(name));
            }
            _ => {}
        }
    }
    fields
}

fn supply_message(inquiry: &mut Inquiry<Rc<Bundle>>, headers: &Headers, now: Timestamp) {
    let [method, scheme, authority, target] =
        [":method", ":scheme", ":authority", ":path"].map(|name| headers.get(name).unwrap_or_default());
    // Envoy keeps `Host` as `:authority`, and a signature may cover it by its own name.
    let fields = headers.lines().filter(|(name, _)| !name.starts_with(b":")).chain([(&b"host"[..], authority)]);
    let fields: Vec<_> = fields.collect();
    inquiry.supply_message(&Message { method, scheme, authority, target, headers: &fields }, now);
}

fn client(forwarded_for: &[u8], worker: &mut Worker) -> Option<IpAddr> {
    let source = EnvoySource::parse(&hostcalls::get_property(vec!["source", "address"]).ok()??)?;
    if !worker.options.trust_forwarded_for && source.is_senders_word(forwarded_for) {
        worker.saw_forgeable_address = true;
        return None;
    }
    Some(source.address)
}

fn treat(
    context: u32,
    treatment: &Treatment,
    own_header: Option<(&str, String)>,
    options: Options,
    private: &mut PrivateResponses,
) -> Flow {
    let Treatment { header, response } = treatment;
    // A rejected request also gets the header, for the access log.
    let _ = hostcalls::set_map_value(MapType::HttpRequestHeaders, VERDICT_HEADER, Some(header));
    if options.filter_state {
        let _ = hostcalls::set_property(vec![FILTER_STATE], Some(header.as_bytes()));
    }
    match response {
        Response::Pass => Flow::Continue,
        Response::Private { .. } => {
            // A cache between the filter and the application sees the response before the filter makes it private.
            let _ = hostcalls::set_map_value(MapType::HttpRequestHeaders, "cache-control", Some("no-cache, no-store"));
            private.insert(context, response.clone());
            Flow::Continue
        }
        Response::Reject { status, headers, body } => {
            let own = own_header.iter().map(|(name, value)| (*name, value.as_str()));
            let headers = headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).chain(own).collect();
            let _ = hostcalls::send_http_response((*status).into(), headers, Some(body.as_bytes()));
            Flow::Pause
        }
    }
}
