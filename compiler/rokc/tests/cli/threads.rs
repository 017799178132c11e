//! The thread pool, from outside a program.

use crate::sandbox::{HELLO, Run, Sandbox};

const TASKS: &str = include_str!("../../../../rok-tests/cases/hatch/parallel/task_groups.rok");
const TASKS_OUTPUT: &str = include_str!("../../../../rok-tests/cases/hatch/parallel/task_groups.stdout");

/// Prints float results that any regrouping would change, and how many threads the process has.
const ROUNDING: &str = r#"
    use rok::std::fs;
    use tensor::Tensor;

    let a = Tensor::<f32, (700, 900)>::from_fn(|at| 1.0 / ((at[0] * 7 + at[1]) % 1013 + 1) as f32);
    let product = a.matmul(a.transpose());
    println(f"{a.sum()} {product.sum()} {product.at([699, 350])} {a.softmax().at([3, 4])}");
    eprintln(try! fs::read_to_str("/proc/self/status"));
"#;

fn run_on(sandbox: &Sandbox, threads: &str) -> Run {
    sandbox.finish(sandbox.command("./a").env("ROK_NUM_THREADS", threads), "")
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let sandbox = Sandbox::with(&[("a.rok", ROUNDING)]);
    sandbox.run("rokc build a.rok --release -o a").exits(0);
    let alone = run_on(&sandbox, "1").exits(0).says("Threads:\t1\n");
    run_on(&sandbox, "2").prints(&alone.stdout).says("Threads:\t3\n");
    run_on(&sandbox, "7").prints(&alone.stdout).says("Threads:\t8\n");
}

#[test]
fn nested_tasks_end_on_any_number_of_threads() {
    let sandbox = Sandbox::with(&[("a.rok", TASKS)]);
    sandbox.run("rokc build a.rok -o a").exits(0);
    for threads in ["1", "2", "9"] {
        run_on(&sandbox, threads).prints(TASKS_OUTPUT);
    }
    run_on(&sandbox, "0").exits(101).says("ROK_NUM_THREADS is `0`, and must be a number from 1 to 1024");
}

#[test]
fn the_pool_is_linked_only_where_it_is_used_and_needs_only_libc() {
    let sandbox = Sandbox::with(&[("a.rok", TASKS), ("hello.rok", HELLO)]);
    sandbox.run("rokc build a.rok -o a").exits(0);
    sandbox.run("rokc build hello.rok -o hello").exits(0);
    sandbox.run("nm a").shows("rok_parallel_spawn");
    assert!(!sandbox.run("nm hello").shows("rok_main").stdout.contains("rayon"));
    let dynamic = sandbox.run("readelf --dynamic a").shows("libc.so").stdout;
    let mut needed = dynamic.lines().filter(|line| line.contains("NEEDED"));
    assert!(
        needed.all(|line| ["libc.so", "libm.so", "ld-linux"].iter().any(|name| line.contains(name))),
        "{dynamic}"
    );
}
