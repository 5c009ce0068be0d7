//! Text without `core::fmt`, which the small build cannot afford.
