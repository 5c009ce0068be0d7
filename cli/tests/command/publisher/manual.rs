//! Takes the examples out of the manual.

pub const DIAGNOSTICS: &str = include_str!("../../../../docs/reference/diagnostics.md");
pub const PUBLISHING: &str = include_str!("../../../../docs/guides/publishing.md");

/// The first code block in that language.
pub fn block<'a>(text: &'a str, language: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("```{language}\n"))?.1.split_once("```\n")?.0)
}

/// The title and the text under each heading that starts with these marks.
pub fn sections<'a>(text: &'a str, marks: &str) -> Vec<(&'a str, &'a str)> {
    text.split(&format!("\n{marks} ")).skip(1).map(|section| section.split_once('\n').unwrap()).collect()
}

/// Applies the lines of a `diff` block. An added line follows the last line that was named, or else the last of all.
pub fn patched(text: &str, patch: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let mut at = lines.len();
    for (mark, line) in patch.lines().map(|line| line.split_at(1)) {
        if mark == "+" {
            lines.insert(at, line);
        } else {
            at = lines.iter().position(|&other| other == line).unwrap_or_else(|| panic!("no line is {line:?}"));
        }
        if mark == "-" {
            lines.remove(at);
        } else {
            at += 1;
        }
    }
    lines.join("\n") + "\n"
}
