//! rokc replaces or removes only what it made, or the file that `-o` names, and never a source.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{HELLO, Sandbox};

const EXPORT: &str = "#[export_name(\"f\")]\npub extern \"C\" fn f() {}\n";

#[test]
fn clean_removes_every_kind_of_result_and_the_folders_that_builds_made() {
    let sandbox = Sandbox::with(&[("a.rok", HELLO), ("b.rok", EXPORT)]);
    fs::create_dir(sandbox.path("empty")).unwrap();
    for line in ["build a.rok", "build b.rok --shared", "emit a.rok -O2 --emit=ast,hir", "clean a.rok"] {
        sandbox.run(&format!("rokc {line}")).exits(0);
    }
    sandbox.run("rokc emit a.rok --emit=ast --target-dir empty").exits(0);
    sandbox.run("rokc clean a.rok --target-dir empty").exits(0);
    assert_eq!(sandbox.files(), ["a.rok", "b.rok"]);
    assert!(!sandbox.path("target").exists() && sandbox.path("empty").exists());
}

#[test]
fn clean_keeps_the_files_that_no_build_made() {
    let own = ["target/debug/build/a.hir", "target/debug/notes", "target/labels.csv"];
    let sandbox = Sandbox::with(&[("a.rok", HELLO), (own[2], "mine")]);
    sandbox.run("rokc clean a.rok").exits(0).says("Kept");
    sandbox.run("rokc emit a.rok --emit=ast,hir").exits(0);
    own.iter().for_each(|name| sandbox.write(name, "mine"));
    sandbox.run("rokc clean a.rok").exits(0).says("Kept");
    assert_eq!(sandbox.files()[1..], own);
}

#[test]
fn a_build_stops_at_a_file_or_a_link_that_is_in_its_way() {
    let own = ["a.h", "notes", "target/debug/a", "target/debug/build/a.ast"];
    let sandbox = Sandbox::with(&own.map(|name| (name, "mine")));
    sandbox.write("a.rok", &format!("{HELLO}{EXPORT}"));
    symlink("../../notes", sandbox.path("target/debug/liba.so")).unwrap();
    for line in ["build", "emit --emit=ast", "build --shared", "build --shared -o liba.so"] {
        sandbox.run(&format!("rokc {line} a.rok")).exits(1).says("no record of making");
    }
    assert_eq!(own.map(|name| sandbox.read(name)), ["mine"; 4]);
    assert!(!sandbox.path("liba.so").exists());
}

#[test]
fn a_build_replaces_what_an_earlier_one_put_there() {
    let sandbox = Sandbox::with(&[("a.rok", &format!("{HELLO}{EXPORT}")), ("liba.so", "named by -o")]);
    for line in ["--shared -o liba.so", "--shared -o liba.so", "-o target/debug/a", "-O0"] {
        sandbox.run(&format!("rokc build a.rok {line}")).exits(0);
    }
    sandbox.run("rokc build a.rok --shared -o a.h").exits(2).says("header");
}

#[test]
fn no_output_replaces_an_input() {
    let sandbox = Sandbox::with(&[
        ("main.txt", "mod util;\nprintln(util::f() + dep::g());\n"),
        ("util.rok", "pub fn f() -> i32 { 1 }\n"),
        ("dep.txt", "pub fn g() -> i32 { 1 }\n"),
        ("unused.rok", "// mine\n"),
        ("libnative.a", "!<arch>\n"),
    ]);
    symlink("util.rok", sandbox.path("alias")).unwrap();
    for input in ["main.txt", "util.rok", "alias", "dep.txt", "unused.rok", "libnative.a"] {
        let before = sandbox.read(input);
        let line = format!("rokc build main.txt --extern dep=dep.txt -L. -lstatic=native -o {input}");
        sandbox.run(&line).exits(2).says("would replace");
        assert_eq!(sandbox.read(input), before);
    }
    sandbox.run("rokc emit main.txt --extern dep=dep.txt --emit=mir -o dep.txt").exits(2);
}

#[test]
fn a_plugin_does_not_replace_a_library_from_another_build_system() {
    let sandbox = Sandbox::with(&[("p/P.cpp", ""), ("p/target/libp.so", "mine")]);
    sandbox.run("rokc plugin build p").exits(1).says("did not make");
    assert_eq!(sandbox.read("p/target/libp.so"), "mine");
}

#[test]
fn formatting_keeps_the_permissions_and_the_other_names_of_a_file() {
    let crooked = HELLO.replace("    ", "        ");
    let sandbox = Sandbox::with(&[("a.rok", &crooked), ("b.rok", &crooked)]);
    fs::set_permissions(sandbox.path("a.rok"), Permissions::from_mode(0o666)).unwrap();
    fs::hard_link(sandbox.path("b.rok"), sandbox.path("twin")).unwrap();
    sandbox.run("rokc fmt a.rok b.rok").exits(0);
    assert_eq!(fs::metadata(sandbox.path("a.rok")).unwrap().permissions().mode() & 0o777, 0o666);
    assert_eq!(["a.rok", "twin"].map(|name| sandbox.read(name)), [HELLO; 2]);
}
