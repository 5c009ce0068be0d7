//! One request on its way to a verdict. The core says what it needs next, and the front end supplies it.

use alloc::{boxed::Box, string::String};
use core::net::IpAddr;
use core::ops::Deref;

use super::address::Client;
use super::case::Case;
use super::rules::Target;
use super::signature::Signatures;
use crate::{Bundle, Count, Counter, Explanation, Hosts, Message, Response, Rule, Timestamp, Verdict, client_address};

/// A request with one of these headers is signed, or claims to be an agent that signs.
pub const SIGNATURE_HEADERS: [&str; 2] = ["signature-input", "signature-agent"];

/// A request whose verdict waits for nothing: it counts as unsigned, DNS is not asked, and no limit counts it.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The client's address as the platform gives it, never from a header that the client can set.
    pub address: &'a [u8],
    /// `User-Agent`, with repeated headers joined by a comma.
    pub user_agent: &'a [u8],
    /// The path with its query, or the whole URL, which also gives the host. Empty if unknown.
    pub path: &'a [u8],
    /// The time of the request.
    pub now: Timestamp,
}

impl Bundle {
    /// Tests what a request claims against its address, and applies the site's rules.
    ///
    /// An [`Inquiry`] also takes signatures, reverse DNS and rate limits.
    pub fn verify(&self, request: &Request<'_>) -> Verdict<'_> {
        let mut case = Case::default();
        self.judge(&mut case, request);
        self.verdict_of(case.verdict)
    }

    /// Gives the verdict of [`verify`](Self::verify) with the reasoning behind it.
    pub fn explain(&self, request: &Request<'_>) -> Explanation<'_> {
        let mut case = Case::default();
        self.judge(&mut case, request);
        case.explain(self)
    }

    #[inline]
    fn judge(&self, case: &mut Case, request: &Request<'_>) {
        case.start(self, request.user_agent);
        if !case.claims.list.is_empty() {
            case.signatures = Some(None);
            case.client = Some(Client::new(self, client_address(request.address), request.now));
        }
        while !case.claims.list.is_empty() {
            match case.advance(self) {
                Err(Need::Dns(_)) => case.hosts = Some(Hosts::failed()),
                Err(Need::Target) => case.target = Some(Target::new(b"", request.path)),
                Err(Need::Count(_)) => case.count = Some(Count::Within),
                _ => break,
            }
        }
    }
}

/// What an [`Inquiry`] must learn before it can go on. They come in this order, and only a count can come twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// Whether the request has one of the [`SIGNATURE_HEADERS`]: [`Inquiry::supply_message`] if so, else
    /// [`Inquiry::supply_unsigned`].
    Message,
    /// The client's address and the time: [`Inquiry::supply_client`].
    Client,
    /// What reverse DNS says of this address: [`Inquiry::supply_hosts`]. This may take a wait.
    Dns(IpAddr),
    /// The request's host, path and query: [`Inquiry::supply_target`].
    Target,
    /// The request must be counted on this counter: [`Inquiry::supply_count`]. This may take a wait.
    Count(Counter),
}

/// One request on its way to a verdict, for a front end that pays for each thing that it learns.
///
/// It holds its bundle by any pointer, and borrows nothing of the request, so it can wait while others run.
/// Each fact but a count may also be supplied before it is needed.
///
/// ```
/// use sailcheck_core::{Bundle, Counters, Hosts, Inquiry, Need, Timestamp};
///
/// fn header(bundle: &Bundle, counters: &mut Counters, now: Timestamp) -> String {
///     let mut inquiry = Inquiry::new(bundle, b"ExampleBot/1.0");
///     loop {
///         match inquiry.verdict() {
///             Ok(verdict) => return verdict.header(),
///             Err(Need::Message) => inquiry.supply_unsigned(),
///             Err(Need::Client) => inquiry.supply_client("192.0.2.1".parse().ok(), now),
///             Err(Need::Dns(_)) => inquiry.supply_hosts(Hosts::failed()),
///             Err(Need::Target) => inquiry.supply_target(b"example.com", b"/"),
///             Err(Need::Count(counter)) => inquiry.supply_count(counters.count(counter, now)),
///         }
///     }
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Inquiry<B> {
    bundle: B,
    case: Case,
    need: Option<Need>,
}

impl<B: Deref<Target = Bundle>> Inquiry<B> {
    /// Reads the claims of a `User-Agent`. Join repeated headers with a comma first.
    #[inline(never)]
    pub fn new(bundle: B, user_agent: &[u8]) -> Self {
        let mut inquiry = Self { bundle, case: Case::default(), need: None };
        inquiry.restart(user_agent);
        inquiry
    }

