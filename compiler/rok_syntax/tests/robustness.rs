//! Input up to the limits parses without overflowing the stack, and input past them gets one error.

use rok_diagnostics::{Code, Diagnostic, FileId};
use rok_syntax::{MAX_CHAIN, MAX_NESTING};

/// Dropping a tree recurses, and unoptimized frames are large.
const STACK_BYTES: usize = 16 << 20;

fn diagnostics(source: String) -> Vec<Diagnostic> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || rok_syntax::parse(FileId(0), &source).diagnostics).unwrap().join().unwrap()
}

#[track_caller]
fn check_limit(limit: usize, [start, opening, middle, closing, end]: [&str; 5]) {
    let codes = |count: usize| -> Vec<Code> {
        let source = format!("{start}{}{middle}{}{end}", opening.repeat(count), closing.repeat(count));
        diagnostics(source).iter().map(|error| error.code).collect()
    };
    assert_eq!(codes(limit), [], "{opening}{middle}{closing} at the limit");
    assert_eq!(codes(limit + 1), [Code::LIMIT], "{opening}{middle}{closing} past the limit");
    assert_eq!(codes(20_000), [Code::LIMIT], "{opening}{middle}{closing} far past the limit");
}

#[test]
fn nesting_is_limited() {
    for shape in [
        ["", "(", "1", ")", ""],
        ["", "{", "1", "}", ""],
        ["", "f(|| ", "1", ")", ""],
        ["", "f\"{", "1", "}\"", ""],
        ["", "-", "1", "", ""],
        ["", "return ", "1", "", ""],
        ["", "if ", "a", " {}", ""],
        ["", "mod m {", "", "}", ""],
        ["type T = ", "A<", "B", ">", ";"],
        ["type T = ", "fn() -> ", "B", "", ";"],
        ["let ", "a @ ", "b", "", " = c;"],
        ["use a::", "{", "b", "}", ";"],
    ] {
        check_limit(MAX_NESTING, shape);
    }
}

#[test]
fn chains_are_limited() {
    for shape in [
        ["", "", "a", " + b", ""],
        ["", "", "a", " ?? b", ""],
        ["", "", "a", ".b()", ""],
        ["", "", "a", "[0]", ""],
        ["", "", "a", " as T", ""],
        ["", "if a {} else ", "{}", "", ""],
        ["type T = ", "", "A", "?", ";"],
    ] {
        check_limit(MAX_CHAIN, shape);
    }
}

#[test]
fn the_number_of_errors_is_limited() {
    assert_eq!(diagnostics("let = 1;".repeat(500)).len(), 101);
}
