//! Editing one body checks that body again, and nothing else.

use crate::{Project, check};

const PROGRAM: &str = "
    struct Tank { litres: i32; }

    trait Gauge { fn level(self) -> i32; }

    impl Gauge for Tank {
        fn level(self) -> i32 { self.litres }
    }

    impl Tank {
        fn fill(ref self, litres: i32) { self.litres += litres; }
        pub fn is_empty(self) -> bool { self.level() == 0 }
    }

    fn total<G: Gauge>(gauges: List<G>) -> i32 {
        let sum = 0;
        for gauge in gauges { sum += gauge.level(); }
        sum
    }

    fn main() {
        let tank = Tank { litres: 0 };
        tank.fill(3);
        println(total([tank]));
    }
";

/// How often each of the queries ran after `old` was replaced by `new`.
fn reruns<const N: usize>(old: &str, new: &str, queries: [&str; N]) -> [usize; N] {
    let mut project = Project::of(PROGRAM);
    check(&project.db);
    project.write("main.rok", PROGRAM.replace(old, new));
    project.runs(queries, check)
}

#[test]
fn the_first_check_reaches_no_body_of_the_library() {
    assert_eq!(Project::of(PROGRAM).runs(["check_body"], check), [5]);
}

#[test]
fn an_edit_to_a_body_checks_that_body_alone() {
    let queries = ["lower_body", "check_body", "declared_signature", "check_item", "impl_index"];
    assert_eq!(reruns("{ self.litres }", "{ self.litres * 2 }", queries), [1, 1, 0, 0, 0]);
}

#[test]
fn moving_items_checks_nothing() {
    assert_eq!(
        reruns("struct Tank", "// Holds water.\n\nstruct Tank", ["lower_body", "check_body", "check_item"]),
        [0; 3]
    );
}

#[test]
fn an_edit_to_a_signature_checks_its_callers_too() {
    assert_eq!(
        reruns(
            "litres: i32) { self.litres += litres;",
            "litres: u8) { self.litres += litres as i32;",
            ["check_body"]
        ),
        [2]
    );
}
