//! The claims of one block, in the order of the log, with their texts in one buffer.

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use sailcheck_core::VerdictKey;

use crate::client::Client;
use crate::formats::LoggedVerdict;
use crate::headers::Kind;
use crate::judge::{Judged, Limit, Request};

#[derive(Default)]
pub struct Claims {
    stored: Vec<Stored>,
    texts: Vec<u8>,
    /// Kept apart, because they are large and most sites have none.
    limits: Vec<[Option<Limit>; 2]>,
    logged: IndexSet<LoggedVerdict, RandomState>,
}

/// A request that names a crawler of the bundle. Where robots.txt is applied, also that of any other crawler.
pub struct Claim<'a> {
    pub request: Request<'a>,
    pub client: Client,
    /// What its header is and is called, configured names aside. Only robots.txt needs the name.
    pub kind: Kind,
    pub name: &'a [u8],
    /// The bundle's verdict without DNS, if the address is taken as the client's.
    pub judged: Judged,
    /// The verdict that was given at the time, where the log has it.
    pub logged: Option<&'a LoggedVerdict>,
}

struct Stored {
    /// Its texts are empty.
    request: Request<'static>,
    /// The header, the host, the target and the name.
    texts: [Range<usize>; 4],
    client: Client,
    kind: Kind,
    key: VerdictKey,
    needs_dns: bool,
    /// Indexes in the fields of [`Claims`] that have these names.
    limits: Option<usize>,
    logged: Option<usize>,
}

impl Claims {
    pub fn push(&mut self, &Claim { request, client, kind, name, judged, logged }: &Claim<'_>) {
        let texts = [request.user_agent, request.host, request.target, name].map(|text| {
            self.texts.extend_from_slice(text);
            self.texts.len() - text.len()..self.texts.len()
        });
        let logged = logged.map(|verdict| {
            self.logged.get_index_of(verdict).unwrap_or_else(|| self.logged.insert_full(verdict.clone()).0)
        });
        let Judged { key, needs_dns, limits } = judged;
        let limits = (limits != [None; 2]).then(|| {
            self.limits.push(limits);
            self.limits.len() - 1
        });
        let Request { address, time, status, bytes, .. } = request;
        let request = Request { user_agent: b"", host: b"", target: b"", address, time, status, bytes };
        self.stored.push(Stored { request, texts, client, kind, key, needs_dns, limits, logged });
    }

    pub fn iter(&self) -> impl Iterator<Item = Claim<'_>> {
        self.stored.iter().map(|stored| {
            let [user_agent, host, target, name] = stored.texts.clone().map(|range| &self.texts[range]);
            Claim {
                request: Request { user_agent, host, target, ..stored.request },
                client: stored.client,
                kind: stored.kind,
                name,
                judged: Judged {
                    key: stored.key,
                    needs_dns: stored.needs_dns,
                    limits: stored.limits.map_or([None; 2], |index| self.limits[index]),
                },
                logged: stored.logged.map(|index| &self.logged[index]),
            }
        })
    }

    /// About how much memory they take, in bytes.
    pub fn size(&self) -> usize {
        let logged = self.logged.len() * 3 * size_of::<LoggedVerdict>();
        self.stored.capacity() * size_of::<Stored>() + self.texts.capacity() + size_of_val(&self.limits[..]) + logged
    }
}
