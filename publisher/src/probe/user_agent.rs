//! Whether a client's `User-Agent` leads a consumer to the document (Sections 3 and 6).

use alloc::{string::String, vec::Vec};

use sailcheck_core::{CheckedUrl, Document, Link, Resource, links};
use sailcheck_holder::{Failure, ShownUrl};

use super::{Check, Probe, Served, remedy};
use crate::claimed_names;

const CLAIM: Check = Check { name: "claim", section: Some("6") };
const HOST: Check = Check { name: "host", section: Some("3") };
const PAGE: Check = Check { name: "page", section: Some("3") };

/// How many of the document's names a remedy spells out.
const NAMES_SHOWN: usize = 10;

impl Probe {
    /// Checks that the header claims a listed service. Gives its links, for [`Probe::check_host`] and
    /// [`Probe::check_page`]. Without a valid document there is nothing to check them against, and it gives none.
    pub fn check_claim<'h>(&mut self, user_agent: &'h [u8]) -> Vec<Link<'h>> {
        let Some(document) = &self.linted.value else { return Vec::new() };
        let claimed: Vec<String> =
            claimed_names(&self.body, &self.origin, self.space, [user_agent]).into_iter().collect();
        let listed: Vec<&str> = document.service_names().take(NAMES_SHOWN).collect();
        let fault = "the User-Agent claims none of the document's services";
        self.findings.push(match (claimed.is_empty(), listed.is_empty()) {
            (false, _) => CLAIM.pass(format_args!("the User-Agent claims `{}`", claimed.join("`, `"))),
            (true, true) => CLAIM.error(fault, "List the client's product token as a service."),
            (true, false) => CLAIM.error(
                fault,
                format_args!(
                    "List the client's product token as a service, or send one of `{}` as a whole token: \
                     not in a URL or an address, and not after `like`.",
                    listed.join("`, `")
                ),
            ),
        });
        let links = links(user_agent);
        if links.is_empty() {
            self.findings.push(HOST.warning(
                "the User-Agent has no URL with a host name, so a consumer cannot find the document from a request",
                format_args!("Add a comment with the URL of a page on the client, such as `(+{}/bot)`.", self.origin),
            ));
        }
        links
    }

    /// Checks that the host of a link serves the document. `None` stands for the origin that is probed.
    pub fn check_host(&mut self, link: &Link<'_>, fetched: Option<Result<Served<'_>, &Failure>>) {
        let (url, ours) = (link.origin.document_url(), self.origin.document_url());
        let advice = format_args!("Serve the same document at {url}, or redirect it to {ours}.");
        let finding = match fetched {
            None => HOST.pass(format_args!("the User-Agent names {}, which serves the document", link.host)),
            Some(Err(failure)) if failure.status == Some(404) => HOST.error(&failure.message, advice),
            Some(Err(failure)) => HOST.error(&failure.message, remedy(failure)),
            Some(Ok(served)) => match (Document::parse(served.body, self.space).value, &self.linted.value) {
                (Some(theirs), Some(document)) if same_content(&theirs, document) => served_by(link, served),
                (Some(_), _) => HOST.error(format_args!("{url} serves a different document"), advice),
                (None, _) => HOST.error(format_args!("{url} serves no valid document"), advice),
            },
        };
        self.findings.push(finding);
    }

    /// Checks the snapshot of a link's page: whether it links to a well-known SAIL URI, or why there is none.
    pub fn check_page(&mut self, url: &str, links_to_sail: Result<bool, &Failure>) {
        let (url, ours) = (ShownUrl(url), self.origin.document_url());
        self.findings.push(match links_to_sail {
            Ok(true) => PAGE.pass(format_args!("{url} links to a SAIL document")),
            Ok(false) => PAGE.warning(
                format_args!("{url} does not link to a SAIL document"),
                format_args!("Add `<a href=\"{ours}\">` to its HTML. A link that a script adds is not seen."),
            ),
            Err(failure) => PAGE.warning(
                &failure.message,
                format_args!("Serve an HTML page there that describes the client and links to {ours}."),
            ),
        });
    }
}

/// Section 3 allows any redirect, while Section 9.1 keeps discovery to the well-known path.
fn served_by(link: &Link<'_>, served: Served<'_>) -> super::Finding {
    let strays = |to: &&String| CheckedUrl::parse(to, Resource::Discovery, &[]).is_err();
    match served.redirects.iter().map(|redirect| &redirect.to).find(strays) {
        None => HOST.pass(format_args!("the User-Agent names {}, which serves the same document", link.host)),
        Some(to) => HOST.warning(
            format_args!("{} redirects to {}, where discovery does not follow (Section 9.1)", link.host, ShownUrl(to)),
            "Serve the document there, or redirect only to /.well-known/sail on another host.",
        ),
    }
}

/// Times and layout aside, since a server may write `expires` anew for each response.
fn same_content(first: &Document, second: &Document) -> bool {
    let content = |document: &Document| {
        let services = document.services.iter();
        let sets = document.sets.iter();
        (
            services.map(|service| (service.name.value.clone(), service.exhaustive, service.sets.clone())).collect(),
            sets.map(|set| (set.exclusive, set.prefixes.iter().map(|prefix| prefix.value).collect())).collect(),
        )
    };
    let [first, second]: [(Vec<_>, Vec<(bool, Vec<_>)>); 2] = [first, second].map(content);
    first == second
}
