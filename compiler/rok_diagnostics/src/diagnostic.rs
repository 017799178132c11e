//! What every phase reports.

use serde::{Deserialize, Serialize};

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Severity {
    Warning,
    /// A mistake in the program, or a feature that is not supported yet.
    Error,
    /// A fault of the compiler's own.
    Bug,
}

/// The stable number of a kind of diagnostic. Each crate lists its own in `codes.rs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Code(pub u16);

impl Code {
    pub const BUG: Code = Code(1);
    pub const UNSUPPORTED: Code = Code(2);
    pub const LIMIT: Code = Code(3);
    /// A source file is not UTF-8.
    pub const ENCODING: Code = Code(4);
    /// A source file has a character that reorders the text around it.
    pub const BIDIRECTIONAL_CONTROL: Code = Code(5);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Label<Place = Span> {
    pub place: Place,
    pub message: String,
}

/// `Place` is a parameter so that cached queries can report places relative to their own item.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic<Place = Span> {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// Absent only where no source is at fault, as for a missing file.
    pub primary: Option<Label<Place>>,
    pub secondary: Vec<Label<Place>>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
}

impl<Place> Diagnostic<Place> {
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity, code, message, primary: None, secondary: vec![], notes: vec![], help: vec![] }
    }

    pub fn error(code: Code, place: Place, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message).at(place)
    }

    pub fn warning(code: Code, place: Place, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message).at(place)
    }

    /// Valid rok that this compiler does not implement. `feature` is a noun phrase.
    pub fn unsupported(place: Place, feature: impl std::fmt::Display) -> Self {
        Self::error(Code::UNSUPPORTED, place, format!("not supported yet: {feature}"))
    }

    pub fn bug(message: impl Into<String>) -> Self {
        Self::new(Severity::Bug, Code::BUG, message)
    }

    pub fn at(mut self, place: Place) -> Self {
        self.primary = Some(Label { place, message: String::new() });
        self
    }

    /// Sets the text under the primary place.
    pub fn label(mut self, message: impl Into<String>) -> Self {
        if let Some(primary) = &mut self.primary {
            primary.message = message.into();
        }
        self
    }

    pub fn also(mut self, place: Place, message: impl Into<String>) -> Self {
        self.secondary.push(Label { place, message: message.into() });
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    pub fn maybe_help(mut self, help: Option<String>) -> Self {
        self.help.extend(help);
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity >= Severity::Error
    }

    pub fn map_places<Other>(self, mut convert: impl FnMut(Place) -> Other) -> Diagnostic<Other> {
        let mut label = |old: Label<Place>| Label { place: convert(old.place), message: old.message };
        Diagnostic {
            severity: self.severity,
            code: self.code,
            message: self.message,
            primary: self.primary.map(&mut label),
            secondary: self.secondary.into_iter().map(label).collect(),
            notes: self.notes,
            help: self.help,
        }
    }
}
