//! The `accel` dialect: ops, verifiers, a parametric type, folding and canonicalization.

use super::{WithPlugin, example, function};

const LOWER: &str = "accel-to-linalg";

const PRELUDE: &str = r##"use rok::bare::mlir::{__mlir_op, __mlir_attr, __mlir_type};

#[mlir_type(f"tensor<{N}xf32>")]
struct Row<const N: usize>;

#[inline(never)]
fn all<const N: usize>(x: f32) -> Row<N> {
    unsafe { __mlir_op::<"tensor.splat", _>(x) }
}

fn show<const N: usize>(row: Row<N>) {
    unsafe {
        let first = __mlir_op::<"tensor.extract", f32>(row, __mlir_op::<"arith.index_cast", __mlir_type<"index">>(0));
        println(f"{first:.1f}");
    }
}
"##;

/// A program that prints the first element of what `body` makes of `x`, whose elements are all 3.
fn kernel(body: &str) -> WithPlugin {
    let main = "fn main() { show(unsafe { kernel(all(3.0)) }); }";
    WithPlugin::new(
        "accel",
        &format!(
            "{PRELUDE}\n#[inline(never)]\nunsafe fn kernel(x: Row<64>) -> Row<64> {{\n{body}\n}}\n{main}\n"
        ),
    )
}

fn constant(value: &str) -> String {
    format!(
        r#"__mlir_op::<"arith.constant", Row<64>>(attributes = {{ "value": __mlir_attr::<"dense<{value}> : tensor<64xf32>"> }})"#
    )
}

fn scaled(lhs: &str, rhs: &str, scale: &str) -> String {
    format!(
        r#"__mlir_op::<"accel.mul", Row<64>>({lhs}, {rhs}, attributes = {{ "scale": __mlir_attr::<"{scale}"> }})"#
    )
}

