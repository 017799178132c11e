//! An edit reruns only the queries of the definition that it touches.

use rok_project::Database;
use rok_testing::Project;

const BEFORE: &str = "
    struct Counter { n: i32 = 1; }
    impl Counter {
        fn first(self) -> i32 { self.n }
        fn second(self) -> i32 { missing }
    }
    fn last(xs: [i32; 1 << 2]) {}
    last([0; 4]);
";

#[test]
fn editing_a_body_lowers_only_that_definition_again() {
    let mut project = Project::of(BEFORE);
    let place = |db: &Database| rok_hir::diagnostics(db)[0].primary.as_ref().unwrap().place.start;
    let before = place(&project.db);
    project.write("main.rok", BEFORE.replace("{ self.n }", "{ self.n + 1 }"));
    let queries = ["file_items", "lower_signature", "lower_body"];
    assert_eq!(project.runs(queries, |db| assert_eq!(place(db), before + 4)), [1, 1, 1]);
}
