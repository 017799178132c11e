//! Reads diagnostics back from what the compiler prints to a terminal.

use std::fmt;
use std::path::PathBuf;

use crate::directives::Marker;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

pub struct Diagnostic {
    pub severity: Severity,
    headline: String,
    /// The file and line of the first place that it points at.
    place: Option<(PathBuf, usize)>,
    /// Its words in lower case, without the quoted source, which holds the marker's own word.
    prose: String,
}

pub fn parse(stderr: &str) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for line in stderr.lines() {
        if let Some(severity) = opening_severity(line) {
            let prose = line.to_lowercase();
            diagnostics.push(Diagnostic { severity, headline: line.to_owned(), place: None, prose });
        } else if let Some(diagnostic) = diagnostics.last_mut() {
            diagnostic.add_line(line);
        }
    }
    diagnostics.retain(|diagnostic| !diagnostic.is_summary());
    diagnostics
}

fn opening_severity(line: &str) -> Option<Severity> {
    match line.split([':', '[']).next()? {
        "error" => Some(Severity::Error),
        "warning" => Some(Severity::Warning),
        _ => None,
    }
}

fn place_in(line: &str) -> Option<(PathBuf, usize)> {
    let (before, after) = line.split_once(".rok:")?;
    let stem = before.rsplit(' ').next()?;
    let line_number = after.split(':').next()?.parse().ok()?;
    Some((PathBuf::from(format!("{stem}.rok")), line_number))
}

fn quotes_source(line: &str) -> bool {
    line.split_once(['│', '|']).is_some_and(|(gutter, _)| gutter.trim().parse::<usize>().is_ok())
}

impl Diagnostic {
    fn add_line(&mut self, line: &str) {
        if quotes_source(line) {
            return;
        }
        match place_in(line) {
            Some(place) => _ = self.place.get_or_insert(place),
            None => self.prose.extend(["\n", &line.to_lowercase()]),
        }
    }

    /// A closing count of the errors has neither a code nor a place.
    fn is_summary(&self) -> bool {
        self.place.is_none() && !self.headline.split(':').next().is_some_and(|label| label.contains('['))
    }

    pub fn is_at(&self, marker: &Marker) -> bool {
        let is_there = |(file, line): &(PathBuf, usize)| file.ends_with(&marker.file) && *line == marker.line;
        self.severity == marker.severity && self.place.as_ref().is_some_and(is_there)
    }

    pub fn says(&self, word: &str) -> bool {
        self.prose.contains(&word.to_lowercase())
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some((file, line)) => write!(out, "{}:{line}: {}", file.display(), self.headline),
            None => out.write_str(&self.headline),
        }
    }
}
