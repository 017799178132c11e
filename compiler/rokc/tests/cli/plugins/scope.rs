//! The `scope` dialect: regions, terminators, outlining and inlining.

use super::{WithPlugin, example, function};

const OUTPUT: &str = "inside\n13 42\n";

fn nested_scopes() -> WithPlugin {
    WithPlugin::new("scope", &example("scope"))
}

fn check(statement: &str) -> crate::sandbox::Run {
    let source = format!("use rok::bare::mlir::__mlir_op;\nfn main() {{ unsafe {{\n{statement};\n}} }}\n");
    WithPlugin::new("scope", &source).rokc("check", &[]).exits(1).says("main.rok:3:")
}

#[test]
fn each_scope_is_outlined_with_its_attributes_and_outer_values() {
    let program = nested_scopes();
    program.prints(&["outline-scope"], OUTPUT);
    let module = program.module(&["outline-scope"]);
    let outer = function(&module, "sum_and_product_scope_0");
    assert!(
        outer.contains("(%arg0: i32, %arg1: i32) -> (i32, i32) attributes {scope.core = \"vector\"}"),
        "{outer}"
    );
    assert!(outer.contains("sum_and_product_scope_1"), "{outer}");
    assert!(function(&module, "sum_and_product_scope_1").contains("no_inline"));
    assert!(!module.contains("scope.scope"));
}

#[test]
fn an_undeclared_attribute_is_kept_unless_it_is_a_near_miss() {
    let program = WithPlugin::new("scope", &example("scope").replace("scope.core", "tcore_type"));
    let module = program.module(&["outline-scope"]);
    assert!(function(&module, "sum_and_product_scope_0").contains("{tcore_type = \"vector\"}"), "{module}");
    let misspelt = WithPlugin::new("scope", &example("scope").replace("no_inline", "noinline"));
    misspelt.rokc("check", &[]).exits(1).says("did you mean `no_inline`?");
}

#[test]
fn an_outlined_function_takes_a_name_that_is_free() {
    let taken = "#[inline(never)]\nfn sum_and_product_scope_0() -> i32 { unsafe { __mlir_op::<\"arith.addi\", _>(3, 3) } }\n";
    let program = WithPlugin::new(
        "scope",
        &(example("scope").replace("(6, 7)", "(sum_and_product_scope_0(), 7)") + taken),
    );
    program.prints(&["outline-scope"], OUTPUT);
    assert!(function(&program.module(&["outline-scope"]), "sum_and_product_scope_2").contains("no_inline"));
}

#[test]
fn inlining_leaves_a_scope_that_has_no_inline() {
    let program = nested_scopes();
    assert_eq!(program.module(&["inline-scope"]).matches("scope.scope").count(), 1);
    program
        .rokc("run", &["inline-scope"])
        .exits(1)
        .says("`scope.scope` cannot be compiled: nothing lowered it")
        .says("main.rok:12:");
    program.prints(&["inline-scope", "outline-scope"], OUTPUT);
}

#[test]
fn inlining_can_be_forced() {
    let program = nested_scopes();
    assert!(!program.module(&["inline-scope{force-inline=true}"]).contains("scope.scope"));
    program.prints(&["inline-scope{force-inline=true}"], OUTPUT);
}

#[test]
fn a_scope_has_the_effects_of_its_body() {
    let unused = r#"use rok::bare::mlir::__mlir_op;
        fn main() { unsafe {
            __mlir_op::<"scope.scope", i32>(regions = [|| { __mlir_op::<"scope.return", ()>(1); }]);
            __mlir_op::<"scope.scope", ()>(regions = [|| { println("kept"); __mlir_op::<"scope.return", ()>(); }]);
        } }"#;
    let program = WithPlugin::new("scope", unused);
    assert_eq!(program.module(&["canonicalize"]).matches("scope.scope").count(), 1);
    program.prints(&["canonicalize", "outline-scope"], "kept\n");
}

#[test]
fn its_region_is_checked() {
    check(r#"__mlir_op::<"scope.scope", ()>(regions = [|| {}])"#)
        .says("must end with the terminator `scope.return`");
    check(r#"__mlir_op::<"scope.scope", ()>(regions = [|_x: i32| { __mlir_op::<"scope.return", ()>(); }])"#)
        .says("no block arguments");
    check(r#"__mlir_op::<"scope.scope", i32>(regions = [|| { __mlir_op::<"scope.return", ()>(1.0); }])"#)
        .says("invalid `scope.scope`");
    check(r#"__mlir_op::<"scope.return", ()>()"#).says("outside a region");
}

#[test]
fn an_editor_is_served_with_a_plugin_and_a_dependency_and_past_a_crash() {
    // `tools/setup --test` puts pygls there.
    let python = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/venv/bin/python");
    let WithPlugin { sandbox, .. } = WithPlugin::new("scope", "");
    sandbox.write("shapes/src/lib.rok", "pub fn area() {}\n");
    let mut command = sandbox.command(python);
    command.args(["-c", include_str!("../editor.py"), env!("CARGO_BIN_EXE_rokc"), "lsp", "--cfg=loud"]);
    sandbox
        .finish(command.args(["--extern=shapes=shapes", "--load-mlir-plugin=scope", "-Aunused"]), "")
        .exits(0);
}
