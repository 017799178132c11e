//! Scripts with a manifest of their own.

use crate::sandbox::Sandbox;

const SCRIPT: &str = "#!/usr/bin/env rok
mod part;
println(f\"{part::answer()} {rok::std::env::args()[1:]:?}\");
";

fn with_script() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("tools/ask.rok", SCRIPT),
        ("tools/part.rok", "pub fn answer() -> i32 { util::ANSWER }\n"),
        ("util/src/lib.rok", "pub const ANSWER: i32 = 42;"),
        ("other/src/lib.rok", ""),
    ]);
    sandbox.run("rok add util --path util tools/part.rok").exits(0);
    sandbox
}

#[test]
fn a_script_runs_with_its_arguments_and_is_built_once() {
    let sandbox = with_script();
    let run =
        sandbox.run("rok --offline tools/ask.rok --help -- x").prints("42 [\"--help\", \"--\", \"x\"]\n");
    assert_eq!(run.stderr, "");
    sandbox.run("rok run tools/ask.rok").prints("42 []\n").says("Fresh");
    assert!(!sandbox.path("tools/target").exists());
    sandbox.run("rok add util --path other tools/ask.rok").exits(1).says("ask.rok:3:").says("part.rok:2:");
    assert_eq!(sandbox.read("tools/ask.rok"), SCRIPT);
}

#[test]
fn a_script_becomes_a_package() {
    let sandbox = with_script();
    sandbox.run("rok init --script tools/ask.rok").exits(0);
    assert!(sandbox.read("tools/rok.rokon").contains(r#"deps: { "util": Dep::path("../util") }"#));
    assert_eq!(sandbox.read("tools/src/main.rok"), SCRIPT);
    assert!(
        sandbox.read("tools/src/part.rok").starts_with("pub fn") && !sandbox.path("tools/part.rok").exists()
    );
    sandbox.run("rok check tools").exits(0);
}

#[test]
fn a_mistake_in_a_block_is_at_its_place_in_the_script() {
    let sandbox =
        Sandbox::with(&[("a.rok", "//! Über.\r\n//! ```rokon\r\n//! { features: {} }\r\n//! ```\r\n")]);
    sandbox.run("rok a.rok").exits(1).says("a.rok:3:7");
    sandbox.write("a.rok", "//! ```rokon\n//! {}\nprintln(1);");
    sandbox.run("rok a.rok").exits(1).says("never closed");
}
