//! Packages, dependencies, freshness and formatting.

use crate::sandbox::{HELLO, Sandbox};

fn with_dependency() -> Sandbox {
    Sandbox::with(&[
        ("app/src/main.rok", "mod words;\nfn main() { println(f\"{words::GREETING} {app::answer()}\"); }\n"),
        ("app/src/words.rok", "pub const GREETING: str = \"hi\";\n"),
        ("app/src/lib.rok", "pub fn answer() -> i32 { let spare = 1; my_math::twice(21) }\n"),
        ("my-math/src/lib.rok", "pub fn twice(n: i32) -> i32 { n * 2 }\n"),
    ])
}

#[test]
fn a_new_package_runs_from_anywhere_within_it_and_cleans_up() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("rokc new greet").exits(0).says("Created");
    for arguments in ["greet", "greet/src/main.rok", "--cwd=greet/src"] {
        sandbox.run(&format!("rokc run {arguments}")).prints("Hello, world!\n");
    }
    sandbox.run("greet/target/debug/greet").prints("Hello, world!\n");
    sandbox.run("rokc new greet").exits(1);
    sandbox.run("rokc clean greet --target-dir=.").exits(1);
    sandbox.run("rokc clean greet").exits(0).says("Removed");
    assert_eq!(sandbox.files(), ["greet/.gitignore", "greet/src/main.rok"]);
}

#[test]
fn a_new_library_passes_its_test_and_cannot_run() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("rokc new --lib sums").exits(0);
    sandbox.run("rokc build sums").exits(0);
    sandbox.run("rokc test sums").exits(0).shows("1 passed");
    sandbox.run("rokc run sums").exits(1).says("library");
}

#[test]
fn a_program_sees_its_library_and_its_dependencies() {
    let sandbox = with_dependency();
    let run = sandbox.run("rokc run app --extern my-math=my-math").prints("hi 42\n");
    assert_eq!(run.stderr.matches("warning").count(), 1, "{}", run.stderr);
    sandbox.run("rokc check app").exits(1).says("my_math");
    sandbox.run("rokc check app --extern my_math=nowhere").exits(1).says("`nowhere`");
}

#[test]
fn a_build_is_fresh_until_anything_changes() {
    let sandbox = with_dependency();
    let is_fresh = |options: &str| {
        let run = sandbox.run(&format!("rokc build app --extern my_math=my-math{options}"));
        run.exits(0).says("spare").stderr.contains("Fresh")
    };
    assert_eq!([is_fresh(""), is_fresh("")], [false, true]);
    for (file, text) in [
        ("app/src/words.rok", "pub const GREETING: str = \"yo\";\n"),
        ("my-math/src/lib.rok", "pub fn twice(n: i32) -> i32 { n + 2 }\n"),
        ("app/target/debug/app", "damaged"),
    ] {
        sandbox.write(file, text);
        assert_eq!([is_fresh(""), is_fresh("")], [false, true], "{file}");
    }
    sandbox.run("app/target/debug/app").prints("yo 23\n");
    assert!(!is_fresh(" --cfg=other") && !is_fresh(" --cfg=other -C target-cpu=x86-64-v2"));
}

#[test]
fn simultaneous_builds_leave_a_whole_program() {
    let sandbox = Sandbox::with(&[("src/main.rok", HELLO)]);
    let start = |level| sandbox.command("rokc").args(["build", "--name=app", level]).spawn().unwrap();
    for build in ["-O0", "-O1", "-O0", "-O1"].map(start) {
        assert!(build.wait_with_output().unwrap().status.success());
    }
    sandbox.run("target/debug/app").prints("hello\n");
    assert_eq!(
        sandbox.files(),
        [
            "src/main.rok",
            "target/.rokc-outputs",
            "target/debug/.fingerprints/app.executable",
            "target/debug/app"
        ]
    );
}

#[test]
fn fmt_checks_and_rewrites_all_but_broken_and_built_files() {
    let untidy = "\n\nfn main() {\nprintln(\"hello\");   \n  }";
    let sandbox = Sandbox::with(&[("src/main.rok", untidy), ("target/a.rok", untidy)]);
    sandbox.run("rokc fmt --check").exits(1).shows("+    println(\"hello\");");
    sandbox.run_with_input("rokc fmt -", untidy).prints(HELLO);
    sandbox.write("src/broken.rok", "  \"never closed");
    sandbox.run("rokc fmt").exits(1).says("broken.rok:1:");
    let texts = ["src/main.rok", "target/a.rok", "src/broken.rok"].map(|name| sandbox.read(name));
    assert_eq!(texts, [HELLO, untidy, "  \"never closed"]);
    sandbox.run("rokc fmt --check src/main.rok").prints("");
}

#[test]
fn simultaneous_runs_each_start_their_own_build() {
    let sandbox = Sandbox::with(&[("build/src/main.rok", "println(cfg!(loud));")]);
    for _ in 0..4 {
        let start = |flag| sandbox.command("rokc").args(["run", "build", "--cfg", flag]).spawn().unwrap();
        let printed = ["loud", "quiet"].map(start).map(|run| run.wait_with_output().unwrap().stdout);
        assert_eq!(printed, [&b"true\n"[..], b"false\n"]);
    }
}

#[test]
fn formatting_a_package_leaves_its_other_files_alone() {
    let untidy = "fn f() {\nf();\n}\n";
    let sandbox =
        Sandbox::with(&["src/lib.rok", "tests/a.rok", "data/a.rok", "a.rok"].map(|name| (name, untidy)));
    sandbox.run("rokc fmt").exits(0);
    let changed: Vec<_> = sandbox.files().into_iter().filter(|name| sandbox.read(name) != untidy).collect();
    assert_eq!(changed, ["src/lib.rok", "tests/a.rok"]);
}

#[test]
fn clean_spares_a_folder_that_no_build_made() {
    let sandbox = Sandbox::with(&[("src/main.rok", HELLO), ("notes/today", "")]);
    sandbox.run("rokc clean --target-dir notes").exits(1).says("nothing that was built");
    assert_eq!(sandbox.files(), ["notes/today", "src/main.rok"]);
}
