//! The shape of optimized MIR, on which fusion and the cost of closures depend.

use crate::sandbox::Sandbox;

const ROWS: &str = r#"
    use rok::bare::mlir::{__mlir_op, __mlir_type, Dyn, Shape};

    #[mlir_type(f"tensor<{S}{T}>")]
    struct Tensor<T, const S: Shape>;
    type Row = Tensor<f32, (Dyn,)>;
    type Idx = __mlir_type<"index">;

    fn index(n: i64) -> Idx { unsafe { __mlir_op::<"arith.index_cast", Idx>(n) } }
    fn blank(len: i64) -> Row { unsafe { __mlir_op::<"tensor.empty", Row>(index(len)) } }
    fn filled(len: i64, x: f32) -> Row { unsafe { __mlir_op::<"linalg.fill", Row>(x, blank(len)) } }

    impl Row {
        fn len(self) -> i64 {
            unsafe { __mlir_op::<"arith.index_cast", i64>(__mlir_op::<"tensor.dim", Idx>(self, index(0))) }
        }

        fn map(self, f: fn(f32) -> f32) -> Row {
            unsafe {
                __mlir_op::<"linalg.map", Row>(self, blank(self.len()), regions = [
                    |x: f32, _out: f32| { __mlir_op::<"linalg.yield", ()>(f(x)); },
                ])
            }
        }

        fn plus(self, other: Row) -> Row {
            if self.len() != other.len() { panic(f"{self.len()} is not {other.len()}"); }
            unsafe { __mlir_op::<"linalg.add", Row>(self, other, blank(self.len())) }
        }
    }

    #[inline(never)]
    fn layer(x: Row, bias: Row, low: f32, high: f32, scale: f32) -> Row {
        x.map(|v| {
            if v < low { return low; }
            if v > 0.0 && v < high { v * scale } else { high }
        }).plus(bias)
    }

    for x in [-5.0f32, 1.0, 9.0] {
        let y = layer(filled(black_box(40), x), filled(black_box(40), 0.5), -1.0, 6.0, 2.0);
        println(unsafe { __mlir_op::<"tensor.extract", f32>(y, index(39)) });
    }
"#;

const CHAIN: &str = r#"
    #[inline(never)]
    fn total(values: List<i64>, low: i64, scale: i64) -> i64 {
        let sum: i64 = 0;
        for x in values.iter().filter(|x| x > low).map(|x| x * scale + low) { sum += x; }
        sum
    }

    #[inline(never)]
    fn twice(depth: i32, f: fn(i64) -> i64) -> i64 { if depth == 0 { 1 } else { f(twice(depth - 1, f)) } }

    println(total([1, 5, 9], 2, 10) + twice(black_box(3), |x| x * 2));
"#;

/// The text of the function whose first line holds `name`.
fn function<'a>(text: &'a str, opening: &str, name: &str) -> &'a str {
    let found = text.split(opening).find(|part| part.lines().next().is_some_and(|line| line.contains(name)));
    found.unwrap_or_else(|| panic!("no `{name}` in:\n{text}")).split("\n}").next().unwrap()
}

#[test]
fn chained_calls_with_a_branching_closure_become_one_loop() {
    let sandbox = Sandbox::with(&[("a.rok", ROWS)]);
    sandbox.run("rokc run a.rok -O2").prints("-0.5\n2.5\n6.5\n");

    let mir = sandbox.run("rokc emit a.rok -O2 --emit=mir -o -").exits(0).stdout;
    let layer = function(&mir, "\nfn ", "layer");
    assert!(layer.contains("linalg.map") && layer.contains("linalg.add"), "{layer}");
    assert!(!["block1", "call_indirect", "allocate "].iter().any(|word| layer.contains(word)), "{layer}");

    // Were there two loops, the first would need a buffer of its own.
    let llvm = sandbox.run("rokc emit a.rok -O2 --emit=llvmir -o -").exits(0).stdout;
    let layer = function(&llvm, "\ndefine ", "layer");
    assert_eq!(layer.matches("@rok_tensor_allocate").count(), 1, "{layer}");
}

#[test]
fn known_closures_are_called_directly_and_need_no_heap() {
    let sandbox = Sandbox::with(&[("a.rok", CHAIN)]);
    sandbox.run("rokc run a.rok -O2").prints("152\n");
    let mir = sandbox.run("rokc emit a.rok -O2 --emit=mir -o -").exits(0).stdout;
    for body in ["total", "twice"].map(|name| function(&mir, "\nfn ", name)) {
        assert!(!body.contains("call_indirect") && !body.contains("allocate"), "{body}");
    }
}

#[test]
fn a_function_that_asks_not_to_be_inlined_stays_a_call() {
    let source =
        "#[inline(never)]\nfn kept() -> i32 { 1 }\nfn gone() -> i32 { 2 }\nprintln(kept() + gone());";
    let mir = Sandbox::with(&[("a.rok", source)]).run("rokc emit a.rok -O2 --emit=mir -o -").exits(0).stdout;
    assert!(mir.contains("call @pkg::kept") && !mir.contains("gone"), "{mir}");
}

#[test]
fn what_would_grow_without_end_meets_a_limit() {
    let through_any = "trait Grow { fn grow(self); }
        struct Shell<T>(T);
        impl<T> Grow for Shell<T> { fn grow(self) { let larger: any Grow = Shell(self); larger.grow(); } }
        Shell(1).grow();";
    let constant = "struct Step<const N: usize>;
        impl<const N: usize> Step<N> { const LAST: usize = Step::<{N + 1}>::LAST; }
        println(Step::<0>::LAST);";
    let spread = r#"use rok::bare::mlir::__mlir_op;
        unsafe { _ = __mlir_op::<"arith.addi", i32>(..[1; 100000000]); }"#;
    for (source, words) in [(through_any, "256 times"), (constant, "4096"), (spread, "16384 elements")] {
        Sandbox::with(&[("a.rok", source)]).run("rokc build a.rok").exits(1).says(words).says("a.rok:");
    }
}

#[test]
fn a_derived_method_may_go_through_many_types() {
    let nested =
        (0..300).map(|n| format!("#[derive(Default, PartialEq)] struct S{n} {{ inner: S{}; }}\n", n + 1));
    let source = nested.collect::<String>() + "type S300 = i32;\nprintln(S0::default() == S0::default());";
    Sandbox::with(&[("a.rok", &source)]).run("rokc run a.rok").prints("true\n");
}

#[test]
fn generic_code_cannot_put_a_handle_in_a_packed_struct() {
    let source = r#"#[repr(packed)] struct Tagged<T> { tag: u8; value: T; }
        fn tag_of<T>(value: T) -> u8 { Tagged { tag: 1, value }.tag }
        println(tag_of(2) + tag_of("text"));"#;
    let run = Sandbox::with(&[("a.rok", source)]).run("rokc build a.rok").exits(1);
    run.says("`Tagged<str>` is packed").says("a.rok:2:");
}

#[test]
fn a_mask_of_one_lane_is_an_argument_with_avx512() {
    let source = include_str!("../../../../rok-tests/cases/hatch/workarounds/one_lane_mask_argument.rok");
    for level in ["-O0", "-O2"] {
        Sandbox::with(&[("a.rok", source)])
            .run(&format!("rokc build a.rok {level} -C target-cpu=x86-64-v4"))
            .exits(0);
    }
}
