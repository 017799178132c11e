//! Catches what MLIR would print to standard error.

use std::cell::RefCell;

use melior::Context;
use melior::diagnostic::DiagnosticSeverity;
use melior::ir::Location;

/// An error in MLIR's own words.
#[derive(Clone, Debug)]
pub struct Message<'c> {
    pub location: Location<'c>,
    pub text: String,
}

/// Runs `work`, and gives the errors that MLIR raised meanwhile. Warnings and remarks are dropped.
pub fn collect_errors<'c, T>(context: &'c Context, work: impl FnOnce() -> T) -> (T, Vec<Message<'c>>) {
    let messages = RefCell::new(Vec::new());
    let handler = context.attach_diagnostic_handler(|diagnostic| {
        if matches!(diagnostic.severity(), DiagnosticSeverity::Error) {
            // SAFETY: the context owns its locations, so this one outlives the diagnostic.
            let location = unsafe { Location::from_raw(diagnostic.location().to_raw()) };
            messages.borrow_mut().push(Message { location, text: diagnostic.to_string() });
        }
        true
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
