//! Checks the IR of optimized tensor code.

use super::rokc;

const PRELUDE: &str = include_str!("prelude.rok");

/// The function called `subject`, once its ops are fused and its buffers have their places.
fn optimized(source: &str) -> String {
    let (_, dump) = rokc(&["build", "-q", "-O2", "--mlir-print-after=rok-place-buffers"], source);
    let is_subject = |function: &&str| function.lines().nth(1).is_some_and(|head| head.contains("subject"));
    dump.split("// -----").find(is_subject).unwrap_or_else(|| panic!("no subject in:\n{dump}")).to_string()
}

#[track_caller]
fn assert_counts(function: &str, expected: &[(&str, usize)]) {
    for (text, count) in expected {
        assert_eq!(function.matches(text).count(), *count, "the count of `{text}` in:\n{function}");
    }
}

const LOOP: &str = "linalg.generic ";
const KERNEL: &str = "call @rok.op.";
const BUFFER: &str = "@rok.tensor.allocate(";

fn with_library(parameters: &str, result: &str, body: &str, arguments: &str) -> String {
    optimized(&format!(
        "use tensor::{{Dyn, Tensor}};\n#[inline(never)]\nfn subject({parameters}) -> {result} {{ {body} }}\n\
         fn main() {{ _ = black_box(subject({arguments})); }}\n"
    ))
}

#[test]
fn two_chained_functions_with_a_branching_closure_become_one_loop() {
    let function = optimized(&format!(
        "{PRELUDE}
        #[inline(never)]
        fn subject(a: Tensor<f32, (1000,)>, b: Tensor<f32, (1000,)>, floor: f32) -> Tensor<f32, (1000,)> {{
            map(add(a, b, a), |x: f32| -> f32 {{ if x < floor {{ floor }} else {{ x * 2.0 }} }})
        }}
        fn main() {{
            let ones = unsafe {{ __mlir_op::<\"tensor.splat\", Tensor<f32, (1000,)>>(1.0f32) }};
            _ = black_box(subject(ones, ones, 3.0));
        }}"
    ));
    assert_counts(
        &function,
        &[(LOOP, 1), (BUFFER, 1), ("arith.addf", 1), ("arith.mulf", 1), ("memref.copy", 0)],
    );
}

#[test]
fn five_library_calls_become_one_loop_with_no_temporary() {
    // A `Dyn` extent may have to stretch, which takes buffers on a path of its own.
    for (shape, counts) in
        [("(4096,)", &[(LOOP, 1), (BUFFER, 1), ("memref.copy", 0)][..]), ("(Dyn,)", &[(LOOP, 1)])]
    {
        let ty = format!("Tensor<f32, {shape}>");
        let arguments = "Tensor::ones([4096]), Tensor::ones([4096])";
        let function =
            with_library(&format!("a: {ty}, b: {ty}"), &ty, "((a * b + 0.5).tanh() - a).abs()", arguments);
        assert_counts(&function, counts);
    }
}

#[test]
fn a_reduction_takes_in_its_producers() {
    let function = with_library("a: Tensor<f32, (4096,)>", "f32", "(a * a + 1.0).sum()", "Tensor::ones()");
    assert_counts(&function, &[(LOOP, 1), (BUFFER, 0)]);
}

#[test]
fn a_transposed_operand_goes_straight_to_the_kernel() {
    let ty = "Tensor<f32, (64, 64)>";
    let function = with_library(&format!("a: {ty}"), ty, "a.transpose().matmul(a)", "Tensor::ones()");
    assert_counts(&function, &[(KERNEL, 1), (BUFFER, 1)]);
}

#[test]
fn a_widened_operand_does_too() {
    let (narrow, wide) = ("Tensor<i8, (64, 64)>", "Tensor<f32, (64, 64)>");
    let (parameters, body) = (format!("x: {wide}, w: {narrow}"), "x.matmul(w.cast::<f32>().transpose())");
    let function = with_library(&parameters, wide, body, "Tensor::ones(), Tensor::ones()");
    assert_counts(&function, &[(KERNEL, 1), (LOOP, 0), (BUFFER, 1)]);
}

#[test]
fn a_temporary_is_freed_and_a_result_is_not() {
    let ty = "Tensor<f32, (64, 64)>";
    let function = with_library(&format!("a: {ty}"), ty, "a.matmul(a).matmul(a)", "Tensor::ones()");
    assert_counts(&function, &[(BUFFER, 2), ("@rok.tensor.free(", 1), ("memref.alloca", 0)]);
}
