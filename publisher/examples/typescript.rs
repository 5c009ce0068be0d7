//! Prints the TypeScript types of the explorer's answers.

use std::any::TypeId;
use std::collections::HashSet;

use sailcheck_core::Outcome::{Confirmed, Indeterminate, NoClaim, Refuted, Unconfirmed};
use sailcheck_publisher::{Analysis, Comparison, Conversion, Location, Reasoning, Region, Roll, Senders};
use ts_rs::{Config, TS, TypeVisitor};

fn main() {
    let outcomes = [Confirmed, Refuted, Indeterminate, Unconfirmed, NoClaim].map(|outcome| outcome.as_str());
    println!("// Generated from the Rust types. Times are in milliseconds.\n");
    println!("export type Outcome = \"{}\";", outcomes.join("\" | \""));
    Printer(HashSet::new()).visit::<(Analysis, Comparison, Conversion, Location, Reasoning, Region, Roll, Senders)>();
}

/// Declares a type and all that it refers to, each once.
struct Printer(HashSet<TypeId>);

impl TypeVisitor for Printer {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.0.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            println!("\n{}export {}", T::docs().unwrap_or_default(), T::decl(&Config::new()));
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}
