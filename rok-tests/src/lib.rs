//! The conformance suite's runner. It knows a compiler only through its command line.

mod case;
mod diagnostic;
mod directives;
mod discover;
mod judge;
mod markdown;
mod process;
mod report;
mod section;
mod suite;

pub use report::Report;
pub use suite::{Options, run};
