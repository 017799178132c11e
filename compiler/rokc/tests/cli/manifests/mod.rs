//! The `rok` front end: manifests, dependencies by path, and features.

mod editing;
mod git;
mod scripts;

use crate::sandbox::{HELLO, Sandbox};

/// Each package is a name, the fields of its manifest, and its library.
fn with_libraries(packages: &[(&str, &str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for (name, fields, source) in packages {
        sandbox.write(&format!("{name}/rok.rokon"), &format!("Package {{ {fields} }}\n"));
        sandbox.write(&format!("{name}/src/lib.rok"), source);
    }
    sandbox
}

/// What `rok deps` prints, without the paths.
fn listed(sandbox: &Sandbox, arguments: &str) -> String {
    let printed = sandbox.run(&format!("rok deps {arguments}")).exits(0).stdout;
    let words =
        printed.lines().filter_map(|line| line.strip_prefix("--extern-feature=").or(line.split('=').next()));
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_package_sees_only_what_it_declares() {
    let sandbox = with_libraries(&[
        (
            "app",
            r#"name: "my-app", deps: { "mid-dle": Dep::path("../mid") }"#,
            "pub fn f() -> i32 { mid_dle::f() + 1 }",
        ),
        ("mid", r#"deps: { "base": Dep::path("../base") }"#, "pub fn f() -> i32 { base::f() * 2 }"),
        ("base", "", "pub fn f() -> i32 { 20 }"),
    ]);
    sandbox.write("app/src/main.rok", "println(my_app::f());");
    sandbox.run("rok run --locked app").prints("41\n");
    sandbox.run("rok run app").exits(0).says("Fresh my-app");
    assert_eq!(listed(&sandbox, "app"), "base mid_dle");
    assert!(!sandbox.path("app/rok.lock").exists());
    sandbox.write("app/src/main.rok", "println(base::f());");
    sandbox.run("rok check app").exits(1).says("rok add base");
    sandbox.run("rok check app --extern base=base").exits(0);
}

#[test]
fn dev_dependencies_are_for_the_tests_of_the_root_alone() {
    let sandbox = with_libraries(&[
        (
            "app",
            r#"dev_deps: { "facts": Dep::path("../facts") }"#,
            "#[test] fn knows() { assert(facts::TWO == 2); }",
        ),
        ("facts", r#"dev_deps: { "absent": Dep::path("../absent") }"#, "pub const TWO: i32 = 2;"),
    ]);
    sandbox.run("rok test app").exits(0).shows("1 passed");
    assert_eq!([listed(&sandbox, "app"), listed(&sandbox, "app --dev")], ["", "facts"]);
}

#[test]
fn features_are_unified_and_bring_optional_dependencies() {
    let app = r#"
        deps: {
            "left": Dep::path("../left"),
            "base": Dep::path("../base", default_features: false, features: ["a"]),
            "extra": Dep::path("../extra", optional: true),
        },
        features: { "default": ["weak"], "weak": ["extra?/x"], "more": ["dep:extra"], "own": ["base/default"] }"#;
    let shows = "pub fn on() -> str { f\"{cfg!(feature = \"a\")} {cfg!(feature = \"own\")}\" }";
    let sandbox = with_libraries(&[
        ("app", app, shows),
        ("left", r#"deps: { "base": Dep::path("../base", default_features: false, features: ["b"]) }"#, ""),
        ("base", r#"features: { "default": ["c"], "a": [], "b": [], "c": [] }"#, shows),
        ("extra", r#"features: { "x": [] }"#, ""),
    ]);
    for (options, rest) in [
        ("", "left"),
        (" --features more", "left extra extra=x"),
        (" --features more --no-default-features", "left extra"),
        (" --no-default-features --features extra/x,base/c", "base=c left extra extra=x"),
        (" --all-features", "base=c base=default left extra extra=x"),
    ] {
        assert_eq!(
            listed(&sandbox, &format!("app{options}")),
            format!("base base=a base=b {rest}"),
            "{options}"
        );
    }
    sandbox.run("rok deps app --features nothing").exits(1).says("no feature `nothing`");
    sandbox.write("app/src/main.rok", "println(f\"{app::on()}, {base::on()}\");");
    sandbox.run("rok run app --features own").prints("false true, true false\n");
}

#[test]
fn lints_come_from_the_manifests_and_yield_to_options() {
    let sandbox = with_libraries(&[
        (
            "app",
            r#"lints_from: "../shared", lints: { "dead_code": "allow" }"#,
            "fn idle() { let spare = 1; }",
        ),
        ("shared", r#"lints: { "unused": "deny" }"#, ""),
    ]);
    let said = sandbox.run("rok check app").exits(1).says("`spare`").stderr;
    assert!(!said.contains("`idle`"), "{said}");
    sandbox.run("rok check app -A unused_variables").exits(0);
}

#[test]
fn a_dependency_brings_its_dialect_and_its_patterns() {
    let library = r#"pub fn norm(x: f64, y: f64) -> f64 {
        unsafe { rok::bare::mlir::__mlir_op::<"geometry.squared_length", _>(x, y) }
    }"#;
    let sandbox =
        with_libraries(&[("shapes", r#"plugins: ["geometry.mlir"], patterns: ["lower.pdll"]"#, library)]);
    sandbox
        .write("shapes/geometry.mlir", include_str!("../../../../../tools/plugins/geometry/geometry.mlir"));
    sandbox.write("shapes/lower.pdll", include_str!("../../../../../tools/plugins/geometry/lower.pdll"));
    sandbox.write("rok.rokon", r#"{ deps: { "shapes": Dep::path("shapes") } }"#);
    sandbox.write("main.rok", "println(shapes::norm(3.0, 4.0));");
    sandbox.run("rok run main.rok --load-mlir-plugin shapes/geometry.mlir").prints("25\n");
    sandbox.run("rok check main.rok").exits(0);
}

#[test]
fn a_mistake_is_reported_at_its_place() {
    let sandbox = with_libraries(&[("util", r#"deps: { "back": Dep::path("..") }"#, ""), ("plain", "", "")]);
    sandbox.write("src/main.rok", HELLO);
    // `$` marks the place.
    for (text, words) in [
        ("$", "expected a value"),
        ("[$package]", "is not a value"),
        ("$Project {}", "Package"),
        ("Package {} $Package {}", "nothing after"),
        ("{ name $= \"a\" }", "expected `:`"),
        ("{ name: \"a\" $version: \"1\" }", "expected `,`"),
        ("{ name: \"a\", $name: \"b\" }", "given twice"),
        ("{ name: \"a$\\q\" }", "unknown escape"),
        ("{ name: $\"My App\" }", "not a package name"),
        ("{ version: $1 }", "a string"),
        ("{ deps: { $plain: Dep::path(\"plain\") } }", "keys of a dict"),
        ("{ deps: { $\"rok\": Dep::path(\"plain\") } }", "reserved"),
        ("{ deps: { $\"../up\": Dep::path(\"plain\") } }", "not a package name"),
        ("{ deps: { \"a\": $Dep::folder(\"plain\") } }", "Dep::path"),
        ("{ deps: { \"a\": Dep::path(\"plain\", $tag: \"v1\") } }", "unknown field"),
        ("{ deps: { \"a\": Dep::git(\"x\", tag: \"v1\", branch: $\"b\") } }", "only one of"),
        ("{ deps: { \"a\": $Dep::git(\"--help\") } }", "not the URL"),
        ("{ deps: { \"a\": $Dep::git(\"x\", rev: \"--all\") } }", "cannot be a `rev`"),
        ("{ deps: { \"a\": $Dep::path(\"nowhere\") } }", "cannot find"),
        ("{ deps: { \"a\": $Dep::path(\"plain\", features: [\"x\"]) } }", "no feature `x`"),
        ("{ deps: { \"a\": $Dep::path(\"plain\", optional: true) } }", "no feature enables"),
        ("{ deps: { \"a\": $\"1.4\" } }", "not supported yet"),
        ("{ native: { $\"zlib\": \"1\" } }", "not supported yet"),
        ("{ toolchain: $\"0.4\" }", "not supported yet"),
        ("{ features: { \"a\": [\"b\"], \"b\": [$\"a\"] } }", "`a` -> `b` -> `a`"),
        ("{ lints: { \"unused\": $\"never\" } }", "\"deny\""),
        ("{ lints_from: $\".\" }", "cycle"),
        ("{ patterns: [$\"gone.pdll\"] }", "cannot find"),
    ] {
        sandbox.write("rok.rokon", &text.replace('$', ""));
        let column = text.find('$').unwrap() + 1;
        sandbox.run("rok check").exits(1).says(words).says(&format!("rok.rokon:1:{column}\n"));
    }
    sandbox.write("rok.rokon", &"[".repeat(100_000));
    sandbox.run("rok check").exits(1).says("64 deep");
    sandbox.write("rok.rokon", r#"{ name: "app", deps: { "util": Dep::path("util") } }"#);
    sandbox.run("rok check").exits(1).says("`app` -> `util` -> `app`").says("util/rok.rokon:1:");
}

#[test]
fn what_is_not_built_says_so() {
    let sandbox = Sandbox::with(&[("src/main.rok", HELLO)]);
    for line in
        ["", " publish --commit", " toolchain list", " +0.4 build", " env list", " build --env a", " add a@1"]
    {
        sandbox.run(&format!("rok{line}")).exits(1).says("not supported yet");
    }
    sandbox.run("rokc deps").exits(2).says("`rok`");
    assert_eq!(sandbox.files(), ["src/main.rok"]);
}
