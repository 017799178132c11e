//! Backtraces, gdb, frame pointers, and the bounds of escape-hatch ops.

use crate::sandbox::{HELLO, Sandbox};

const PANICS: &str = "struct Shelf { items: List<i32>; }
impl Shelf {
    #[inline(never)]
    fn item(self, at: usize) -> i32 { self.items[at] }
}
fn total(shelf: Shelf, count: usize) -> i32 {
    let sum = 0;
    for at in 0..count { sum += shelf.item(at); }
    sum
}
fn main() {
    println(total(Shelf { items: [1, 2] }, black_box(3)));
}
";

#[track_caller]
fn has_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in:\n{text}")).1
    });
}

fn gdb(sandbox: &Sandbox, commands: &[&str]) -> String {
    let mut gdb = sandbox.command("gdb");
    gdb.args(["-nx", "-batch", "-iex", "add-auto-load-safe-path /", "main"]);
    let run = sandbox.finish(gdb.args(commands.iter().flat_map(|command| ["-ex", command])), "");
    run.stdout + &run.stderr
}

#[test]
fn a_panic_shows_its_calls_when_asked() {
    let sandbox = Sandbox::with(&[("main.rok", PANICS)]);
    let lines = ["Shelf::item", "at main.rok:4:", "total", "at main.rok:8:", "main", "at main.rok:12:"];
    for (options, expected) in
        [("-O0", &lines[..]), ("--release -g", &lines), ("--release", &["Shelf::item", "main", "`-g`"])]
    {
        sandbox.run(&format!("rokc build main.rok -o main {options}")).exits(0);
        let quiet = sandbox.shell("ROK_BACKTRACE=0 ./main").exits(101).says("ROK_BACKTRACE=1");
        assert!(!quiet.stderr.contains("Shelf"));
        let told = sandbox.shell("ROK_BACKTRACE=1 ./main").exits(101).stderr;
        has_in_order(told.split_once("stack backtrace:").unwrap().1, expected);
    }
    sandbox.shell("strip main; ROK_BACKTRACE=1 ./main").exits(101).says("no backtrace");
}

#[test]
fn only_a_program_with_debug_info_links_its_reader() {
    let sandbox = Sandbox::with(&[("main.rok", HELLO)]);
    for (options, has_reader) in [("-O0", true), ("--release", false)] {
        sandbox.run(&format!("rokc build main.rok -o main {options}")).exits(0);
        assert_eq!(sandbox.run("nm main").stdout.contains("rok_backtrace_"), has_reader);
    }
}

#[test]
fn what_follows_a_panic_is_not_its_message() {
    let sandbox = Sandbox::with(&[(
        "a.rok",
        "#[test] #[should_panic(expected = \"backtrace\")] fn t() { panic(\"no\"); }",
    )]);
    sandbox.run("rokc test a.rok").exits(1).shows("panicked, but not with `backtrace`");
}

#[test]
fn gdb_stops_on_a_function_a_line_and_a_panic() {
    let sandbox = Sandbox::with(&[("main.rok", PANICS)]);
    sandbox.run("rokc build main.rok -o main").exits(0);
    let commands = [
        "break main",
        "break total",
        "run",
        "continue",
        "tbreak main.rok:4",
        "continue",
        "backtrace",
        "continue",
        "up",
        "info locals",
    ];
    let expected = [
        "Breakpoint 1, main () at main.rok:12",
        "total (shelf=..., count=3)",
        "#0  Shelf::item (self=..., at=0) at main.rok:4",
        "in main () at main.rok:12",
        "SIGTRAP",
        "Shelf::item (self=..., at=2)",
        "at = 2\nsum = 3",
    ];
    has_in_order(&gdb(&sandbox, &commands), &expected);
}

