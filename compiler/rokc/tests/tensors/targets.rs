//! The kernels and the polynomials are right for narrower vectors than this CPU's, and without fused multiply-add.

use std::fs;
use std::path::Path;

use super::rokc;

fn check_case(name: &str, cpu: &str) {
    let case = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rok-tests/cases/tensor").join(name);
    let read = |extension| fs::read_to_string(case.with_extension(extension)).unwrap();
    let (printed, _) = rokc(&["run", "-q", "-O2", "-C", &format!("target-cpu={cpu}")], &read("rok"));
    assert_eq!(printed, read("stdout"), "{name} for {cpu}");
}

#[test]
fn baseline() {
    check_case("matmul_sizes", "x86-64");
    check_case("matmul_small_sizes", "x86-64");
    check_case("accuracy", "x86-64");
    check_case("../quant/products", "x86-64");
    check_case("unusual_pixels", "x86-64");
}

#[test]
fn avx2() {
    let cpu = if is_x86_feature_detected!("avx2") { "x86-64-v3" } else { "x86-64-v2" };
    check_case("matmul_sizes", cpu);
    check_case("matmul_small_sizes", cpu);
    check_case("products", cpu);
    check_case("../quant/products", cpu);
    check_case("unusual_pixels", cpu);
}

#[test]
fn a_program_for_any_cpu_has_vector_math_for_each_width() {
    let source = "use tensor::Tensor;\n_ = black_box(black_box(Tensor::<f32, (1000,)>::ones()).pow(1.7));";
    let (code, _) = rokc(&["emit", "-q", "-O2", "--emit=llvmir"], source);
    for function in ["_ZGVbN4vv_powf", "_ZGVdN8vv_powf", "_ZGVeN16vv_powf"] {
        // One call is for a lone element.
        let calls =
            code.lines().filter(|line| line.contains("call ") && line.contains(&format!("@{function}(")));
        assert!(calls.count() > 1, "{function} in:\n{code}");
    }
}
