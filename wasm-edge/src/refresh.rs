//! The bindings of the refresher.
