//! Collects the diagnostics of every stage, and drops those that follow from an earlier one.

use std::cmp::Reverse;

use rok_diagnostics::{Code, Diagnostic, FileId, Span};

use crate::token::Token;

/// The most diagnostics that one file shows.
const MAX_SHOWN: usize = 100;
/// The most errors, and the most warnings, that are collected before they are sorted and filtered.
const MAX_KEPT: usize = 100 * MAX_SHOWN;

struct Entry {
    start: u32,
    /// Whatever else is wrong from `start` to here is taken to be the same mistake.
    explains_until: u32,
    diagnostic: Option<Diagnostic>,
}

pub(crate) struct Reporter {
    file: FileId,
    errors: Vec<Entry>,
    warnings: Vec<Diagnostic>,
    given_up: bool,
}

impl Reporter {
    pub fn new(file: FileId) -> Self {
        Reporter { file, errors: vec![], warnings: vec![], given_up: false }
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.file, start, end }
    }

    pub fn span_of(&self, token: Token) -> Span {
        self.span(token.start, token.end)
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if diagnostic.is_error() {
            self.report_explaining(diagnostic, 0);
        } else if self.warnings.len() < MAX_SHOWN {
            self.warnings.push(diagnostic);
        }
    }

    pub fn report_explaining(&mut self, error: Diagnostic, until: u32) {
        self.push(start_of(&error), until, Some(error));
    }

    /// Reports an error after which the rest of the file cannot be trusted.
    pub fn give_up(&mut self, error: Diagnostic) {
        if !std::mem::replace(&mut self.given_up, true) {
            self.report_explaining(error, u32::MAX);
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.given_up
    }

    /// Hides the errors in a range, which follow from one just before it.
    pub fn mute(&mut self, start: u32, until: u32) {
        self.push(start, until, None);
    }

    fn push(&mut self, start: u32, until: u32, diagnostic: Option<Diagnostic>) {
        if self.errors.len() < MAX_KEPT {
            self.errors.push(Entry { start, explains_until: until.max(start), diagnostic });
        }
    }

    /// The diagnostics in source order. Warnings are dropped if there is an error.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.errors.sort_by_key(|entry| (entry.start, Reverse(entry.explains_until)));
        let mut explained_until = None;
        let mut shown = vec![];
        for entry in self.errors {
            let is_explained = explained_until.is_some_and(|until| entry.start <= until);
            if !is_explained || entry.diagnostic.is_none() {
                explained_until = explained_until.max(Some(entry.explains_until));
                shown.extend(entry.diagnostic);
            }
        }
        if let Some(first_hidden) = shown.get(MAX_SHOWN).map(start_of) {
            let place = Span { file: self.file, start: first_hidden, end: first_hidden };
            shown.truncate(MAX_SHOWN);
            shown.push(Diagnostic::error(
                Code::LIMIT,
                place,
                "too many syntax errors: the rest are not shown",
            ));
        }
        self.warnings.sort_by_key(start_of);
        if shown.is_empty() { self.warnings } else { shown }
    }
}

fn start_of(diagnostic: &Diagnostic) -> u32 {
    diagnostic.primary.as_ref().map_or(0, |label| label.place.start)
}
