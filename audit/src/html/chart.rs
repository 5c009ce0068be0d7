//! Stacked columns and bars. The shapes are SVG that stretches; the labels are HTML, so that they keep their size.

use maud::{Markup, html};
use sailcheck_core::{Outcome, Printable};

use crate::counts::{BANDS, Counts};
use crate::report::Period;
use crate::words::{self, DAY, HOUR, MINUTE, number};

/// Of a drawing, in its own units. Each column is one unit wide.
const HEIGHT: f64 = 100.0;

/// The share of a column's width that stays empty on each side.
const GAP: f64 = 0.12;

/// With more, the gaps of a small chart would be thinner than a pixel, and blur it.
const MOST_SMALL_COLUMNS_APART: usize = 48;

const MOST_TIME_LABELS: usize = 8;

/// The distances between labels that fall on round times. Above these, any multiple of a column will do.
const ROUND_STEPS: [i64; 14] = [
    MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    3 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    2 * DAY,
    4 * DAY,
    7 * DAY,
    14 * DAY,
];

/// The large chart, with axes and a tooltip on each column.
pub fn over_time(columns: &[Counts], period: &Period, bursts: &[String]) -> Markup {
    let (step, lines) = scale(tallest(columns));
    html! {
        figure {
            div.plot aria-hidden="true" {
                div.scale { @for line in (0..=lines).rev() { span { (number(line * step)) } } }
                svg viewBox={ "0 0 " (columns.len()) " " (HEIGHT) } preserveAspectRatio="none" {
                    @for line in 0..=lines {
                        path.rule d=(format!("M0 {:.2}h{}", HEIGHT * line as f64 / lines as f64, columns.len())) {}
                    }
                    (stacks(columns, step * lines, GAP))
                    @for (column, &counts) in columns.iter().enumerate() {
                        rect.hover x=(column) width="1" height=(HEIGHT) {
                            title { (words::minute(period.start_of(column))) ": " (describe(counts)) }
                        }
                    }
                }
                (impostors(columns))
                div.times {
                    @for (column, date, clock) in time_labels(columns.len(), period) {
                        @let middle = 100.0 * (column as f64 + 0.5) / columns.len() as f64;
                        span style=(format!("left:{middle:.2}%")) { (date) " " small { (clock) } }
                    }
                }
            }
            figcaption {
                "Claims per " (period.interval())
                @if columns.iter().any(|counts| counts.impostors > 0) { ", and below them the impostors alone" }
                ". " (Printable(bursts.join(" ")))
            }
        }
    }
}

/// The impostors once more, on a scale of their own: beside all claims, a few of them are thinner than a pixel.
fn impostors(columns: &[Counts]) -> Markup {
    let columns: Vec<_> = columns.iter().map(|it| Counts::of(Outcome::Refuted, false, it.impostors)).collect();
    html! {
        @if columns.iter().any(|counts| counts.impostors > 0) {
            div.scale.strip.refuted { span { (number(tallest(&columns))) } }
            svg.strip viewBox={ "0 0 " (columns.len()) " " (HEIGHT) } preserveAspectRatio="none" {
                path.rule d={ "M0 " (HEIGHT) "h" (columns.len()) } {}
                (stacks(&columns, tallest(&columns), GAP))
            }
        }
    }
}

/// A chart for a table's row, whose other cells give the numbers.
pub fn small(columns: &[Counts]) -> Markup {
    html! {
        svg viewBox={ "0 0 " (columns.len()) " " (HEIGHT) } preserveAspectRatio="none" aria-hidden="true" {
            path.rule d={ "M0 " (HEIGHT) "h" (columns.len()) } {}
            (stacks(columns, tallest(columns), if columns.len() > MOST_SMALL_COLUMNS_APART { 0.0 } else { GAP }))
        }
    }
}

/// `12 confirmed, 3 refuted`
fn describe(counts: Counts) -> String {
    let parts: Vec<_> = counts.present_bands().map(|(_, label, count)| format!("{} {label}", number(count))).collect();
    if parts.is_empty() { "no claim".into() } else { parts.join(", ") }
}

/// One path for each band.
fn stacks(columns: &[Counts], top: u64, gap: f64) -> Markup {
    let height = |count: u64| HEIGHT * count as f64 / top as f64;
    // A short log has few columns, which would otherwise be as wide as the page.
    let gap = gap.max(0.5 - columns.len() as f64 / 24.0);
    let outline = |layer: usize| {
        let boxes = columns.iter().map(|counts| counts.bands()).enumerate().filter(|(_, each)| each[layer] > 0);
        let boxes = boxes.map(|(column, each)| {
            let (left, base) = (column as f64 + gap, HEIGHT - height(each[..layer].iter().sum()));
            format!("M{left:.2} {base:.2}v-{:.2}h{:.2}V{base:.2}z", height(each[layer]), 1.0 - 2.0 * gap)
        });
        boxes.collect::<String>()
    };
    html! {
        @for (layer, (class, _)) in BANDS.into_iter().enumerate() { path.(class) d=(outline(layer)) {} }
    }
}

fn tallest(columns: &[Counts]) -> u64 {
    columns.iter().map(|counts| counts.total()).max().unwrap_or(0).max(1)
}

/// A round step between rules, and how many of them reach the tallest column.
fn scale(tallest: u64) -> (u64, u64) {
    let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let step = steps.find(|&step| tallest.div_ceil(step) <= 5).unwrap_or(tallest);
    (step, tallest.div_ceil(step))
}

/// The columns that get a label, with its date and its time of day. Each has its date, as a phone shows only some.
fn time_labels(columns: usize, period: &Period) -> Vec<(usize, String, String)> {
    let width = period.timeline_seconds;
    let least = columns.div_ceil(MOST_TIME_LABELS) as i64 * width;
    let step = ROUND_STEPS.into_iter().find(|&step| step >= least && step % width == 0).unwrap_or(least);
    // Up to a day, labels fall on round times of day. Beyond, they count from the first midnight.
    let start = period.timeline_start.millis() / 1000;
    let first = (-start).rem_euclid(step.min(DAY));
    let offsets = (first..columns as i64 * width).step_by(step as usize);
    let labels = offsets.map(|offset| {
        let time = words::minute(period.timeline_start.plus_seconds(offset));
        let (date, clock) = time.split_once(' ').unwrap_or_default();
        ((offset / width) as usize, date.to_owned(), if step < DAY { clock } else { "" }.to_owned())
    });
    labels.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_is_round_and_reaches_the_tallest_column() {
        assert_eq!([1, 5, 6, 26, 1000, 1001].map(scale), [(1, 1), (1, 5), (2, 3), (10, 3), (200, 5), (500, 3)]);
    }

    #[test]
    fn labels_fall_on_round_times() {
        let start = "2026-12-01T10:00:00Z".parse().unwrap();
        let period = Period { first: start, last: start, timeline_start: start, timeline_seconds: HOUR, strays: 0 };
        let labels = [(2, "01", "12"), (8, "01", "18"), (14, "02", "00"), (20, "02", "06")];
        assert_eq!(
            time_labels(26, &period),
            labels.map(|(column, day, hour)| (column, format!("2026-12-{day}"), format!("{hour}:00")))
        );
    }
}
