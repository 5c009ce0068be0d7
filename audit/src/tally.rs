//! The most frequent keys of a stream, in bounded memory.

use std::borrow::Borrow;
use std::hash::Hash;

use foldhash::HashMap;

/// Counts exactly until it is full. Then it forgets the rarer half of its keys, as Space-Saving does one at a time.
///
/// A count is never too high. It is too low by at most `2 × total / capacity`, and a key that is more frequent than
/// that is never missing.
pub struct Tally<K, V = ()> {
    entries: HashMap<K, Counted<V>>,
    capacity: usize,
    /// No key that is absent was seen more often.
    floor: u64,
}

struct Counted<V> {
    count: u64,
    /// The floor when the key came in.
    missed: u64,
    detail: V,
}

impl<K: Hash + Ord, V: Default> Tally<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { entries: HashMap::default(), capacity, floor: 0 }
    }

    /// Counts a key that many times. `update` gets what is kept beside its count.
    pub fn add<Q>(&mut self, key: &Q, count: u64, update: impl FnOnce(&mut V))
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        if let Some(entry) = self.entries.get_mut(key) {
            entry.count += count;
            return update(&mut entry.detail);
        }
        if self.entries.len() >= self.capacity {
            self.forget_rarer_half();
        }
        let mut detail = V::default();
        update(&mut detail);
        self.entries.insert(key.to_owned(), Counted { count, missed: self.floor, detail });
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.entries.get_mut(key).map(|entry| &mut entry.detail)
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|(key, entry)| (key, &entry.detail))
    }

    fn forget_rarer_half(&mut self) {
        let mut bounds: Vec<u64> = self.entries.values().map(|entry| entry.count + entry.missed).collect();
        let middle = bounds.len() / 2;
        self.floor = *bounds.select_nth_unstable(middle).1;
        // `retain` would leave marks in the emptied slots, and the table would double in size to make up for those.
        let kept: Vec<_> = self.entries.drain().filter(|(_, entry)| entry.count + entry.missed > self.floor).collect();
        self.entries.extend(kept);
    }

    pub fn is_exact(&self) -> bool {
        self.floor == 0
    }

    /// Each key with its count, the most frequent first.
    pub fn into_ranking(self) -> impl ExactSizeIterator<Item = (K, u64, V)> {
        let mut ranking: Vec<_> =
            self.entries.into_iter().map(|(key, entry)| (key, entry.count, entry.detail)).collect();
        ranking.sort_unstable_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        ranking.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_exact_up_to_its_capacity_and_says_when_it_is_not() {
        let mut tally = Tally::<u32>::new(100);
        (0..100).chain(0..50).for_each(|key| tally.add(&key, 1, |()| {}));
        assert!(tally.is_exact());
        tally.add(&100, 1, |()| {});
        assert!(!tally.is_exact());
    }

    #[test]
    fn keeps_its_promises_against_a_full_count() {
        const TOTAL: u64 = 20_000;
        const CAPACITY: usize = 64;
        for seed in 0..10 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut tally, mut full) = (Tally::<u64>::new(CAPACITY), HashMap::<u64, u64>::default());
            for step in 0..TOTAL {
                // The frequent keys change as the stream goes on.
                let key = if random.u8(..3) == 0 { step / 5000 } else { random.u64(..5000) };
                tally.add(&key, 1, |()| {});
                *full.entry(key).or_default() += 1;
                assert!(tally.entries.len() <= CAPACITY);
            }
            let kept: HashMap<_, _> = tally.into_ranking().map(|(key, count, ())| (key, count)).collect();
            for (key, count) in full {
                let counted = kept.get(&key).copied().unwrap_or(0);
                assert!(counted <= count && count - counted <= 2 * TOTAL / CAPACITY as u64, "seed {seed}, key {key}");
            }
        }
    }
}
