//! Turns a failure in MLIR into diagnostics about the rok program.

use rok_diagnostics::{Code, Diagnostic};
use rok_ir::Program;

use crate::ir::{Failure, Location, Message, Refusal, Rejection};
use crate::locations::Locations;
use crate::{codes, hatch_ops};

#[derive(Clone)]
pub struct Blame<'p> {
    pub program: &'p Program,
    pub locations: Locations<'p>,
}

impl Blame<'_> {
    pub fn diagnose(&self, failure: Failure) -> Vec<Diagnostic> {
        let refuse = |code, Refusal { op, location, reason }| {
            self.cannot_compile(code, location, Some(op.as_str()), &reason)
        };
        match failure {
            Failure::Invalid(refusal) => vec![refuse(codes::CANNOT_LOWER, refusal)],
            Failure::Limit(refusal) => vec![refuse(Code::LIMIT, refusal)],
            Failure::Unsupported(refusal) => vec![refuse(Code::UNSUPPORTED, refusal)],
            Failure::Rejected(Rejection(messages)) if messages.is_empty() => {
                vec![Diagnostic::bug("lowering stopped without giving a reason")]
            }
            Failure::Rejected(Rejection(messages)) => {
                messages.iter().map(|message| self.quote(message)).collect()
            }
            Failure::Bug(reason, location) => vec![self.locations.place(Diagnostic::bug(reason), location)],
        }
    }

    /// MLIR words an error about an op as `'name' op reason`.
    fn quote(&self, Message { location, text }: &Message) -> Diagnostic {
        let named = text.strip_prefix('\'').and_then(|rest| rest.split_once("' op "));
        let (name, reason) = named.map_or((None, &text[..]), |(name, reason)| (Some(name), reason));
        self.cannot_compile(codes::CANNOT_LOWER, *location, name, reason.trim())
    }

    /// A bug, if the op is not from the program. By now the op may have become others, whose names would mean nothing
    /// to whoever wrote it, so the name in the source is preferred.
    pub fn cannot_compile(
        &self,
        code: Code,
        location: Location,
        op: Option<&str>,
        reason: &str,
    ) -> Diagnostic {
        let span = self.locations.span(location);
        let written = self.program.functions.iter().flat_map(hatch_ops).find(|(_, call)| Some(*call) == span);
        let subject =
            written.map(|(op, _)| &op.name[..]).or(op).map_or("this op".into(), |name| format!("`{name}`"));
        let message = format!("{subject} cannot be compiled: {reason}");
        match span {
            Some(span) => Diagnostic::error(code, span, message),
            None => Diagnostic::bug(message),
        }
    }
}
