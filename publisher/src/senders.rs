//! Which services send from a prefix, without forming the product of prefixes and services.
//!
//! Prefixes that have the same senders get the same number, and only a number that matters is
//! expanded to its services.

use alloc::collections::BTreeMap;
use alloc::{rc::Rc, vec, vec::Vec};

use sailcheck_core::{Document, Prefix, Resolved};

/// How many services one run may visit. A document made for the purpose could ask for fifty million,
/// and each visit may keep four bytes.
const MAX_VISITS: usize = 4_000_000;

/// Identifies the services of a prefix. Equal values mean equal services. Unequal values may still have equal services.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Senders(u32);

/// What a resolved prefix says about the addresses that it governs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Statement {
    pub(super) senders: Senders,
    pub(super) exclusive: bool,
}

impl Statement {
    /// For an address that no prefix holds.
    pub(super) const NONE: Self = Self { senders: Senders(0), exclusive: false };
}

/// The budget of `MAX_VISITS` is spent.
#[derive(Clone, Copy, Debug)]
pub(super) struct OverBudget;

/// The senders of the prefixes of one document, or of two versions of it.
pub(super) struct SenderTable {
    /// The services that reference a set.
    users: Numbering,
    /// Lists of numbers in `users`.
    senders: Numbering,
    expanded: BTreeMap<Senders, Rc<[u32]>>,
    visits_left: usize,
}

impl SenderTable {
    pub(super) fn new() -> Self {
        Self { users: Numbering::new(), senders: Numbering::new(), expanded: BTreeMap::new(), visits_left: MAX_VISITS }
    }

    /// Resolves a document. `numbers` gives each of its services, in order, the number that stands for it.
    pub(super) fn resolve(
        &mut self,
        document: &Document,
        numbers: impl IntoIterator<Item = u32>,
    ) -> Vec<(Prefix, Statement)> {
        let mut users = vec![Vec::new(); document.sets.len()];
        for (service, number) in document.services.iter().zip(numbers) {
            service.sets.iter().for_each(|&set| users[set as usize].push(number));
        }
        let users: Vec<u32> = users.iter_mut().map(|services| self.users.number(services)).collect();
        let mut list = Vec::new();
        let statement = |Resolved { prefix, exclusive, sets }| {
            list.clear();
            list.extend(sets.iter().map(|&set| users[set as usize]).filter(|&users| users != Numbering::EMPTY));
            (prefix, Statement { senders: Senders(self.senders.number(&mut list)), exclusive })
        };
        document.resolve().into_iter().map(statement).collect()
    }

    /// The numbers of the services, ascending.
    pub(super) fn services(&mut self, senders: Senders) -> Result<Rc<[u32]>, OverBudget> {
        if let Some(services) = self.expanded.get(&senders) {
            return Ok(services.clone());
        }
        let lists = self.senders.list(senders.0);
        self.spend(lists.iter().map(|&users| self.users.list(users).len()).sum())?;
        let mut services = Vec::new();
        lists.iter().for_each(|&users| services.extend_from_slice(&self.users.list(users)));
        // The stable sort merges runs that are in order already.
        services.sort();
        services.dedup();
        Ok(self.expanded.entry(senders).or_insert(services.into()).clone())
    }

    /// Accounts for a visit to that many services.
    pub(super) fn spend(&mut self, visits: usize) -> Result<(), OverBudget> {
        self.visits_left = self.visits_left.checked_sub(visits).ok_or(OverBudget)?;
        Ok(())
    }
}

/// Gives equal sets of numbers one number.
struct Numbering {
    lists: Vec<Rc<[u32]>>,
    numbers: BTreeMap<Rc<[u32]>, u32>,
}

impl Numbering {
    const EMPTY: u32 = 0;

    fn new() -> Self {
        let mut numbering = Self { lists: Vec::new(), numbers: BTreeMap::new() };
        numbering.number(&mut Vec::new());
        numbering
    }

    fn number(&mut self, list: &mut Vec<u32>) -> u32 {
        list.sort_unstable();
        list.dedup();
        self.numbers.get(list.as_slice()).copied().unwrap_or_else(|| {
            let (number, list) = (self.lists.len() as u32, Rc::<[u32]>::from(list.as_slice()));
            self.lists.push(list.clone());
            self.numbers.insert(list, number);
            number
        })
    }

    fn list(&self, number: u32) -> Rc<[u32]> {
        self.lists[number as usize].clone()
    }
}
