//! Lists in JSON: JAFAR where it is that, and else whatever has the shape of a list.

mod events;
mod jafar;
mod loose;
mod record;

use alloc::string::ToString;

use super::{Entries, ListFormat, codes};
use events::{Event, OffsetMap, Value, walk};

pub(super) fn read(text: &str, input_offset: OffsetMap<'_>, entries: &mut Entries<'_, '_>) {
    if let Err(error) = try_read(text, input_offset, entries) {
        report_syntax(&error, text, input_offset, entries);
    }
}

/// Takes nothing from text that is not JSON as a whole, so that a list which is cut short is never used.
pub(super) fn try_read(
    text: &str,
    input_offset: OffsetMap<'_>,
    entries: &mut Entries<'_, '_>,
) -> serde_json::Result<()> {
    let mut detector = jafar::Detector::default();
    walk(text, input_offset, &mut |event| detector.note(&event))?;
    entries.found(if detector.is_jafar() { ListFormat::Jafar } else { ListFormat::Json });
    let (mut jafar, mut loose) = (jafar::Reader::default(), loose::Reader::default());
    walk(text, input_offset, &mut |event| match event.value {
        Value::String(time) if is_creation_time(&event) => entries.created(time, &event.span),
        Value::Number(_) if is_creation_time(&event) => entries.created("", &event.span),
        _ if detector.is_jafar() => jafar.take(&event, entries),
        _ => loose.take(&event, entries),
    })
}

fn is_creation_time(event: &Event<'_>) -> bool {
    event.depth == 1 && event.has_key("creationTime")
}

pub(super) fn report_syntax(
    error: &serde_json::Error,
    text: &str,
    input_offset: OffsetMap<'_>,
    entries: &mut Entries<'_, '_>,
) {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = input_offset(text.floor_char_boundary(line_start + error.column().saturating_sub(1)));
    if error.is_eof() {
        return entries.report.add(codes::UNREADABLE, &(at..at), "the JSON ends too early; the list is cut short");
    }
    let message = error.to_string();
    let cause = message.split_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    entries.report.add(codes::UNREADABLE, &(at..at), format_args!("this is not valid JSON: {cause}"));
}
