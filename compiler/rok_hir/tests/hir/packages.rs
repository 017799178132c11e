//! Files, dependencies and optionsuration.

use rok_project::Options;

use crate::{Project, errors, lowers};

#[test]
fn modules_lie_in_their_parents_folder() {
    let files = [
        ("src/main.rok", "mod a; a::b::c::f();"),
        ("src/a.rok", "pub mod b { pub mod c; }"),
        ("src/a/b/c.rok", "pub fn f() {}"),
    ];
    assert_eq!(errors(&Project::with(&Options::default(), &files)), [""; 0]);
}

#[test]
fn a_module_cannot_include_itself() {
    let project = Project::of("#[path(\"main.rok\")] mod again;");
    assert_eq!(errors(&project), ["the module `again` includes itself"]);
}

#[test]
fn a_dependency_shows_only_what_is_pub() {
    let options = Options { externs: vec![("geo".into(), "geo/lib.rok".into())], ..Options::default() };
    let files = [
        ("main.rok", "geo::area(); geo::inner();"),
        ("geo/lib.rok", "pub fn area() { pkg::inner() } pub(pkg) fn inner() {}"),
    ];
    assert_eq!(errors(&Project::with(&options, &files)), ["`inner` is private; declare it `pub`"]);
}

#[test]
fn a_module_of_the_package_hides_a_bundled_one() {
    lowers("mod tensor { pub fn zeros() {} } tensor::zeros();", "pkg::tensor::zeros()");
}

#[test]
fn a_file_that_appears_later_is_picked_up() {
    let mut project = Project::of("mod late; late::f();");
    assert_eq!(errors(&project).len(), 1);
    project.write("late.rok", "pub fn f() {}");
    assert_eq!(errors(&project), [""; 0]);
}

#[test]
fn modules_with_files_nest_only_so_deep() {
    let chain = |count: usize| {
        let text = |at: usize| {
            if at < count { format!("#[path(\"/{}.rok\")] mod next;", at + 1) } else { String::new() }
        };
        let files: Vec<_> = (0..=count).map(|at| (format!("/{at}.rok"), text(at))).collect();
        let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        errors(&Project::with(&Options::default(), &files))
    };
    assert_eq!(chain(256), [""; 0]);
    assert_eq!(chain(257), ["modules with files cannot nest more than 256 deep"]);
}

#[test]
fn a_bundled_package_is_read_only_once_a_path_names_it() {
    let mut project = Project::of("// tensor::Tensor\nlet tensor = \"tensor::Tensor\";");
    let is_read =
        |project: &Project| rok_hir::source_paths(&project.db).any(|it| it.ends_with("tensor/lib.rok"));
    assert!(!is_read(&project));
    project.write("main.rok", "println(f\"{tensor::Tensor::<f32, (1,)>::ones()}\");");
    assert!(is_read(&project));
    assert_eq!(errors(&project), [""; 0]);
}
