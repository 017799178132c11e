//! `rokc test` and `rokc bench`.

use crate::sandbox::Sandbox;

const TESTS: &str = r#"
    mod math {
        #[test]
        fn subtracts() { println("working"); assert(2 - 1 == 0); }
        #[test]
        fn adds() { println("quiet"); assert(1 + 1 == 2); }
    }
    #[test]
    fn trims() { assert(" a".trim() == "a"); }
    fn fibonacci(n: i32) -> i32 { if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) } }
    #[bench]
    fn fibonacci_20() { assert(fibonacci(20) == 6765); }
    fn main() { panic("main must not run"); }
"#;

#[test]
fn a_failing_test_does_not_stop_the_others() {
    let sandbox = Sandbox::with(&[("a.rok", TESTS)]);
    let run = sandbox.run("rokc test a.rok").exits(1);
    let run = run.shows(
        "running 3 tests\ntest math::adds ... ok\ntest math::subtracts ... FAILED\ntest trims ... ok\n",
    );
    let run = run.shows("---- math::subtracts ----\nworking\n").shows("(panicked (exit 101))");
    assert!(!run.shows("test result: FAILED. 2 passed; 1 failed; 0 filtered out;").stdout.contains("quiet"));
}

#[test]
fn a_test_may_expect_a_panic_or_be_ignored() {
    let source = r#"
        #[test] #[should_panic] fn any() { panic("x"); }
        #[test] #[should_panic] fn calm() {}
        #[test] #[should_panic(expected = "full")] fn right() { panic("too full"); }
        #[test] #[should_panic(expected = "full")] fn wrong() { println("full"); panic("empty"); }
        #[test] #[ignore = "slow"] fn skipped() {}
    "#;
    let sandbox = Sandbox::with(&[("a.rok", source)]);
    let run = sandbox.run("rokc test a.rok").exits(1).shows("2 passed; 2 failed; 1 ignored;");
    let run =
        run.shows("any ... ok\ntest calm ... FAILED\ntest right ... ok\ntest skipped ... ignored, slow\n");
    run.shows("(did not panic)").shows("(panicked, but not with `full`)");
    sandbox.run("rokc test a.rok --ignored").exits(0).shows("running 1 test\ntest skipped ... ok");
}

#[test]
fn a_filter_is_a_regular_expression() {
    let sandbox = Sandbox::with(&[("src/main.rok", TESTS)]);
    sandbox
        .run("rokc test ^m.*dds$ --show-output")
        .exits(0)
        .shows("quiet")
        .shows("ok. 1 passed; 0 failed; 2 filtered");
    sandbox.run("rokc test . nothing").exits(0).shows("running 0 tests");
    sandbox.run("rokc test . (").exits(2);
}

#[test]
fn a_benchmark_reports_its_time() {
    let sandbox = Sandbox::with(&[("a.rok", TESTS), ("b.rok", "#[bench]\nfn breaks() { panic(\"oops\"); }")]);
    sandbox
        .run("rokc bench a.rok --samples=2")
        .exits(0)
        .shows("bench fibonacci_20 ... bench:")
        .shows("ns/iter (+/- ");
    sandbox.run("rokc bench b.rok").exits(1).shows("bench breaks ... FAILED").shows("oops");
}

#[test]
fn a_benchmark_with_a_handle_sets_up_once() {
    let source = r#"
        #[bench]
        fn sums(b: Bench) {
            let calls = 0;
            b.items(1);
            b.iter([ref calls] || { calls += 1; });
            // One sample to warm up, and three that count.
            assert(calls == 20);
        }
    "#;
    Sandbox::with(&[("a.rok", source)])
        .run("rokc bench a.rok --samples=3 --iters=5")
        .exits(0)
        .shows("items/s");
}

#[test]
fn the_folders_of_tests_and_benches_are_modules_of_the_library() {
    let library = "pub(pkg) fn two() -> i32 { 2 }\n#[cfg(test)] mod tests { #[test] fn inline() {} }";
    let sandbox = Sandbox::with(&[
        ("src/lib.rok", library),
        ("src/main.rok", "fn main() {}"),
        ("tests/common.rok", "pub fn one() -> i32 { 1 }"),
        ("tests/sums.rok", "mod deep;\n#[test] fn adds() { assert(sup::common::one() + 1 == pkg::two()); }"),
        ("tests/sums/deep.rok", "#[test] fn down() {}"),
        ("benches/speed.rok", "#[bench] fn two() { _ = pkg::two(); }"),
    ]);
    let names =
        "test tests::inline ... ok\ntest tests::sums::adds ... ok\ntest tests::sums::deep::down ... ok\n";
    sandbox.run("rokc test").exits(0).shows(names);
    sandbox.run("rokc bench --samples=1").exits(0).shows("bench benches::speed::two ... bench:");
    sandbox.write("tests/common.rok", "not rok");
    sandbox.run("rokc build").exits(0);
}

#[test]
fn a_test_that_could_not_fail_is_refused() {
    for source in ["#[test] fn t() -> bool { false }", "#[test] yield fn t() -> i32 { panic(\"x\"); }"] {
        Sandbox::with(&[("a.rok", source)]).run("rokc test a.rok").exits(1).says("a.rok:1:");
    }
}
