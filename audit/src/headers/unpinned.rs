//! The catalogue's names that the site has not configured. They get their own bundle, so they are matched just like
//! claims.

use sailcheck_core::{Bundle, Catalogue, Config, Hosts, Service, Timestamp, compile};

use crate::judge::{Request, claims_of, judge};

#[derive(Default)]
pub struct Unpinned(Option<Bundle>);

impl Unpinned {
    pub fn beside(bundle: &Bundle) -> Self {
        let catalogue = Catalogue::built_in();
        let entries = catalogue.entries().iter().filter(|entry| entry.retired.is_none());
        let names: Vec<_> =
            entries.map(|entry| &entry.name).filter(|name| bundle.service_named(name).is_none()).collect();
        let bundle = || {
            let config = Config::parse(format!("catalogue.names = {names:?}").as_bytes()).value?;
            Bundle::load(&compile(&config, &[], Timestamp::from_millis(0)).value?).ok()
        };
        Self(if names.is_empty() { None } else { bundle() })
    }

    /// The index of the service that a header claims.
    pub fn claimed_by(&self, user_agent: &[u8]) -> Option<usize> {
        let bundle = self.0.as_ref()?;
        let request = Request { user_agent, ..Request::default() };
        let verdict = bundle.verdict_of(judge(&mut claims_of(bundle, user_agent)?, &request, &Hosts::failed()).key);
        verdict.service().filter(|_| !verdict.is_mention()).map(|service| service.index())
    }

    pub fn get(&self, index: usize) -> Option<Service<'_>> {
        self.0.as_ref()?.services().nth(index)
    }
}
