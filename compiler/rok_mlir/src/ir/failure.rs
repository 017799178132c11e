//! The ways in which building or lowering IR can fail.

use super::{Location, Op, OpName};

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The user's error: MLIR's verifier accepts the op, but it cannot be lowered as it is written.
    Invalid(Refusal),
    /// The op is valid, and the compiler does not handle it yet.
    Unsupported(Refusal),
    /// The op needs a type, a width or an address space that the target does not have.
    Limit(Refusal),
    /// The user's error where a message is located in the program, and otherwise a bug.
    Rejected(Rejection),
    /// A fault of the compiler's own.
    Bug(String, Option<Location>),
}

/// Why one op cannot be compiled.
#[derive(Debug)]
pub struct Refusal {
    pub op: OpName,
    pub location: Location,
    pub reason: String,
}

/// The errors that MLIR raised when it failed. There may be none.
#[derive(Debug)]
pub struct Rejection(pub Vec<Message>);

/// An error or a warning in MLIR's own words.
#[derive(Debug)]
pub struct Message {
    pub location: Location,
    pub text: String,
}

impl Failure {
    pub fn bug(reason: impl Into<String>) -> Failure {
        Failure::Bug(reason.into(), None)
    }
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Failure {
        Failure::Rejected(rejection)
    }
}

impl Rejection {
    /// The text of the first error.
    pub fn reason(&self) -> Option<&str> {
        self.0.first().map(|message| message.text.trim())
    }

    /// For input that the compiler made itself. `what` says what went wrong.
    pub fn into_bug(self, what: &str) -> Failure {
        let reason = self.reason().map_or(what.into(), |reason| format!("{what}: {reason}"));
        Failure::Bug(reason, self.0.first().map(|message| message.location))
    }
}

impl Op {
    pub fn invalid(self, reason: impl Into<String>) -> Failure {
        Failure::Invalid(self.refusal(reason.into()))
    }

    /// `what` is a noun phrase.
    pub fn unsupported(self, what: impl std::fmt::Display) -> Failure {
        Failure::Unsupported(self.refusal(format!("{what} is not supported yet")))
    }

    pub fn beyond_limit(self, reason: impl Into<String>) -> Failure {
        Failure::Limit(self.refusal(reason.into()))
    }

    fn refusal(self, reason: String) -> Refusal {
        Refusal { op: self.name(), location: self.location(), reason }
    }
}

pub trait OrBug<T> {
    /// For what verified IR always has. The bug names the line of the compiler that expected it.
    fn or_bug(self) -> Result<T>;
}

impl<T> OrBug<T> for Option<T> {
    #[track_caller]
    fn or_bug(self) -> Result<T> {
        let caller = std::panic::Location::caller();
        self.ok_or_else(|| Failure::bug(format!("the MLIR lacks what {caller} expects")))
    }
}
