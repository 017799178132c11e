//! `rok new`, `init`, `add` and `remove`.

use super::{listed, with_libraries};
use crate::sandbox::Sandbox;

#[test]
fn new_and_init_make_packages_and_replace_nothing() {
    let sandbox = Sandbox::with(&[("My Notes/.gitignore", "*.log")]);
    sandbox.run("rok new --lib --bin two-parts").exits(0);
    sandbox.run("rok run two-parts").prints("2 + 2 = 4\n");
    assert!(sandbox.path("two-parts/.git").is_dir());
    sandbox.run("rok new two-parts").exits(1);
    sandbox.run("rok init two-parts").exits(1);
    for name in ["Upper", "rok", "match"] {
        sandbox.run(&format!("rok new {name}")).exits(2);
        assert!(!sandbox.path(name).exists());
    }
    sandbox.finish(sandbox.command("rok").args(["init", "My Notes"]), "").exits(0);
    assert_eq!(sandbox.read("My Notes/.gitignore"), "*.log\ntarget/\n");
    assert!(sandbox.read("My Notes/rok.rokon").starts_with("Package { name: \"my_notes\", "));
}

#[test]
fn add_and_remove_change_one_line_or_nothing() {
    let sandbox = with_libraries(&[("app", "", ""), ("util", r#"features: { "fast": [] }"#, "")]);
    let original = "// Mine.\nPackage {\n    deps: {\n        // None yet.\n    },\n}\n";
    sandbox.write("app/rok.rokon", original);
    sandbox.run("rok --cwd app/src add util --path ../../util --features fast").exits(0);
    let line = "        \"util\": Dep::path(\"../util\", features: [\"fast\"]),\n";
    assert_eq!(sandbox.read("app/rok.rokon"), original.replace("    },", &format!("{line}    }},")));
    sandbox.run("rok --cwd app remove util").exits(0);
    for arguments in ["util --path ../nowhere", "util --path ../util --features slow", "again --path ."] {
        sandbox.run(&format!("rok --cwd app add {arguments}")).exits(1);
    }
    assert_eq!(sandbox.read("app/rok.rokon"), original);
    sandbox.run("rok add util --path util").exits(1).says("rok init");
}

#[test]
fn a_broken_dependency_can_be_removed_beside_another() {
    let sandbox = with_libraries(&[("app", r#"deps: { "a": "1", "b": Dep::path("gone") }"#, "")]);
    sandbox.run("rok --cwd app remove a").exits(0).says("warning");
    sandbox.run("rok --cwd app remove b").exits(0);
    assert_eq!(sandbox.read("app/rok.rokon"), "Package { deps: {} }\n");
}

#[test]
fn simultaneous_adds_all_arrive_in_a_package_that_had_no_manifest() {
    let sandbox = Sandbox::with(&[("src/main.rok", ""), ("util/src/lib.rok", "")]);
    let start = |name| sandbox.command("rok").args(["add", name, "--path", "util"]).spawn().unwrap();
    for add in ["a", "b", "c", "d"].map(start) {
        assert!(add.wait_with_output().unwrap().status.success());
    }
    assert_eq!(listed(&sandbox, ".").split(' ').count(), 4);
}
