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