#[test]
fn gdb_prints_values_as_they_are_written() {
    let values = [
        ("200u8", "200"),
        ("\"héllo\"", "\"héllo\""),
        ("(1.5, true)", "(1.5, true)"),
        ("Point { x: 1, y: -2 }", "Point {x: 1, y: -2}"),
        ("[[\"a\"], []]", "List(2) = {List(1) = {\"a\"}, List(0)}"),
        (
            "{ let d = { \"a\": 1, \"b\": 2, \"c\": 3 }; d.remove(\"b\"); d }",
            "Dict(2) = {[\"a\"] = 1, [\"c\"] = 3}",
        ),
        ("{ 7, 8 }", "Set(2) = {7, 8}"),
        ("{ let q = Deque::<i32>::new(); q.push_back(1); q.push_front(0); q }", "Deque(2) = {0, 1}"),
        ("[1, 2, 3][::-2]", "Slice(2) = {3, 1}"),
        ("{ let b = StrBuf::new(); b.push('x'); b }", "\"x\""),
        ("Tree::Node([Tree::Leaf])", "Node (List(1) = {Leaf})"),
        ("([5].get(0), [\"a\"].get(1))", "(5, none)"),
        ("Tensor::<f32, (2, Dyn)>::arange(0.5, 1.0, [2, 2])", "Tensor(2, 2) = [[0.5, 1.5], [2.5, 3.5]]"),
        ("{ let large: [i32; 3] = [1, 2, 3]; large }", "[1, 2, 3]"),
    ];
    let lets: String =
        values.iter().enumerate().map(|(at, (value, _))| format!("let v{at} = {value};\n")).collect();
    let source = format!(
        "use tensor::{{Dyn, Tensor}};\nstruct Point {{ x: i32; y: i32; }}\nenum Tree {{ Leaf, Node(List<Tree>) }}
         fn grow(ref n: i32) {{ n += 1; }}\n{lets}let n = 1;\n{{\nlet n = 10;\ngrow(ref n);\n
         let stop = |k: i32| {{ panic(f\"{{n + k}}\"); }};\nstop(5);\n}}\n"
    );
    let sandbox = Sandbox::with(&[("main.rok", &source)]);
    sandbox.run("rokc -A unused build main.rok -o main").exits(0);
    let session = gdb(&sandbox, &["run", "print n + k", "up", "print n", "info locals"]);
    has_in_order(&session, &["$1 = 16\n", "$2 = 11\n", "\nn = 1\n"]);
    for (at, (_, shown)) in values.iter().enumerate() {
        has_in_order(&session, &[&format!("\nv{at} = {shown}\n")]);
    }
}

/// It follows the saved frame pointers, as the kernel does for `perf record -g`.
#[test]
fn frame_pointers_lead_from_the_collector_to_main() {
    let source = "#[inline(never)] fn make(n: usize) -> usize { black_box(List::filled(n, 1)).len() + 1 }
        #[inline(never)] fn outer() -> usize { make(black_box(100000)) + 1 }\nprintln(outer());";
    let sandbox = Sandbox::with(&[("main.rok", source)]);
    sandbox.run("rokc build main.rok -o main --release").exits(0);
    let mut commands =
        vec!["break pkg::make", "run", "break GC_allochblk", "continue", "set $frame = (void**) $rbp"];
    commands.extend(["info symbol $frame[1]", "set $frame = (void**) $frame[0]"].repeat(14));
    has_in_order(
        &gdb(&sandbox, &commands),
        &["\npkg::make +", "\npkg::outer +", "\nrok_main +", "\n__libc_start"],
    );
}

#[test]
fn an_op_that_goes_out_of_bounds_panics_in_a_debug_build() {
    let sizes = r#"attributes = { "static_offsets": __mlir_attr::<"array<i64: -9223372036854775808>">,
        "static_sizes": __mlir_attr::<"array<i64: 2>">, "static_strides": __mlir_attr::<"array<i64: 2>"> }"#;
    let slice = format!(
        "<\"tensor.extract_slice\", __mlir_type<\"tensor<2xf32>\">>(t, (i,), (), (), {})",
        sizes.replace('\n', "")
    );
    // Each op, the last index that is right for it, and the index that it reaches from the next.
    let ops = [
        (r#"<"memref.load", f32>(m, i)"#, 5, 6),
        (r#"<"memref.store", ()>(1.0f32, m, i)"#, 5, 6),
        (r#"<"tensor.extract", f32>(t, i)"#, 5, 6),
        (r#"<"tensor.insert", Row>(1.0f32, t, i)"#, 5, 6),
        (r#"<"vector.load", __mlir_type<"vector<4xf32>">>(m, i)"#, 2, 6),
        (&slice, 3, 6),
    ];
    let calls: String = ops
        .iter()
        .enumerate()
        .map(|(at, op)| format!("if op == {at} {{ _ = __mlir_op::{}; }}\n", op.0))
        .collect();
    let source = format!(
        r#"use rok::bare::mlir::{{__mlir_attr, __mlir_op, __mlir_type}}; type Row = __mlir_type<"tensor<6xf32>">;
        let args = rok::std::env::args(); let (op, at) = try! (args[1].parse::<i32>(), args[2].parse::<i64>());
        unsafe {{ let (i, n) = (__mlir_op::<"arith.index_cast", __mlir_type<"index">>(at), __mlir_op::<"arith.index_cast", __mlir_type<"index">>(6));
        let (m, t) = (__mlir_op::<"memref.alloc", __mlir_type<"memref<?xf32>">>(n), __mlir_op::<"tensor.splat", Row>(1.0f32));
        {calls}}}"#
    );
    let sandbox = Sandbox::with(&[("main.rok", &source)]);
    sandbox.run("rokc build main.rok -o main").exits(0);
    for (at, (_, last, reached)) in ops.iter().enumerate() {
        sandbox.run(&format!("./main {at} {last}")).exits(0);
        let beyond = sandbox
            .run(&format!("./main {at} {}", last + 1))
            .exits(101)
            .says(&format!("main.rok:{}:", at + 5));
        beyond.says(&format!("extent 0 is 6, but the op reaches index {reached}"));
        sandbox.run(&format!("./main {at} -1")).exits(101).says("index -1");
    }
}
