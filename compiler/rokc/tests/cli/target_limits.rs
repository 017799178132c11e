//! Valid ops that only code generation can refuse. Each is an error at its call.

use crate::sandbox::Sandbox;

fn with_call(call: &str) -> Sandbox {
    let source = format!(
        "use rok::bare::mlir::{{__mlir_op, __mlir_attr}};\n\
         fn main() {{\n\
             let n = rok::core::hint::black_box(255u32);\n\
             let result: u32 = unsafe {{ {call} }};\n\
             println(f\"{{result}}\");\n\
         }}\n"
    );
    Sandbox::with(&[("main.rok", &source)])
}

fn intrinsic(name: &str) -> Sandbox {
    with_call(&format!(
        r#"__mlir_op::<"llvm.call_intrinsic", _>(n, n, attributes = {{ "intrin": __mlir_attr::<"\"{name}\""> }})"#
    ))
}

#[track_caller]
fn is_refused(sandbox: &Sandbox, words: &str) {
    for level in ["-O0", "-O2"] {
        sandbox.run(&format!("rokc build {level} main.rok -o out")).exits(1).says(words).says("main.rok:4:");
    }
    assert_eq!(sandbox.files(), ["main.rok"]);
}

#[test]
fn an_intrinsic_needs_a_cpu_that_has_it() {
    let sandbox = intrinsic("llvm.x86.bmi.pdep.32");
    is_refused(&sandbox, "the target CPU has no instruction for `llvm.x86.bmi.pdep.32`");
    sandbox.run("rokc emit --emit=asm main.rok -C target-cpu=haswell").exits(0).shows("pdep");
}

#[test]
fn an_unknown_intrinsic_is_named() {
    is_refused(
        &intrinsic("llvm.nonsense"),
        "`llvm.call_intrinsic` cannot be compiled: could not find LLVM intrinsic",
    );
}

#[test]
fn bad_assembly_is_an_error() {
    let attributes =
        r#""asm_string": __mlir_attr::<"\"frobnicate $0\"">, "constraints": __mlir_attr::<"\"=r,0\"">"#;
    is_refused(
        &with_call(&format!(r#"__mlir_op::<"llvm.inline_asm", _>(n, attributes = {{ {attributes} }})"#)),
        "frobnicate",
    );
}

#[test]
fn what_only_llvm_rejects_is_an_error() {
    is_refused(
        &with_call(r#"__mlir_op::<"llvm.intr.bswap", u8>(n as u8) as u32"#),
        "`llvm.intr.bswap` cannot be compiled",
    );
}
