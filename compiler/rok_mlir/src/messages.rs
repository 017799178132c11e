//! Catches what MLIR would print to standard error.

use std::cell::RefCell;

use melior::Context;
use melior::diagnostic::DiagnosticSeverity;
use melior::ir::Location;

/// An error or a warning in MLIR's own words.
#[derive(Clone, Debug)]
pub struct Message<'c> {
    pub location: Location<'c>,
    pub text: String,
}

/// Runs `work`, and gives the errors that MLIR raised meanwhile.
pub fn collect_errors<'c, T>(context: &'c Context, work: impl FnOnce() -> T) -> (T, Vec<Message<'c>>) {
    collect(context, |severity| matches!(severity, DiagnosticSeverity::Error), work)
}

/// The same for warnings and remarks, which MLIR drops when nothing collects them.
pub fn collect_warnings<'c, T>(context: &'c Context, work: impl FnOnce() -> T) -> (T, Vec<Message<'c>>) {
    collect(context, |severity| !matches!(severity, DiagnosticSeverity::Error), work)
}

fn collect<'c, T>(
    context: &'c Context,
    is_wanted: fn(DiagnosticSeverity) -> bool,
    work: impl FnOnce() -> T,
) -> (T, Vec<Message<'c>>) {
    let messages = RefCell::new(Vec::new());
    let handler = context.attach_diagnostic_handler(|diagnostic| {
        let is_taken = is_wanted(diagnostic.severity());
        if is_taken {
            // SAFETY: the context owns its locations, so this one outlives the diagnostic.
            let location = unsafe { Location::from_raw(diagnostic.location().to_raw()) };
            messages.borrow_mut().push(Message { location, text: diagnostic.to_string() });
        }
        is_taken
    });
    let result = work();
    context.detach_diagnostic_handler(handler);
    (result, messages.into_inner())
}

#[cfg(test)]
mod tests {
    use melior::ir::Type;

    #[test]
    fn a_parse_error_is_collected() {
        let context = crate::create_context();
        let (parsed, messages) = super::collect_errors(&context, || Type::parse(&context, "vector<4x"));
        assert!(parsed.is_none());
        assert_eq!(messages.len(), 1);
    }
}
