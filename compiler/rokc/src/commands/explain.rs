//! `rokc explain`: a diagnostic code's section of the manual.

use crate::Driver;
use crate::reporter::{Outcome, Stop};

const PAGES: [&str; 6] = [
    include_str!("../../../../docs/errors/syntax.md"),
    include_str!("../../../../docs/errors/names.md"),
    include_str!("../../../../docs/errors/types.md"),
    include_str!("../../../../docs/errors/escape-hatch.md"),
    include_str!("../../../../docs/errors/building.md"),
    include_str!("../../../../docs/errors/packages.md"),
];

/// Only the number counts, since a warning that is denied keeps its number and changes its letter.
pub fn explain(driver: &Driver, code: &str) -> Outcome {
    let mut sections = PAGES.iter().flat_map(|page| page.split("\n## ").skip(1));
    let is_wanted = |section: &&str| section.split(':').next().and_then(number) == number(code);
    let unknown = || Stop::Usage(format!("no diagnostic has the code `{code}`; a code looks like `E0300`"));
    driver.reporter.print(sections.find(is_wanted).ok_or_else(unknown)?)
}

fn number(code: &str) -> Option<u16> {
    code.strip_prefix(['E', 'W', 'e', 'w']).unwrap_or(code).parse().ok()
}
