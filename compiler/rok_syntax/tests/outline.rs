//! An outline and its bodies together are the whole tree.

use rok_diagnostics::FileId;
use rok_syntax::ast::{Block, ItemKind, SourceFile};
use rok_syntax::{parse, parse_body, parse_outline};

const LIBRARY: &str = r#"
    /// Has a brace in a string, and a first expression that a `Set` could start with.
    fn pair<T>(f: fn(T) -> [u8; 2] = { g }) -> fn(i32, i32) -> str { |a, b| f"{a:>{b}} }}" }
    fn helped() -> i32 { const ONE: i32 = 1; ONE }
"#;

fn body(file: &SourceFile, index: usize) -> &Block {
    let ItemKind::Function(function) = &file.items[index].kind else { panic!("not a function") };
    function.body.as_ref().unwrap()
}

#[test]
fn a_skipped_body_parses_later_to_the_same_tree() {
    let (whole, outline) = (parse(FileId(0), LIBRARY), parse_outline(FileId(0), LIBRARY));
    assert_eq!((whole.diagnostics, outline.diagnostics), (vec![], vec![]));
    let skipped = body(&outline.file, 0);
    assert_eq!((skipped.statements.len(), &skipped.tail), (0, &None));
    assert_eq!(parse_body(skipped.span, LIBRARY), (Some(body(&whole.file, 0).clone()), vec![]));
}

#[test]
fn a_body_with_an_item_is_not_skipped() {
    assert_eq!(body(&parse_outline(FileId(0), LIBRARY).file, 1), body(&parse(FileId(0), LIBRARY).file, 1));
}
