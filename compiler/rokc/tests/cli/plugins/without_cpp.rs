//! Dialects in IRDL, patterns in PDL and PDLL, and transform schedules.

use std::os::unix::fs::symlink;

use super::{example, function, shipped};
use crate::sandbox::Sandbox;

const LOWERED: &str =
    "main.rok -q --load-mlir-plugin geometry/geometry.mlir --mlir-patterns geometry/lower.pdll";

fn geometry(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(&[&[("main.rok", example("geometry").as_str())], files].concat());
    symlink(shipped("geometry"), sandbox.path("geometry")).unwrap();
    sandbox
}

/// PDL that rewrites `arith.subf`.
fn pattern(benefit: u32, rewrite: &str) -> String {
    format!(
        r#"pdl.pattern : benefit({benefit}) {{
             %type = type
             %a = operand
             %b = operand
             %root = operation "arith.subf"(%a, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
             rewrite %root {{ {rewrite} }}
           }}"#
    )
}

fn to_constant(benefit: u32, value: &str) -> String {
    let make = r#"%new = operation "arith.constant" {"value" = %value} -> (%type : !pdl.type)"#;
    pattern(benefit, &format!("%value = attribute = {value} : f64 {make} replace %root with %new"))
}

#[test]
fn a_dialect_is_defined_and_lowered_by_text_alone() {
    let sandbox = geometry(&[]);
    let options = format!("{LOWERED} --mlir-patterns geometry/cancel.pdll");
    for level in ["-O0", "-O2"] {
        sandbox.run(&format!("rokc run {level} {options}")).prints("25 0\n");
    }
    let module = sandbox.run(&format!("rokc emit --emit=mlir-opt {options}")).exits(0).stdout;
    assert_eq!(function(&module, "squared_length").matches("arith.mulf").count(), 2);
    assert!(!function(&module, "less_itself").contains("arith.subf"));
}

#[test]
fn an_irdl_constraint_is_checked_at_the_call() {
    let sandbox = geometry(&[("main.rok", &example("geometry").replace("_>(x, y)", "_>(x, 1)"))]);
    sandbox
        .run(&format!("rokc check {LOWERED}"))
        .exits(1)
        .says("invalid `geometry.squared_length`")
        .says("main.rok:7:");
}

#[test]
fn an_op_that_nothing_lowered_is_an_error_at_its_call() {
    let run = geometry(&[]).run("rokc build main.rok --load-mlir-plugin geometry/geometry.mlir");
    run.exits(1).says("`geometry.squared_length` cannot be compiled: nothing lowered it").says("main.rok:7:");
}

#[test]
fn the_higher_benefit_wins_across_files() {
    let sandbox = geometry(&[("low.mlir", &to_constant(1, "1.0")), ("high.mlir", &to_constant(5, "5.0"))]);
    for (first, second) in [("low", "high"), ("high", "low")] {
        sandbox
            .run(&format!("rokc run {LOWERED} --mlir-patterns {first}.mlir --mlir-patterns {second}.mlir"))
            .prints("25 5\n");
    }
}

#[test]
fn a_build_is_fresh_until_a_pattern_or_what_it_includes_changes() {
    let sandbox = geometry(&[("patterns/outer.pdll", "#include \"inner.pdll\"\n")]);
    let build = format!("rokc build {} --mlir-patterns patterns/outer.pdll", LOWERED.replace(" -q", ""));
    for value in [3, 4] {
        let constant = format!("op<arith.constant> {{value = attr<\"{value}.0 : f64\">}}");
        sandbox.write("patterns/inner.pdll", &format!("Pattern => replace op<arith.subf> with {constant};"));
        sandbox.run(&build).exits(0).says("Compiling");
        sandbox.run(&build).exits(0).says("Fresh");
        sandbox.run("target/debug/main").prints(&format!("25 {value}\n"));
    }
}

#[test]
fn patterns_that_never_settle_are_an_error() {
    let swap = r#"%new = operation "arith.subf"(%b, %a : !pdl.value, !pdl.value) -> (%type : !pdl.type)
                  replace %root with %new"#;
    let sandbox = geometry(&[("swap.mlir", &pattern(1, swap))]);
    sandbox
        .run(&format!("rokc run {LOWERED} --mlir-patterns swap.mlir"))
        .exits(1)
        .says("`swap.mlir` never settle");
}

