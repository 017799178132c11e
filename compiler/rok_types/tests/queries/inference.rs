//! What the table of an inferred body says of each expression.

use rok_testing::Project;
use rok_types::inference::{CallKind, Callee, Resolution};

const PROGRAM: &str = "
    struct Tank { name: str; litres: u8; }

    impl Tank { fn fill(ref self, litres: u8) { self.litres += litres; } }

    fn main() {
        let tanks = [Tank { name: \"a\", litres: 7 }];
        let level: u8? = tanks[0].litres;
        tanks[1].fill(true, 2);
        let label = tanks[2].name + \"b\";
    }
";

/// The expression with this text in `main`, as `type -> coercion = resolution; calls`.
fn entry(text: &str) -> String {
    let db = &Project::of(PROGRAM).db;
    let main = rok_hir::entry_point(db).unwrap();
    let (body, inference) = (rok_hir::body(db, main), rok_types::infer_body(db, main));
    let (id, _) = body.exprs.iter().find(|(_, expr)| PROGRAM[expr.site.span(db).range()] == *text).unwrap();
    let mut entry = inference.types.get(id).map_or("?".to_owned(), |ty| ty.display(db));
    entry.extend(inference.coercions.get(&id).map(|ty| format!(" -> {}", ty.display(db))));
    match inference.resolution(id) {
        Some(Resolution::Function(function)) => entry += &format!(" = {}", function.def.name(db)),
        Some(Resolution::Field(index, _)) => entry += &format!(" = field {index}"),
        _ => {}
    }
    for kind in [CallKind::Direct, CallKind::Index, CallKind::IndexSet] {
        if let Some(Callee::Function(function)) = inference.calls.get(&(id, kind)).map(|call| call.callee) {
            entry += &format!("; {}", function.def.name(db));
        }
    }
    entry
}

#[test]
fn types_fields_and_coercions() {
    assert_eq!(entry("7"), "u8");
    assert_eq!(entry("tanks[0].litres"), "u8 -> u8 | none = field 1");
}

#[test]
fn operators_resolve_to_methods() {
    assert_eq!(entry("tanks[0]"), "Tank; index");
    assert_eq!(entry("tanks[2].name + \"b\""), "str; add");
}

#[test]
fn a_call_with_wrong_arguments_still_names_its_method() {
    assert_eq!(entry("tanks[1].fill(true, 2)"), "() = fill");
}