fn sum(lhs: &str, rhs: &str) -> String {
    format!(r#"__mlir_op::<"accel.add", Row<64>>({lhs}, {rhs})"#)
}

/// Checks what the program prints, and gives the kernel after canonicalization.
fn canonical(body: &str, output: &str) -> String {
    let program = kernel(body);
    program.prints(&["canonicalize", LOWER], output);
    function(&program.module(&["canonicalize"]), "kernel").to_owned()
}

#[test]
fn the_example_is_lowered_to_linalg() {
    let program = WithPlugin::new("accel", &example("accel"));
    program.prints(&[LOWER], "[[18,24],[30,36]]\n");
    let written = program.module(&[]);
    assert!(
        written.contains(" in_place = true : tensor<2x2xf32>") && written.contains(" scale = 1.5"),
        "{written}"
    );
    let lowered = program.module(&[LOWER]);
    assert!(lowered.contains("linalg.add") && !lowered.contains("accel."), "{lowered}");
}

#[test]
fn a_pass_reports_encodings_and_cycles() {
    let in_place =
        r#"__mlir_op::<"accel.add", _>(twice, x, attributes = { "in_place": __mlir_attr::<"true"> })"#;
    let run = kernel(&format!("let twice = {};\n{in_place}", sum("x", "x")))
        .rokc("run", &["accel-report-cycles", LOWER]);
    run.prints("9.0\n").says("encoding 16, 14 cycles").says("encoding 17, 14 cycles");
}

#[test]
fn shapes_that_differ_are_an_error_at_the_call() {
    let run = kernel(&sum("x", "all::<8>(1.0)")).rokc("check", &[]);
    run.exits(1).says("must be `Row<64>`, but its type is `Row<8>`").says("main.rok:20:");
}

#[test]
fn the_verifier_speaks_at_the_call() {
    kernel(&scaled("x", "x", "0.0"))
        .rokc("check", &[])
        .exits(1)
        .says("must be positive")
        .says("main.rok:20:");
}

#[test]
fn its_catalogue_gives_the_nearest_name() {
    kernel(r#"__mlir_op::<"accel.adds", _>(x, x)"#)
        .rokc("check", &[])
        .exits(1)
        .says("did you mean `accel.add`?");
}

#[test]
fn constants_fold() {
    let folded =
        canonical(&scaled(&sum(&constant("1.0"), &constant("2.0")), &constant("4.0"), "0.5"), "6.0\n");
    assert!(folded.contains("dense<6.0") && !folded.contains("accel."), "{folded}");
}

#[test]
fn only_negative_zero_folds_away() {
    assert!(!canonical(&sum("x", &constant("-0.0")), "3.0\n").contains("accel.add"));
    assert!(canonical(&sum("x", &constant("0.0")), "3.0\n").contains("accel.add"));
}

#[test]
fn a_sum_of_one_value_becomes_a_product() {
    let doubled = canonical(&sum("x", "x"), "6.0\n");
    assert!(
        doubled.contains("dense<2.0") && doubled.contains("accel.mul") && !doubled.contains("accel.add"),
        "{doubled}"
    );
}

/// One pattern drops the scale, and only then can the pattern of higher benefit match.
#[test]
fn patterns_reach_a_fixed_point_and_the_higher_benefit_wins() {
    let fused = canonical(
        &format!("let square = {};\n{}", scaled("x", "x", "1.0"), sum("square", "square")),
        "18.0\n",
    );
    assert_eq!(fused.matches("accel.").count(), 1, "{fused}");
    assert!(fused.contains("scale = 2.0"), "{fused}");
}

const STRUCTS: &str = r##"
#[mlir_type(f"!accel.struct<{A}, {B}>")]
struct Pair<A, B>;

#[inline(never)]
fn pair<A, B>(a: A, b: B) -> Pair<A, B> {
    unsafe { __mlir_op::<"accel.make_struct", _>(a, b) }
}

unsafe fn spaced(count: i32) -> __mlir_type<"!accel.struct< i32 , f64 >"> {
    __mlir_op::<"accel.make_struct", _>(count, 0.5)
}

unsafe fn count_of(whole: __mlir_type<"!accel.struct<i32,f64>">) -> i32 {
    __mlir_op::<"accel.member", _>(whole, attributes = { "index": __mlir_attr::<"0"> })
}
"##;

#[test]
fn structs_nest_and_pass_through_calls_and_loops() {
    let main = r#"fn main() { unsafe {
        let counter = spaced(0);
        for _step in 0..5 { counter = spaced(count_of(counter) + 2); }
        println(f"{count_of(counter)}");
        let nested = pair(pair(1, 2.0), all::<4>(7.0));
        show(__mlir_op::<"accel.member", Row<4>>(nested, attributes = { "index": __mlir_attr::<"1"> }));
    } }"#;
    WithPlugin::new("accel", &format!("{PRELUDE}{STRUCTS}{main}")).prints(&[LOWER], "10\n7.0\n");
}

#[test]
fn a_struct_that_has_a_lowering_is_stored_in_fields_lists_sums_and_closures() {
    let main = r#"
    type Both = Pair<i8, Row<4>>;
    struct Named { tag: u8; both: Both; }

    fn report(both: Both) { unsafe {
        print(__mlir_op::<"accel.member", i8>(both, attributes = { "index": __mlir_attr::<"0"> }));
        show(__mlir_op::<"accel.member", Row<4>>(both, attributes = { "index": __mlir_attr::<"1"> }));
    } }

    fn main() {
        let kept: List<Named> = [];
        for tag in 1u8..4 { kept.push(Named { tag, both: pair(tag as i8, all::<4>(5.0)) }); }
        let maybe: List<Both | none> = [none, kept[1].both];
        let last = black_box(kept[2].both);
        let later = black_box(|| report(last));
        rok::bare::gc::collect();
        _ = black_box(all::<4>(9.0));
        report(kept[0].both);
        for each in maybe { if let both: Both = each { report(both); } }
        later();
    }"#;
    let program = WithPlugin::new("accel", &format!("{PRELUDE}{STRUCTS}{main}"));
    program.prints(&[LOWER], "15.0\n25.0\n35.0\n");
    program.rokc("check", &[]).exits(1).says("cannot be stored");
}

#[test]
fn structs_of_other_members_are_other_types() {
    let main = r#"fn main() { unsafe {
        count_of(__mlir_op::<"accel.make_struct", __mlir_type<"!accel.struct<i32, f32>">>(1, 0.5f32));
    } }"#;
    WithPlugin::new("accel", &format!("{PRELUDE}{STRUCTS}{main}"))
        .rokc("check", &[])
        .exits(1)
        .says("!accel.struct<i32, f64>");
}