#[test]
fn a_faulty_file_of_patterns_is_an_error() {
    let rows = [
        (
            "native.mlir",
            pattern(1, r#"apply_native_rewrite "mine"(%root : !pdl.operation)"#),
            "native function `mine`",
        ),
        (
            "unknown.mlir",
            to_constant(1, "1.0").replace("arith.constant", "arith.nothing"),
            "unknown op `arith.nothing`",
        ),
        ("invalid.mlir", to_constant(1, "1.0").replace("1.0 : f64", "1 : i8"), "left the module invalid"),
        ("broken.mlir", "\npdl.pattern {".into(), "line 2"),
        ("broken.pdll", "Pattern {".into(), "`mlir-pdll` failed on `broken.pdll`"),
    ];
    for (name, text, words) in rows {
        geometry(&[(name, &text)])
            .run(&format!("rokc run {LOWERED} --mlir-patterns {name}"))
            .exits(1)
            .says(words);
    }
}

const PRODUCT: &str = r##"use rok::bare::mlir::{__mlir_op, __mlir_type};

#[mlir_type("tensor<8x8xf32>")]
struct Matrix;

fn main() {
    unsafe {
        let threes = __mlir_op::<"tensor.splat", Matrix>(3.0f32);
        let last = __mlir_op::<"arith.index_cast", __mlir_type<"index">>(7);
        let corner = __mlir_op::<"tensor.extract", f32>(__mlir_op::<"linalg.matmul", Matrix>(threes, threes), last, last);
        println(f"{corner:.0f}");
    }
}
"##;

const TILING: &str = r#"module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !transform.any_op {transform.readonly}) {
    %products = transform.structured.match ops{["linalg.matmul"]} in %module : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %products tile_sizes [2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
"#;

#[test]
fn a_schedule_runs_on_tensors() {
    let sandbox = Sandbox::with(&[("main.rok", PRODUCT), ("tile.mlir", TILING)]);
    for level in ["-O0", "-O2"] {
        sandbox.run(&format!("rokc run -q {level} main.rok --mlir-schedule tile.mlir")).prints("72\n");
    }
    let tiled = sandbox.run("rokc emit -q --emit=mlir-opt main.rok --mlir-schedule tile.mlir");
    tiled.exits(0).shows("scf.for").shows("tensor<2x8xf32>");
}

#[test]
fn the_schedule_in_the_docs_tiles_a_product() {
    let page = include_str!("../../../../../docs/plugins.md");
    let schedule = page.split("```mlir").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let sandbox = Sandbox::with(&[("main.rok", &PRODUCT.replace("8x8", "128x128")), ("tile.mlir", schedule)]);
    sandbox.run("rokc run -q main.rok --mlir-schedule tile.mlir").prints("1152\n");
    let tiled = sandbox.run("rokc emit -q main.rok --mlir-schedule tile.mlir --emit=mlir-opt");
    tiled.exits(0).shows("scf.forall").shows("tensor<64x32xf32>");
}

#[test]
fn a_remark_is_shown_at_its_call() {
    let remark = "transform.debug.emit_remark_at %products, \"tiling this\" : !transform.any_op\n%tiled,";
    let sandbox = Sandbox::with(&[("main.rok", PRODUCT), ("tile.mlir", &TILING.replace("%tiled,", remark))]);
    let run = sandbox.run("rokc run -q main.rok --mlir-schedule tile.mlir").prints("72\n");
    run.says("[W0408]: the schedule `tile.mlir` says: tiling this").says("main.rok:10:");
}

#[test]
fn a_schedule_that_fails_is_named() {
    let sandbox = Sandbox::with(&[
        ("main.rok", PRODUCT),
        ("tile.mlir", &TILING.replace("linalg.matmul", "tensor.extract")),
    ]);
    sandbox
        .run("rokc run main.rok --mlir-schedule tile.mlir")
        .exits(1)
        .says("the schedule `tile.mlir` failed");
    sandbox.write("tile.mlir", &TILING.replace("__transform_main", "other"));
    sandbox.run("rokc check main.rok --mlir-schedule tile.mlir").exits(1).says("@__transform_main");
}
