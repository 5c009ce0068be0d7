//! Counts a request's work, so that tests can bound it without a clock. Outside tests this compiles to nothing.

#[derive(Clone, Copy)]
pub(super) enum Work {
    /// A byte that is parsed or copied, or a header that is looked at.
    Step,
    Verification,
}

#[cfg(not(test))]
pub(super) fn spend(_: Work, _: usize) {}

#[cfg(test)]
std::thread_local! {
    pub(super) static SPENT: core::cell::RefCell<[usize; 2]> = const { core::cell::RefCell::new([0; 2]) };
}

#[cfg(test)]
pub(super) fn spend(work: Work, amount: usize) {
    SPENT.with_borrow_mut(|spent| spent[work as usize] += amount);
}
