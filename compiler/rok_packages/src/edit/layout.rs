//! Where an entry goes among its neighbours, and what goes with it when it is removed.

use std::ops::Range;

use crate::rokon::{Entry, Group, Value};

/// A range of the text, and what replaces it.
pub type Edit = (Range<usize>, String);

pub struct View {
    pub text: String,
    /// The text, with spaces for the `//!` of a script.
    pub code: String,
    pub root: Value,
}

impl View {
    fn line_start(&self, offset: usize) -> usize {
        self.code[..offset].rfind('\n').map_or(0, |line_break| line_break + 1)
    }

    /// What stands before the offset, if it is the first thing on its line.
    fn indentation(&self, offset: usize) -> Option<&str> {
        let before = self.line_start(offset)..offset;
        self.code[before.clone()].trim().is_empty().then(|| &self.text[before])
    }

    /// The edit to the canonical form, unless the value has that already.
    pub fn canonical(&self) -> Option<Edit> {
        let range = self.root.span.range();
        let margin = self.indentation(range.start).unwrap_or_default();
        let canonical = self.root.canonical().replace('\n', &format!("\n{margin}"));
        (self.text[range.clone()] != canonical).then_some((range, canonical))
    }

    /// Puts it last: on a line of its own if the closing bracket has one.
    pub fn insert(&self, group: &Group, entry: &Entry) -> Vec<Edit> {
        let (inside, close) = (group.brackets.start as usize + 1, group.brackets.end as usize - 1);
        let (new, last) = (entry.on_one_line(), group.entries.last());
        let at = |offset: usize, text: String| (offset..offset, text);
        let Some(margin) = self.indentation(close) else {
            return vec![match last {
                Some(last) => at(last.value.span.end as usize, format!(", {new}")),
                None => at(inside, format!(" {new}{}", if inside == close { " " } else { "" })),
            }];
        };
        let of_last = last.and_then(|last| self.indentation(last.key_span.start as usize));
        let indentation = of_last.map_or_else(|| format!("{margin}    "), String::from);
        let comma =
            last.filter(|last| last.comma.is_none()).map(|last| at(last.value.span.end as usize, ",".into()));
        comma.into_iter().chain([at(self.line_start(close), format!("{indentation}{new},\n"))]).collect()
    }

    /// An entry with its comma, and with its lines if it is alone on them. A comment beside it stays.
    pub fn extent_to_remove(&self, group: &Group, index: usize) -> Range<usize> {
        let entry = &group.entries[index];
        let (start, end) =
            (entry.key_span.start as usize, entry.comma.unwrap_or(entry.value.span).end as usize);
        let before = self.code[..start].trim_end_matches([' ', '\t']).len();
        let after = self.code.len() - self.code[end..].trim_start_matches([' ', '\t']).len();
        let is_last_in_line = self.code[after..].starts_with('\n');
        let is_at_close = after + 1 == group.brackets.end as usize;
        match self.indentation(start) {
            Some(_) if is_last_in_line => self.line_start(start)..after + 1,
            None if is_at_close && before == group.brackets.start as usize + 1 => before..after,
            None if is_at_close && entry.comma.is_none() && self.code[..before].ends_with(',') => {
                before - 1..end
            }
            None if is_at_close || is_last_in_line => before..end,
            _ => start..after,
        }
    }
}
