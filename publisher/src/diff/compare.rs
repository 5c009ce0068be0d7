//! Finds every change of verdict, and groups the changes.
//!
//! Ranges about which both versions say the same things form a cell, and services that both list in
//! the same way form a kind. A verdict depends only on the cell, the kind and who the senders are.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use sailcheck_core::{Document, ListedService, NameIndex, Outcome};

use super::ranges::{self, AddressRange};
use crate::senders::{OverBudget, SenderTable, Statement};

/// The outcome of a claim by the old version and by the new.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Transition {
    pub(super) before: Outcome,
    pub(super) after: Outcome,
}

/// Services whose verdict changes in the same way from the same addresses.
pub(super) struct Group {
    pub(super) transition: Transition,
    /// Indexes into `Comparison::services`, in ascending order.
    pub(super) services: Vec<u32>,
    /// Indexes into `Comparison::cells`. Empty for the group that covers all other addresses.
    cells: Vec<usize>,
}

impl Group {
    pub(super) fn is_elsewhere(&self) -> bool {
        self.cells.is_empty()
    }

    pub(super) fn is_newly_refuted(&self) -> bool {
        self.transition == Transition { before: Outcome::Confirmed, after: Outcome::Refuted }
    }

    /// Whether the change announces traffic: it lists new addresses, or withdraws `exhaustive`.
    pub(super) fn announces_traffic(&self) -> bool {
        let Transition { before, after } = self.transition;
        after == Outcome::Confirmed
            || (before, after) == (Outcome::Refuted, Outcome::Unconfirmed) && self.is_elsewhere()
    }
}

/// A service as the old and the new version list it.
type Versions<'d> = [Option<&'d ListedService>; 2];

pub(super) struct Comparison<'d> {
    /// The most harmful first.
    pub(super) groups: Vec<Group>,
    pub(super) complete: bool,
    /// The new version's services in their order, then the services that it dropped.
    services: Vec<Versions<'d>>,
    cells: Vec<([Statement; 2], Vec<AddressRange>)>,
}

impl<'d> Comparison<'d> {
    pub(super) fn new(old: &'d Document, new: &'d Document) -> Self {
        let (services, old_indexes) = match_services(old, new);
        let mut table = SenderTable::new();
        let mut cells: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (range, statements) in ranges::overlay([table.resolve(old, old_indexes), table.resolve(new, 0..)]) {
            cells.entry(statements).or_default().push(range);
        }
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.sort_by_key(|(_, ranges)| ranges.first().copied());

        let mut finder = Finder::new(&services, table);
        let mut found: BTreeMap<(Transition, Vec<u32>), Vec<usize>> = BTreeMap::new();
        let complete = cells.iter().enumerate().all(|(cell, &(statements, _))| {
            let Ok(changes) = finder.changes_in(statements) else { return false };
            changes.into_iter().for_each(|change| found.entry(change).or_default().push(cell));
            true
        });
        let elsewhere = finder.changes_elsewhere().into_iter().map(|change| (change, Vec::new()));
        let groups = found.into_iter().chain(elsewhere);
        let mut groups: Vec<_> =
            groups.map(|((transition, services), cells)| Group { transition, services, cells }).collect();
        groups.sort_by_key(|group| (group.transition.rank(), group.is_elsewhere(), group.cells.first().copied()));
        Self { groups, complete, services, cells }
    }

    /// The group's services, as the latest version that lists each has it.
    pub(super) fn services(&self, group: &Group) -> impl Iterator<Item = &'d ListedService> {
        group.services.iter().filter_map(|&index| self.services.get(index as usize).and_then(|[old, new]| new.or(*old)))
    }

    pub(super) fn names(&self, group: &Group) -> impl Iterator<Item = &'d str> {
        self.services(group).map(|service| service.name.value.as_str())
    }

    pub(super) fn ranges(&self, group: &Group) -> Vec<AddressRange> {
        ranges::joined(group.cells.iter().flat_map(|&cell| &self.cells[cell].1).copied().collect())
    }
}

