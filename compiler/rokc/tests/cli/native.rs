//! Linking with C.

use crate::sandbox::Sandbox;

const CALLS_C: &str = "extern \"C\" {\n    fn triple(n: i32) -> i32;\n}\nprintln(unsafe { triple(5) });\n";

#[test]
fn native_libraries_are_found_by_flag_and_by_attribute() {
    let linked = format!("#[link(name = \"three\")]\n{CALLS_C}");
    let c = "int triple(int n) { return 3 * n; }";
    let sandbox = Sandbox::with(&[("a.rok", CALLS_C), ("b.rok", &linked), ("native/three.c", c)]);
    sandbox.run("cc -fPIC -c native/three.c").exits(0);
    sandbox.run("cc -shared three.o -o native/libthree.so").exits(0);
    sandbox.run("ar rcs native/libthree.a three.o").exits(0);
    sandbox.run("rokc run a.rok -L native -l three").prints("15\n");
    sandbox.run("rokc run b.rok -Lnative").prints("15\n");
    sandbox.run("rokc build a.rok -L native -l static=three -o alone").exits(0);
    std::fs::remove_dir_all(sandbox.path("native")).unwrap();
    sandbox.run("./alone").prints("15\n");
}

#[test]
fn what_the_linker_lacks_is_named() {
    let sandbox = Sandbox::with(&[("a.rok", CALLS_C)]);
    sandbox.run("rokc run a.rok").exits(1).says("no linked library defines `triple`").says("a.rok:4:");
    sandbox.run("rokc run a.rok -l three").exits(1).says("cannot find the library `three`");
}

const KERNELS: &str = r#"
    use rok::bare::ptr::{ConstPtr, Ptr};

    #[repr(C)]
    pub struct Span { pub low: f64; pub high: f64; pub count: u32; }

    #[export_name("widen")]
    pub extern "C" fn widen(span: Span, by: ConstPtr<f64>, calls: Ptr<u64>) -> Span {
        unsafe {
            calls.write(calls.read() + 1);
            Span { low: span.low - by.read(), high: span.high + by.read(), count: span.count + 1 }
        }
    }

    #[export_name("digits_below")]
    pub extern "C" fn digits_below(end: i32) -> usize {
        let texts: List<str> = List::new();
        for n in 0..end { texts.push(f"{n}"); }
        let total: usize = 0;
        for text in texts { total += text.len(); }
        total
    }
"#;

const CALLS_ROK: &str = r#"
    #include <pthread.h>
    #include <stdio.h>
    #include "target/release/kernels.h"

    static void *work(void *total) {
        for (int round = 0; round < 50; round++) *(size_t *)total += digits_below(10000);
        return NULL;
    }

    int main(void) {
        pthread_t threads[4];
        size_t totals[4] = {0};
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, &totals[i]);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL), printf("%zu ", totals[i]);
        const double by = 0.5;
        uint64_t calls = 6;
        struct Span wide = widen((struct Span){1, 2, 3}, &by, &calls);
        printf("%g %g %u %lu %zu\n", wide.low, wide.high, wide.count, calls, digits_below(11));
    }
"#;

#[test]
fn c_calls_a_shared_library_from_several_threads() {
    let sandbox = Sandbox::with(&[("kernels.rok", KERNELS), ("host.c", CALLS_ROK)]);
    sandbox.run("rokc build --release --shared kernels.rok").exits(0);
    sandbox
        .run("cc -Wall -Werror -pthread host.c -Ltarget/release -lkernels -Wl,-rpath,target/release")
        .exits(0);
    // The numbers below 10,000 have 10 + 180 + 2,700 + 36,000 digits.
    sandbox.run("./a.out").prints("1944500 1944500 1944500 1944500 0.5 2.5 4 7 12\n");
    let symbols =
        sandbox.run("nm --dynamic --defined-only --format=just-symbols target/release/libkernels.so");
    symbols.prints("digits_below\nwiden\n");
}

#[test]
fn a_build_is_fresh_until_its_native_library_changes() {
    let sandbox = Sandbox::with(&[("a.rok", CALLS_C)]);
    for (factor, product) in [(3, "15\n"), (4, "20\n")] {
        sandbox.write("three.c", &format!("int triple(int n) {{ return {factor} * n; }}"));
        sandbox.run("cc -fPIC -c three.c").exits(0);
        sandbox.run("ar rcs libthree.a three.o").exits(0);
        sandbox.run("rokc build a.rok -L. -lthree").exits(0).says("Compiling");
        sandbox.run("rokc build a.rok -L. -lthree").exits(0).says("Fresh");
        sandbox.run("target/debug/a").prints(product);
    }
    sandbox.run("rokc build a.rok -L.").exits(1);
}

#[test]
fn a_shared_library_is_fresh_while_it_and_its_header_are_intact() {
    let sandbox = Sandbox::with(&[("kernels.rok", KERNELS)]);
    sandbox.run("rokc build --shared kernels.rok").exits(0).says("Compiling");
    sandbox.run("rokc build --shared kernels.rok").exits(0).says("Fresh");
    sandbox.write("target/debug/kernels.h", "");
    sandbox.run("rokc build --shared kernels.rok").exits(0).says("Compiling");
    assert!(sandbox.read("target/debug/kernels.h").contains("digits_below"));
}
