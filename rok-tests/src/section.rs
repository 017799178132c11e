//! Section numbers, such as `2.6.4` and `stdlib 2.9`.

use std::fmt;

#[derive(Clone, PartialEq, Eq)]
pub struct SectionId {
    /// The word before the number. The language's own chapters have none.
    book: Option<String>,
    parts: Vec<String>,
}

impl SectionId {
    pub fn parse(text: &str) -> Option<Self> {
        let (book, number) = match text.split_once(' ') {
            Some((book, number)) => (Some(book), number),
            None => (None, text),
        };
        // A part may end in a letter, as in `2.7.10a`.
        let is_part = |part: &str| part.trim_end_matches(char::is_lowercase).parse::<u32>().is_ok();
        let is_valid = number.split('.').all(is_part) && book.unwrap_or("").chars().all(char::is_lowercase);
        is_valid.then(|| Self {
            book: book.map(str::to_owned),
            parts: number.split('.').map(str::to_owned).collect(),
        })
    }

    /// Whether `other` is this section or lies inside it.
    pub fn contains(&self, other: &Self) -> bool {
        self.book == other.book && other.parts.starts_with(&self.parts)
    }

    /// The row of the report that it counts in.
    pub fn chapter(&self) -> &str {
        self.book.as_ref().unwrap_or(&self.parts[0])
    }

    /// A citation may be finer than the spec only where the spec does not subdivide.
    pub fn is_in(&self, sections: &[Self]) -> bool {
        let is_leaf =
            |section: &Self| sections.iter().all(|other| other == section || !section.contains(other));
        sections.contains(self) || sections.iter().any(|section| section.contains(self) && is_leaf(section))
    }
}

impl fmt::Display for SectionId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(book) = &self.book {
            write!(out, "{book} ")?;
        }
        out.write_str(&self.parts.join("."))
    }
}
