//! The report of `discover`. It says who vouches for the requests, and never that they are genuine (Section 9.6).

use std::io::{self, Write};

use crate::discovery::bounds::{Limit, MAX_HEADER_LENGTH, MAX_HOSTS, MAX_HOSTS_PER_DOMAIN};
use crate::discovery::{ClaimedName, NameStatus, Review, Sighting, Sightings, mark_contested};
use sailcheck_core::{Origin, Printable};
use sailcheck_holder::Failure;
use serde::Serialize;

use crate::output::{BAD, DOUBTFUL, STRONG, counted};

/// How many hosts the text lists under one heading. The JSON has them all.
const HOSTS_SHOWN: usize = 20;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub strings: u64,
    pub too_long: u64,
    pub left_out: u64,
    pub hosts: Vec<Host>,
}

#[derive(Debug, Serialize)]
pub struct Host {
    pub host: String,
    pub origin: Origin,
    /// How many headers name this host.
    pub strings: u64,
    pub status: Status,
    pub document: Option<Review>,
    /// Why the last fetch failed.
    pub failure: Option<Failure>,
    /// The limit that prevented the fetch.
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Found,
    /// It answered 404 or 410.
    Absent,
    Failed,
    /// Its document is one of the site's sources.
    Pinned,
    /// A limit prevents the fetch, or another process is fetching.
    Waiting,
    /// The document was valid, but the storage limits left no room for it.
    Dropped,
}

impl Host {
    pub fn new(sighting: &Sighting, status: Status) -> Self {
        let (host, origin) = (sighting.host.clone(), sighting.origin.clone());
        Self { host, origin, strings: sighting.count, status, document: None, failure: None, limit: None }
    }
}

impl Report {
    pub fn new(sightings: &Sightings, mut hosts: Vec<Host>) -> Self {
        let reviews = hosts.iter_mut().filter_map(|host| Some((&host.origin, host.document.as_mut()?)));
        mark_contested(&mut reviews.collect::<Vec<_>>());
        Self { strings: sightings.headers, too_long: sightings.too_long, left_out: sightings.left_out, hosts }
    }

    pub fn with_status(&self, status: Status) -> Vec<&Host> {
        self.hosts.iter().filter(|host| host.status == status).collect()
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        for host in &self.hosts {
            host.document.iter().try_for_each(|review| write_document(out, host, review))?;
        }
        for (status, heading) in [
            (Status::Pinned, "Pinned already"),
            (Status::Absent, "No document"),
            (Status::Failed, "Failed; not asked again for a day"),
            (Status::Dropped, "Valid, but there was no room to keep the document"),
            (Status::Waiting, "Not asked yet; run this again in an hour"),
        ] {
            write_hosts(out, heading, &self.with_status(status))?;
        }
        self.write_summary(out)
    }

    fn write_summary(&self, out: &mut impl Write) -> io::Result<()> {
        let strings = |count: u64| counted(count as usize, "string");
        let found = self.with_status(Status::Found).len();
        let (hosts, documents) = (counted(self.hosts.len(), "host"), counted(found, "document"));
        writeln!(out, "Read {}, and found {hosts} and {documents}.", strings(self.strings))?;
        if self.too_long > 0 {
            writeln!(out, "Skipped {} longer than {MAX_HEADER_LENGTH} bytes.", strings(self.too_long))?;
        }
        if self.left_out > 0 {
            let bounds =
                format_args!("one run checks at most {MAX_HOSTS} hosts, and {MAX_HOSTS_PER_DOMAIN} per domain");
            writeln!(out, "Left out hosts of {}: {bounds}.", strings(self.left_out))?;
        }
        if found > 0 {
            writeln!(
                out,
                "Anyone can name a host and list any name there. Pin only an origin that you know to be the"
            )?;
            writeln!(out, "operator's from somewhere other than these requests.")?;
        }
        Ok(())
    }
}

fn write_document(out: &mut impl Write, host: &Host, review: &Review) -> io::Result<()> {
    writeln!(out, "{STRONG}{}{STRONG:#}, named by {}", host.origin, counted(host.strings as usize, "string"))?;
    if !review.in_force {
        writeln!(
            out,
            "  {DOUBTFUL}Its document expired{DOUBTFUL:#} at {}, so it vouches for nothing.",
            review.expires
        )?;
    } else if review.claimed.is_empty() {
        writeln!(out, "  It has a document, but the strings claim none of its names.")?;
    } else {
        writeln!(out, "  A party at {} vouches for the requests that claim:", host.host)?;
        review.claimed.iter().try_for_each(|claimed| write_name(out, claimed))?;
    }
    if !review.others.is_empty() {
        let is_cut = review.services > review.claimed.len() + review.others.len();
        writeln!(out, "  Not claimed: {}{}", review.others.join(", "), if is_cut { " and more" } else { "" })?;
    }
    if let Some(failure) = &host.failure {
        writeln!(out, "  This is an earlier copy. The last fetch failed: {}", Printable(failure))?;
    }
    if let Some(pin) = &review.pin {
        writeln!(out, "  To pin it, add to sailcheck.toml:\n")?;
        pin.lines().try_for_each(|line| writeln!(out, "    {line}"))?;
    }
    writeln!(out)
}

fn write_name(out: &mut impl Write, claimed: &ClaimedName) -> io::Result<()> {
    let other = claimed.other_origin.as_ref().map_or("", Origin::as_str);
    write!(out, "    {}{}", claimed.name, if claimed.exhaustive { " (exhaustive)" } else { "" })?;
    match claimed.standing {
        NameStatus::Pinned => writeln!(out, ": pinned to this origin already"),
        NameStatus::PinnedElsewhere => writeln!(out, ": {BAD}pinned to {other}{BAD:#}, so this may be a counterfeit"),
        NameStatus::CataloguedElsewhere => {
            writeln!(out, ": {BAD}catalogued under {other}{BAD:#}, so this may be a counterfeit")
        }
        NameStatus::Contested => writeln!(out, ": {DOUBTFUL}{other} vouches for it too{DOUBTFUL:#}; pin one at most"),
        NameStatus::Browser => writeln!(out, ": {BAD}browsers send this name{BAD:#}, so never pin it"),
        _ => writeln!(out),
    }
}

fn write_hosts(out: &mut impl Write, heading: &str, hosts: &[&Host]) -> io::Result<()> {
    if hosts.is_empty() {
        return Ok(());
    }
    writeln!(out, "{STRONG}{heading}{STRONG:#} ({})", hosts.len())?;
    for host in hosts.iter().take(HOSTS_SHOWN) {
        match (host.status, &host.failure, host.limit) {
            (Status::Failed, Some(failure), _) => {
                writeln!(out, "  {}: {}", host.host, Printable(short(failure, host)))?
            }
            (Status::Waiting, _, Some(limit)) => writeln!(out, "  {}: {limit}", host.host)?,
            (Status::Waiting, _, None) => writeln!(out, "  {}: another process is asking it", host.host)?,
            _ => writeln!(out, "  {}", host.host)?,
        }
    }
    if hosts.len() > HOSTS_SHOWN {
        writeln!(out, "  and {} more, which --format json lists", hosts.len() - HOSTS_SHOWN)?;
    }
    writeln!(out)
}

/// The failure's message without the document's URL, which the host name already implies.
fn short(failure: &Failure, host: &Host) -> String {
    failure.to_string().replacen(&format!("{}: ", host.origin.document_url()), "", 1)
}
