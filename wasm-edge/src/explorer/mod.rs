//! The bindings of the explorer.