    /// Forgets this request, and turns to the next by the same bundle. That costs less than a new inquiry.
    #[inline]
    pub fn restart(&mut self, user_agent: &[u8]) {
        self.case.start(&self.bundle, user_agent);
        self.advance();
    }

    /// The bundle that it is judged by.
    pub fn bundle(&self) -> &B {
        &self.bundle
    }

    /// The verdict, or what must be supplied before asking again.
    #[inline]
    pub fn verdict(&self) -> Result<Verdict<'_>, Need> {
        self.need.map_or_else(|| Ok(self.bundle.verdict_of(self.case.verdict)), Err)
    }

    /// The same with the reasoning behind it.
    pub fn explanation(&self) -> Result<Explanation<'_>, Need> {
        self.verdict().map(|_| self.case.explain(&self.bundle))
    }

    /// What the front end does with the request, once there is a verdict.
    pub fn response(&self) -> Response {
        let mut response = self.verdict().unwrap_or(Verdict::NO_BUNDLE).common_response();
        if let Response::Reject { headers, .. } = &mut response {
            headers.extend(self.own_header().map(|(name, value)| (name.into(), value)));
        }
        response
    }

    /// The one header in which the response differs from [`Verdict::common_response`]: a redirect's `Location`, or a
    /// limit's `Retry-After`.
    pub fn own_header(&self) -> Option<(&'static str, String)> {
        self.verdict().ok()?.own_header(self.case.target.as_ref()?, self.case.wait_ms)
    }

    /// The limit that asks for the present [`Need::Count`].
    pub fn counting_rule(&self) -> Option<Rule<'_>> {
        self.bundle.rule(self.case.limit_to_count()?)
    }

    /// Says that the request has none of the [`SIGNATURE_HEADERS`].
    #[inline]
    pub fn supply_unsigned(&mut self) {
        self.case.signatures.get_or_insert(None);
        self.advance();
    }

    /// Checks the request's signatures, and reads which agents it names.
    pub fn supply_message(&mut self, message: &Message<'_>, now: Timestamp) {
        self.case.signatures.get_or_insert_with(|| Some(Box::new(Signatures::check(&self.bundle, message, now))));
        self.advance();
    }

    /// Gives the client's address, never from a header that the client can set, and the time.
    #[inline]
    pub fn supply_client(&mut self, address: Option<IpAddr>, now: Timestamp) {
        self.case.client = Some(Client::new(&self.bundle, address, now));
        self.advance();
    }

    /// Gives what DNS found. Without a resolver, or past [`Bundle::dns_wait_ms`], that is [`Hosts::failed`].
    pub fn supply_hosts(&mut self, hosts: Hosts) {
        self.case.hosts = Some(hosts);
        self.advance();
    }

    /// Gives the host that the proxy routes by, and the target as sent: a path with its query, or a whole URL.
    /// Each is empty if it is unknown.
    pub fn supply_target(&mut self, host: &[u8], target: &[u8]) {
        self.case.target = Some(Target::new(host, target));
        self.advance();
    }

    /// Gives the result of counting the request. A tool that only explains a request gives [`Count::Within`].
    pub fn supply_count(&mut self, count: Count) {
        if matches!(self.need, Some(Need::Count(_))) {
            self.case.count = Some(count);
            self.advance();
        }
    }

    #[inline]
    fn advance(&mut self) {
        self.need = self.case.advance(&self.bundle).err();
    }
}
