//! The result of a run: failures, gaps between the spec and the cases, and a table by chapter.

use std::collections::BTreeSet;
use std::fmt;

use crate::section::SectionId;

pub struct Outcome {
    pub name: String,
    pub cites: Vec<SectionId>,
    pub fault: Option<String>,
}

pub struct Report {
    outcomes: Vec<Outcome>,
    sections: Vec<SectionId>,
    /// Unknown citations and sections without a case. A filtered run looks for neither.
    gaps: Vec<String>,
}

impl Report {
    pub(crate) fn new(outcomes: Vec<Outcome>, sections: Vec<SectionId>, is_whole_suite: bool) -> Self {
        let mut report = Self { outcomes, sections, gaps: Vec::new() };
        if is_whole_suite {
            report.gaps = report.unknown_citations().chain(report.sections_without_cases()).collect();
        }
        report
    }

    pub fn is_success(&self) -> bool {
        self.gaps.is_empty() && self.passes().count() == self.outcomes.len()
    }

    fn passes(&self) -> impl Iterator<Item = &Outcome> {
        self.outcomes.iter().filter(|outcome| outcome.fault.is_none())
    }

    fn unknown_citations(&self) -> impl Iterator<Item = String> {
        self.outcomes.iter().flat_map(|outcome| {
            let unknown = outcome.cites.iter().filter(|cited| !cited.is_in(&self.sections));
            unknown.map(|cited| format!("{} names {cited}, which spec/ does not have", outcome.name))
        })
    }

    fn sections_without_cases(&self) -> impl Iterator<Item = String> {
        let has_case = |section: &SectionId| self.outcomes.iter().any(|outcome| outcome.checks(section));
        let bare = self.sections.iter().filter(move |section| !has_case(section));
        bare.map(|section| format!("section {section} has no case"))
    }

    fn write_chapter(&self, out: &mut fmt::Formatter, chapter: &str) -> fmt::Result {
        let is_about = |outcome: &&Outcome| outcome.cites.iter().any(|cited| cited.chapter() == chapter);
        let cases = self.outcomes.iter().filter(is_about).count();
        let passed = self.passes().filter(is_about).count();
        let sections = || self.sections.iter().filter(|section| section.chapter() == chapter);
        let covered = sections().filter(|section| self.passes().any(|pass| pass.checks(section))).count();
        let (passes, coverage) = (format!("{passed}/{cases}"), format!("{covered}/{}", sections().count()));
        writeln!(out, "{chapter:<8} {passes:>12} {coverage:>17}")
    }
}

impl Outcome {
    fn checks(&self, section: &SectionId) -> bool {
        self.cites.iter().any(|cited| section.contains(cited))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for outcome in &self.outcomes {
            if let Some(fault) = &outcome.fault {
                writeln!(out, "FAIL {}\n    {}", outcome.name, fault.trim_end().replace('\n', "\n    "))?;
            }
        }
        for gap in &self.gaps {
            writeln!(out, "GAP {gap}")?;
        }
        writeln!(out, "\nchapter  cases passed  sections covered")?;
        let cited = self.outcomes.iter().flat_map(|outcome| &outcome.cites);
        for chapter in cited.map(SectionId::chapter).collect::<BTreeSet<_>>() {
            self.write_chapter(out, chapter)?;
        }
        let passed = self.passes().count();
        writeln!(out, "\n{passed} passed, {} failed, {} gaps", self.outcomes.len() - passed, self.gaps.len())
    }
}
