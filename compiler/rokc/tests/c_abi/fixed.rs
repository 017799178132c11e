//! What the generator does not make: awkward names in a header, and types that only an instance reveals.

use std::fs;

use crate::run;

const LIBRARY: &str = r#"
    use rok::bare::ptr::{ConstPtr, Ptr};

    #[repr(C)] struct Pair(i32, f32);
    #[repr(C)] struct Nothing {}
    #[repr(C)] struct Owner { class: i32; nothing: Nothing; part: Ptr<Part> | none; }
    #[repr(C)] struct Part { owner: Owner; int: Pair; }
    #[repr(C)] enum Large { Small = 1, Big = 5_000_000_000 }
    #[repr(transparent)] struct Link { next: Ptr<Link>; }
    #[repr(transparent)] struct Step { run: extern "C" fn(Step) -> Step; }
    #[repr(C)] struct Growing<T> { next: Ptr<Growing<(T, T)>>; }
    #[export_name("circular")] extern "C" fn circular(_link: Link, _step: Step, _growing: Growing<i32>) {}
    struct State { names: List<str>; }

    #[export_name("delete")]
    extern "C" fn total(owner: ConstPtr<Owner>, large: Large, _state: Ptr<State>) -> i64 {
        let Owner { class, part, .. } = unsafe { owner.read() };
        let inner = if part is Ptr<Part> { unsafe { part.read().int.0 } } else { 0 };
        (class + inner) as i64 + large as i64
    }
"#;

const HOST: &str = r#"
    #include <stdio.h>
    #include "awkward.h"

    #ifdef __cplusplus
    #define IN_CPP(name) name##_
    #else
    #define IN_CPP(name) name
    #endif

    int main(void) {
        static struct Owner owner;
        static struct Part part;
        owner.IN_CPP(class) = 20, owner.part = &part, part.int_._0 = 3;
        printf("%ld %zu\n", IN_CPP(delete)(&owner, 5000000000, NULL), sizeof owner.nothing);
    }
"#;

#[test]
fn the_header_suits_c_and_cpp_whatever_the_names_and_their_order() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| run(folder.path(), ".", line).unwrap_or_else(|reason| panic!("{reason}"));
    fs::write(folder.path().join("awkward.rok"), LIBRARY).unwrap();
    fs::write(folder.path().join("host.c"), HOST).unwrap();
    run("rokc build -q -A warnings --shared awkward.rok -o libawkward.so");
    for compiler in ["gcc -x c", "g++ -x c++"] {
        run(&format!("{compiler} -Wall -Werror host.c -L. -lawkward -o host"));
        assert_eq!(run("./host"), "5000000023 0\n");
    }
}

#[test]
fn an_instance_that_cannot_cross_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for source in [
        r#"extern "C" { fn printf(format: str, ...) -> i32; }
        fn show<T>(value: T) { unsafe { _ = printf("%d", value); } }
        show((1, 2));"#,
        r#"fn first<T>(value: T) {}
        let pointer: extern "C" fn((i32, i32)) = first;
        pointer((1, 2));"#,
    ] {
        fs::write(folder.path().join("a.rok"), source).unwrap();
        let error = run(folder.path(), ".", "rokc build -q -A warnings a.rok").unwrap_err();
        assert!(error.contains("`(i32, i32)` cannot cross to C") && error.contains("a.rok:"), "{error}");
    }
}