/// Pairs services by name (Section 4.3.1). Also returns the index of each service of the old version.
fn match_services<'d>(old: &'d Document, new: &'d Document) -> (Vec<Versions<'d>>, Vec<u32>) {
    let indexes: NameIndex<'_> = new.service_names().collect();
    let mut services: Vec<Versions<'d>> = new.services.iter().map(|service| [None, Some(service)]).collect();
    let old_indexes = old.services.iter().map(|service| {
        let index = indexes.get(&service.name.value).unwrap_or_else(|| {
            services.push([None, None]);
            services.len() as u32 - 1
        });
        services[index as usize][0] = Some(service);
        index
    });
    let old_indexes = old_indexes.collect();
    (services, old_indexes)
}

impl Transition {
    /// For a service that is, or is not, among the senders of each version.
    fn of(service: Versions<'_>, statements: [Statement; 2], sends: [bool; 2]) -> Self {
        let [before, after] = [0, 1].map(|version| match service[version] {
            None => Outcome::Indeterminate,
            Some(_) if sends[version] => Outcome::Confirmed,
            Some(listed) => listed.outcome_outside(statements[version].exclusive),
        });
        Self { before, after }
    }

    fn elsewhere(service: Versions<'_>) -> Self {
        Self::of(service, [Statement::NONE; 2], [false; 2])
    }

    fn is_change(self) -> bool {
        self.before != self.after
    }

    /// Lower where genuine requests are more likely to suffer.
    fn rank(self) -> (u8, Self) {
        let rank = match (self.before, self.after) {
            (Outcome::Confirmed, Outcome::Refuted) => 0,
            (Outcome::Refuted, Outcome::Confirmed) => 1,
            (Outcome::Confirmed, _) => 2,
            (_, Outcome::Confirmed) => 3,
            (_, Outcome::Refuted) => 4,
            _ => 5,
        };
        (rank, self)
    }
}

/// The services of each transition, ascending.
type Changes = BTreeMap<Transition, Vec<u32>>;

struct Finder<'s, 'd> {
    services: &'s [Versions<'d>],
    /// At most eight kinds. Each has one sample service, and the indexes of all its services.
    kinds: Vec<(Versions<'d>, Vec<u32>)>,
    table: SenderTable,
}

impl<'s, 'd> Finder<'s, 'd> {
    fn new(services: &'s [Versions<'d>], table: SenderTable) -> Self {
        let mut kinds = BTreeMap::new();
        for (&service, index) in services.iter().zip(0..) {
            let kind = service.map(|listed| listed.map(|listed| listed.exhaustive));
            kinds.entry(kind).or_insert((service, Vec::new())).1.push(index);
        }
        Self { services, kinds: kinds.into_values().collect(), table }
    }

    fn changes_elsewhere(&self) -> Changes {
        let mut changes = Changes::new();
        for (&service, index) in self.services.iter().zip(0..) {
            let transition = Transition::elsewhere(service);
            if transition.is_change() {
                changes.entry(transition).or_default().push(index);
            }
        }
        changes
    }

    /// The changes in one cell, except those that also apply to all other addresses.
    fn changes_in(&mut self, statements: [Statement; 2]) -> Result<Changes, OverBudget> {
        let differs_here =
            |service, transition: Transition| transition.is_change() && transition != Transition::elsewhere(service);
        let bystanders =
            self.kinds.iter().filter(|&&(kind, _)| differs_here(kind, Transition::of(kind, statements, [false; 2])));
        let bystanders: Vec<&[u32]> = bystanders.map(|(_, indexes)| indexes.as_slice()).collect();
        let mut changes = Changes::new();
        let [old, new] = statements.map(|statement| statement.senders);
        if old == new && bystanders.is_empty() {
            return Ok(changes);
        }
        let senders = [self.table.services(old)?, self.table.services(new)?];
        let mut affected: Vec<u32> = [bystanders.as_slice(), &[&senders[0], &senders[1]]].concat().concat();
        self.table.spend(affected.len())?;
        affected.sort();
        affected.dedup();
        let mut rests = senders.each_ref().map(|senders| senders.iter().peekable());
        for index in affected {
            let service = self.services[index as usize];
            let sends = rests.each_mut().map(|rest| rest.next_if_eq(&&index).is_some());
            let transition = Transition::of(service, statements, sends);
            if differs_here(service, transition) {
                changes.entry(transition).or_default().push(index);
            }
        }
        Ok(changes)
    }
}
