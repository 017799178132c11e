//! `emit`, `ops` and `--mlir-print-after`.

use crate::sandbox::{HELLO, Sandbox};

const WITH_OP: &str = r#"
    use rok::bare::mlir::__mlir_op;
    #[inline(never)]
    fn larger(a: i32, b: i32) -> i32 { unsafe { __mlir_op::<"arith.maxsi", i32>(a, b) } }
    println(larger(1, 2));
"#;

#[test]
fn emit_prints_ops_in_generic_form_for_mlir_opt() {
    let sandbox = Sandbox::with(&[("a.rok", WITH_OP)]);
    let mlir = sandbox.run("rokc emit a.rok").exits(0).shows("\"arith.maxsi\"(%").stdout;
    assert_eq!(sandbox.read("target/debug/build/a.mlir"), mlir);
    sandbox.run("mlir-opt target/debug/build/a.mlir").exits(0).shows("arith.maxsi %");
}

#[test]
fn every_form_has_its_file() {
    let sandbox = Sandbox::with(&[("a.rok", WITH_OP)]);
    sandbox.run("rokc build a.rok --emit=obj,ast,hir,mir,mlir,llvmir,asm").prints("");
    for extension in ["ast", "hir", "mir", "mlir", "ll", "s"] {
        assert!(sandbox.read(&format!("target/debug/build/a.{extension}")).contains("larger"), "{extension}");
    }
    sandbox.run("nm target/debug/build/a.o").shows("T rok_main");
    assert!(!sandbox.path("target/debug/a").exists());
}

#[test]
fn an_output_takes_one_form() {
    let sandbox = Sandbox::with(&[("a.rok", HELLO)]);
    sandbox.run("rokc emit a.rok --emit=llvmir -o -").shows("define");
    sandbox.run("rokc emit a.rok --emit=asm -o a.s").prints("");
    sandbox.run("rokc emit a.rok --emit=asm,obj -o both").exits(2);
    assert_eq!(sandbox.files(), ["a.rok", "a.s"]);
}

#[test]
fn build_is_portable_unless_told_otherwise() {
    let source = "#[inline(never)]\nfn scale(x: f64) -> f64 { x * 1.5 }\n\
        println(scale(rok::std::env::args().len() as f64));";
    let sandbox = Sandbox::with(&[("a.rok", source)]);
    sandbox.run("rokc emit a.rok -O2 --emit=asm").shows("\tmulsd");
    sandbox.run("rokc emit a.rok -O2 --emit=asm -C target-cpu=x86-64-v3").shows("\tvmulsd");
    sandbox.run("rokc emit a.rok -O2 --emit=asm -C target-feature=+avx").shows("\tvmulsd");
}

#[test]
fn the_ir_can_be_seen_between_passes() {
    let sandbox = Sandbox::with(&[("a.rok", WITH_OP)]);
    sandbox.run("rokc run a.rok --mlir-print-after=all").prints("2\n").says("llvm.intr.smax");
}

#[test]
fn a_pass_that_did_not_run_is_pointed_out() {
    let sandbox = Sandbox::with(&[("a.rok", WITH_OP), ("hello.rok", HELLO)]);
    let dump = sandbox.run("rokc run -q a.rok --mlir-print-after=all").stderr;
    let pass = dump.split("IR after ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(!dump.contains("W0751"));
    assert!(!sandbox.run(&format!("rokc run -q a.rok --mlir-print-after={pass}")).stderr.contains("W0751"));
    let slip = sandbox.run(&format!("rokc run -q a.rok --mlir-print-after={pass}s"));
    slip.prints("2\n").says("W0751").says(&format!("did you mean `{pass}`?"));
    sandbox.run("rokc build hello.rok --mlir-print-after=all").exits(0).says("no MLIR pass ran");
}

#[test]
fn ops_lists_and_describes() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run("rokc ops arith.cmp").shows("arith.cmpi").shows("arith.cmpf");
    sandbox.run("rokc ops arith.cmpi").shows("predicate").shows("__mlir_op");
    sandbox.run("rokc ops no.such_thing").exits(1);
}
