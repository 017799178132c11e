//! Errors of one instance, reported with the calls that made it.

use rok_diagnostics::{Code, Diagnostic, Label, Span};
use rok_ir::FunctionId;
use rok_types::Ty;

use super::functions::{Job, shortened};
use super::{Request, Session};
use crate::codes;
use crate::layout::Problem;
use crate::limits::{MAX_TYPE_DEPTH, MAX_VALUE_SIZE};

/// The innermost calls say what the instance is, and the outermost where the user asked for it.
const INNER_CALLS_SHOWN: usize = 2;
const OUTER_CALLS_SHOWN: usize = 2;

const STORABLE_TYPES: &str = "the MLIR types that can be stored are integers, `index`, floats, fixed vectors, \
    pointers, ranked memrefs and ranked tensors";

/// An error that has yet to be reported.
pub enum Failure {
    Layout(Problem),
    Other(Box<Diagnostic>),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        Failure::Layout(problem)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure::Other(Box::new(diagnostic))
    }
}

impl Session<'_> {
    /// Adds the calls that led to the error. One in a library's code is later moved to the user's own call.
    pub fn report(&mut self, mut diagnostic: Diagnostic, request: Request) {
        if self.is_local(request.span)
            && diagnostic.primary.as_ref().is_some_and(|inner| !self.is_local(inner.place))
        {
            diagnostic = diagnostic.also(request.span, "");
        }
        diagnostic.secondary.extend(self.instantiating_calls(request.by));
        self.diagnostics.insert(diagnostic);
    }

    fn is_local(&self, span: Span) -> bool {
        self.local_files.contains(&span.file)
    }

    pub fn report_as_is(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.insert(diagnostic);
    }

    pub fn report_failure(&mut self, failure: Failure, request: Request) {
        match failure {
            Failure::Other(diagnostic) => self.report(*diagnostic, request),
            Failure::Layout(problem) => {
                let error = self.explain(problem, request.span);
                // Every use of the type meets the same problem, and one report of it is enough.
                if !self.diagnostics.iter().any(|earlier| earlier.message == error.message) {
                    self.report(error, request);
                }
            }
        }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// For code that cannot be lowered because of an error that should have stopped the build.
    pub fn require_earlier_error(&mut self, span: Span) {
        if !self.has_errors() {
            self.report_as_is(Diagnostic::bug("this code has an error that was never reported").at(span));
        }
    }

    pub fn instantiating_calls(&self, function: Option<FunctionId>) -> Vec<Label> {
        let mut origins: Vec<_> = self.origins_of(function).collect();
        origins.retain(|origin| !matches!(origin.request.by, Some(by) if self.is_adapter(by)));
        let own_call = origins.iter().position(|origin| self.is_local(origin.request.span));
        let middle = INNER_CALLS_SHOWN..origins.len().saturating_sub(OUTER_CALLS_SHOWN);
        let mut positions = 0..;
        origins.retain(|_| positions.next().is_some_and(|at| !middle.contains(&at) || Some(at) == own_call));
        origins.dedup_by_key(|origin| origin.request.span);
        let label = |job: Job, place| {
            let name = shortened(rok_types::instance_name(self.db, job.instance()));
            Label { place, message: format!("`{name}` is instantiated here") }
        };
        origins.into_iter().map(|origin| label(origin.job, origin.request.span)).collect()
    }

    /// An adapter has no source, so its call of the instance cannot be shown.
    fn is_adapter(&self, function: FunctionId) -> bool {
        self.origins.get(&function).is_some_and(|origin| !matches!(origin.job, Job::Instance(_)))
    }

    fn explain(&self, problem: Problem, span: Span) -> Diagnostic {
        let show = |ty: Ty| shortened(ty.display(self.db));
        let error = |code, message: String| Diagnostic::error(code, span, message);
        match problem {
            Problem::TooLarge(ty) => {
                let (ty, most) = (show(ty), MAX_VALUE_SIZE >> 20);
                error(Code::LIMIT, format!("a value of type `{ty}` would take more than {most} MiB"))
                    .help("keep large data in a `List`")
            }
            Problem::TooDeep => {
                let message = format!(
                    "this value holds types that grow without end, or are nested more than {MAX_TYPE_DEPTH} deep"
                );
                error(Code::LIMIT, message).help("put a `List` somewhere between them")
            }
            Problem::ContainsItself(ty) => {
                let message = format!("`{}` contains itself, so its size is infinite", show(ty));
                error(codes::INFINITE_TYPE, message).help("put a `List` somewhere on the way")
            }
            Problem::Unstorable { container, part } => {
                let place =
                    container.map_or("memory".to_owned(), |container| format!("`{}`", show(container)));
                error(codes::UNSTORABLE, format!("`{}` cannot be stored in {place}", show(part)))
                    .note(STORABLE_TYPES)
                    .help("keep the value in a variable, a parameter or a small tuple")
            }
            Problem::Unpackable { ty, field } => {
                let (message, help) = rok_types::unpackable_message(self.db, ty, field);
                error(rok_types::MALFORMED_TYPE, message).help(help)
            }
            Problem::BadMlirType { ty, reason } => {
                let help =
                    reason.contains("has no MLIR type").then(|| super::blame::ELEMENT_TYPES.to_owned());
                error(codes::BAD_MLIR_TYPE, format!("`{}` is not a valid type", show(ty)))
                    .note(format!("it is not a valid MLIR type: {reason}"))
                    .maybe_help(help)
            }
            Problem::NotConcrete(ty) => {
                Diagnostic::bug(format!("the type `{}` has no layout", show(ty))).at(span)
            }
        }
    }
}
