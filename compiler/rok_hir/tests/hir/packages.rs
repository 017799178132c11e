//! Files, dependencies and configuration.

use rok_hir::Config;

use crate::{Database, errors, lowers};

#[test]
fn modules_lie_in_their_parents_folder() {
    let files = [
        ("src/main.rok", "mod a; a::b::c::f();"),
        ("src/a.rok", "pub mod b { pub mod c; }"),
        ("src/a/b/c.rok", "pub fn f() {}"),
    ];
    assert_eq!(errors(&Database::with(Config::default(), &files)), [""; 0]);
}

#[test]
fn a_module_cannot_include_itself() {
    let db = Database::of("#[path(\"main.rok\")] mod again;");
    assert_eq!(errors(&db), ["the module `again` includes itself"]);
}

#[test]
fn a_dependency_shows_only_what_is_pub() {
    let config = Config { externs: vec![("geo".into(), "geo/lib.rok".into())], ..Config::default() };
    let files = [
        ("main.rok", "geo::area(); geo::inner();"),
        ("geo/lib.rok", "pub fn area() { pkg::inner() } pub(pkg) fn inner() {}"),
    ];
    assert_eq!(errors(&Database::with(config, &files)), ["`inner` is private; declare it `pub`"]);
}

#[test]
fn a_module_of_the_package_hides_a_bundled_one() {
    lowers("mod tensor { pub fn zeros() {} } tensor::zeros();", "pkg::tensor::zeros()");
}

#[test]
fn a_file_that_appears_later_is_picked_up() {
    let mut db = Database::of("mod late; late::f();");
    assert_eq!(errors(&db).len(), 1);
    db.write("late.rok", "pub fn f() {}");
    assert_eq!(errors(&db), [""; 0]);
}
