//! Finds logs whose addresses are anonymised. In any other log, one address in 256 ends in zeros.

use std::net::IpAddr;

use crate::client::masked_length;

/// A block with fewer visits says nothing on its own.
const FEWEST_VISITS: u64 = 100;

#[derive(Default)]
pub struct Masking {
    /// From then on, no address that ends in zeros is trusted, also in a part of the logs that is not anonymised.
    pub is_found: bool,
    whole: Counts,
    last_masked: Option<IpAddr>,
}

#[derive(Default)]
struct Counts {
    all: u64,
    masked: u64,
    /// Masked addresses that differ from the masked one before. One busy client whose address ends in zero adds none.
    changes: u64,
}

impl Masking {
    pub fn observe(&mut self, addresses: impl ExactSizeIterator<Item = IpAddr>) {
        let mut block = Counts { all: addresses.len() as u64, ..Counts::default() };
        for address in addresses.filter(|&address| masked_length(address).is_some()) {
            block.masked += 1;
            block.changes += u64::from(self.last_masked.replace(address) != Some(address));
        }
        self.is_found |= block.all >= FEWEST_VISITS && block.are_many();
        self.whole.all += block.all;
        self.whole.masked += block.masked;
        self.whole.changes += block.changes;
    }

    pub fn review(&mut self) {
        self.is_found |=
            self.whole.are_many() || (self.whole.masked > 0 && self.whole.masked * 10 >= self.whole.all * 9);
    }
}

impl Counts {
    fn are_many(&self) -> bool {
        self.changes > 1 && self.changes * 5 >= self.all
    }
}
