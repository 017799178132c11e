//! The runtime in a process that it shares with a host, with other runtimes, or with C's threads.

use crate::sandbox::{Run, Sandbox};

const LIBRARY: &str = include_str!("hosts/library.rok");

/// Its parallel region calls a rok library, which calls back. C supplies `GC_malloc`.
const ROK_HOST: &str = r#"
    use rok::bare::gc::collect;
    use rok::bare::mlir::__mlir_op;

    #[mlir_type("index")]
    struct Idx;

    extern "C" {
        fn digits_around(end: i32, meanwhile: extern "C" fn()) -> i32;
        fn GC_malloc(size: usize) -> usize;
    }

    extern "C" fn collect_here() { collect(); }

    let total = Atomic::new(0);
    unsafe {
        let idx = |n: i64| __mlir_op::<"arith.index_cast", Idx>(n);
        __mlir_op::<"scf.parallel", ()>((idx(0),), (idx(40),), (idx(1),), regions = [|_trip: Idx| {
            let texts: List<str> = (0..1000).map(|n| f"{n}").collect();
            total.fetch_add(digits_around(1000, collect_here) + texts.join("").len() as i32);
            __mlir_op::<"scf.reduce", ()>();
        }]);
        println(f"{total.load()} {GC_malloc(6)}");
    }
"#;

/// Keeps one tensor in sixteen, 48 MB in all, and prints its peak memory.
const KEPT_TENSORS: &str = r#"
    use rok::std::{env, fs};
    use tensor::{Dyn, Tensor};

    #[inline(never)]
    fn step(x: Tensor<f32, (Dyn,)>) -> Tensor<f32, (Dyn,)> { x * 0.5 + 1.0 }

    let length = try! env::args()[1].parse::<usize>();
    let x = Tensor::<f32, (Dyn,)>::ones([length]);
    let kept: List<Tensor<f32, (Dyn,)>> = [];
    while kept.len() * length < 12_000_000 {
        for _ in 0..16 { x = step(x); }
        kept.push(x);
    }
    let status = try! fs::read_to_str("/proc/self/status");
    for line in status.lines() {
        if line.starts_with("VmHWM") { println(line); }
    }
    println(black_box(kept)[-1][0]);
"#;

/// A hang would otherwise stop the whole suite.
fn run_with_pool(sandbox: &Sandbox, line: &str) -> Run {
    let mut command = sandbox.command("timeout");
    sandbox.finish(command.args(["-s", "KILL", "120"]).args(line.split(' ')).env("ROK_NUM_THREADS", "3"), "")
}

#[test]
fn a_library_works_in_any_host() {
    let host = include_str!("hosts/host.c");
    let other_collector = "unsigned long GC_malloc(unsigned long size) { return 7 * size; }";
    let sandbox = Sandbox::with(&[
        ("library.rok", LIBRARY),
        ("host.c", host),
        ("host.rok", ROK_HOST),
        ("other.c", other_collector),
    ]);
    sandbox.run("rokc build --release --shared library.rok -o libfirst.so").exits(0);
    for copy in ["libsecond.so", "libthird.so"] {
        std::fs::copy(sandbox.path("libfirst.so"), sandbox.path(copy)).unwrap();
    }
    sandbox.run("cc -Wall -Werror -pthread host.c -o host").exits(0);
    for scenario in [
        "forks",
        "several_libraries",
        "handlers",
        "blocked_signals",
        "handler_on_spare_stack",
        "undisturbed_sleep",
        "passing_threads",
        "other_collector",
        "unloading",
    ] {
        let run = run_with_pool(&sandbox, &format!("./host {scenario}"));
        assert_eq!(run.code, Some(0), "{scenario}: {}", run.stderr);
    }

    sandbox.run("cc -shared -fPIC other.c -o libother.so").exits(0);
    sandbox.run("rokc build host.rok -L . -l first -l other -o rok_host").exits(0);
    // Each of 40 trips counts 2,890 digits twice.
    run_with_pool(&sandbox, "./rok_host").prints("231200 42\n");
}

#[test]
fn a_kept_tensor_holds_no_other_in_memory() {
    let sandbox = Sandbox::with(&[("a.rok", KEPT_TENSORS)]);
    sandbox.run("rokc build --release a.rok -o a").exits(0);
    for length in [64, 300, 1024, 2000, 5000] {
        let run = sandbox.run(&format!("./a {length}")).exits(0).shows("kB\n2");
        let peak: usize = run.stdout.split_whitespace().nth(1).unwrap().parse().unwrap();
        assert!(peak < 3 * 48_000, "a peak of {peak} kB for 48 MB in tensors of {length} elements");
    }
}
