//! Finds what a misspelt word was meant to be.

use alloc::string::String;

use textdistance::{Algorithm, Levenshtein};

/// A shorter start of a word says too little about what was meant.
const SHORTEST_START: usize = 3;

/// The known word that differs only in letter case, in `_` and `-`, or by one or two edits.
pub(crate) fn close_match<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let word = simplified(word);
    let close = known.into_iter().filter_map(|candidate| {
        let simple = simplified(candidate);
        let max_edits = if simple.len() < 5 { 1 } else { 2 };
        let distance = (word.len().abs_diff(simple.len()) <= max_edits).then(|| distance(&word, &simple))?;
        (distance <= max_edits || is_swap(&word, &simple, distance)).then_some((distance, candidate))
    });
    close.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// The shortest known word that starts with this one, such as `SemrushBot` for `Semrush`.
pub(crate) fn completion<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let start = Some(simplified(word)).filter(|start| start.len() >= SHORTEST_START)?;
    known.into_iter().filter(|candidate| simplified(candidate).starts_with(&start)).min_by_key(|it| it.len())
}

fn simplified(word: &str) -> String {
    word.to_ascii_lowercase().replace(['_', '-'], "")
}

fn distance(first: &str, second: &str) -> usize {
    Levenshtein::default().for_vec(first.as_bytes(), second.as_bytes()).dist()
}

/// Two swapped letters, as in `nmae`, are one typo but two edits.
fn is_swap(first: &str, second: &str, distance: usize) -> bool {
    distance == 2 && first.len() == second.len() && first.bytes().all(|byte| second.as_bytes().contains(&byte))
}
