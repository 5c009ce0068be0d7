//! A document as its reader would draw it.
