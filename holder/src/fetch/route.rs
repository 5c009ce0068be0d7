//! One fetch, from the URL first asked through its redirects (Section 3).

use alloc::{string::String, vec::Vec};
use core::net::IpAddr;
use core::{fmt, mem};

use sailcheck_core::{CheckedUrl, FetchSettings, Refusal, Resource};
use serde::Serialize;

use super::destination::destinations;
use super::failure::failure_at;
use super::{Destination, Failure, FailureKind, JOB_SECONDS, RetryAfter};

/// The most redirects that are followed (Section 3).
pub const MAX_REDIRECTS: usize = 5;

/// A fetch under way. It only ever stands at a URL that passed the rules.
#[derive(Clone, Debug)]
pub struct Route {
    resource: Resource,
    ports: Vec<u16>,
    url: CheckedUrl,
    redirects: Vec<Redirect>,
}

/// What the rules need of a response before its body.
#[derive(Clone, Copy, Debug)]
pub struct Head<'a> {
    /// The status code.
    pub status: u16,
    /// `Location`. Repeated headers are joined by a comma and a space, which no URL may hold.
    pub location: Option<&'a [u8]>,
    /// `Retry-After`.
    pub retry_after: Option<&'a [u8]>,
}

/// What to do after a response's head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Step {
    /// Drop this response, and request the new [`Route::url`].
    Request,
    /// Read the body, within [`Route::check_size`].
    ReadBody,
    /// Take an empty body in place of this one. The site has no robots.txt (RFC 9309, Section 2.3.1.3).
    TakeAsEmpty,
}

/// A redirect that was followed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Redirect {
    /// The URL that answered with it.
    pub from: String,
    /// Its status code.
    pub status: u16,
    /// The URL that it led to.
    pub to: String,
}

impl Route {
    /// Checks the first URL.
    pub fn start(url: &str, resource: Resource, settings: &FetchSettings) -> Result<Self, Failure> {
        let checked = CheckedUrl::parse(url, resource, &settings.ports);
        let url = checked.map_err(|refusal| failure_at(0, url, FailureKind::Policy, refusal))?;
        Ok(Self { resource, ports: settings.ports.clone(), url, redirects: Vec::new() })
    }

    /// What is being fetched.
    pub fn resource(&self) -> Resource {
        self.resource
    }

    /// The URL to request now. A document still speaks for the origin first asked.
    pub fn url(&self) -> &CheckedUrl {
        &self.url
    }

    /// The redirects that led here.
    pub fn redirects(&self) -> &[Redirect] {
        &self.redirects
    }

    /// Tests every address of the host, and gives those to try, in order. One that is not public refuses the host.
    pub fn destinations(&self, addresses: &[IpAddr]) -> Result<Vec<Destination>, Failure> {
        if addresses.is_empty() {
            return Err(self.failure(FailureKind::Network, "the name has no address"));
        }
        destinations(addresses, self.url.port()).map_err(|refusal| self.failure(FailureKind::Policy, refusal))
    }

    /// Takes the head of the response to [`Route::url`]. Only a 200 has a body worth reading (Section 4.2).
    pub fn handle_head(&mut self, head: Head<'_>) -> Result<Step, Failure> {
        let status = head.status;
        let is_redirect = matches!(status, 301..=303 | 307 | 308);
        match head.location.filter(|location| is_redirect && !location.is_empty()) {
            Some(location) => self.follow(status, location).map(|()| Step::Request),
            None if status == 200 => Ok(Step::ReadBody),
            // Any other refusal may be meant for us alone, while crawlers get the file.
            None if self.resource == Resource::Robots && matches!(status, 404 | 410) => Ok(Step::TakeAsEmpty),
            None => {
                let fault = if is_redirect { " without a `Location`" } else { ", not 200" };
                let failure = self.failure(FailureKind::Http, format_args!("the status is {status}{fault}"));
                Err(Failure {
                    status: Some(status),
                    retry_after: head.retry_after.and_then(RetryAfter::parse),
                    ..failure
                })
            }
        }
    }

    fn follow(&mut self, status: u16, location: &[u8]) -> Result<(), Failure> {
        let number = self.redirects.len() + 1;
        let refused = |cause: &dyn fmt::Display| {
            failure_at(number, &String::from_utf8_lossy(location), FailureKind::Policy, cause)
        };
        // Keys speak for the host that serves them, so no other may serve them.
        if self.resource == Resource::Keys {
            return Err(refused(&"a key directory must answer at its own URL, so no redirect is followed"));
        }
        if number > MAX_REDIRECTS {
            return Err(refused(&format_args!("only {MAX_REDIRECTS} redirects are followed")));
        }
        let location = core::str::from_utf8(location).map_err(|_| refused(&Refusal::Malformed))?;
        let next = self.url.join(location, self.resource, &self.ports).map_err(|refusal| refused(&refusal))?;
        let from = mem::replace(&mut self.url, next);
        self.redirects.push(Redirect { from: from.as_str().into(), status, to: self.url.as_str().into() });
        Ok(())
    }

    /// Tests how many bytes the body has given so far, after decompression.
    pub fn check_size(&self, size: usize) -> Result<(), Failure> {
        if size > self.resource.size_limit() { Err(self.too_large()) } else { Ok(()) }
    }

    /// The failure of a body past the limit.
    pub fn too_large(&self) -> Failure {
        let (noun, limit) = (self.resource.noun(), self.resource.size_limit());
        self.failure(
            FailureKind::Content,
            format_args!("the body is larger than the limit of {limit} bytes for a {noun}"),
        )
    }

    /// The failure of a fetch that has used up its [`JOB_SECONDS`].
    pub fn timed_out(&self) -> Failure {
        self.failure(FailureKind::Network, format_args!("the fetch timed out after {JOB_SECONDS} s"))
    }

    /// A failure at the present hop.
    pub fn failure(&self, kind: FailureKind, cause: impl fmt::Display) -> Failure {
        failure_at(self.redirects.len(), self.url.as_str(), kind, cause)
    }
}
