//! Hand-built MIR, from the worker process to a running executable.

mod build;

use build::*;
use rok_backend::Backend;
use rok_diagnostics::Severity;
use rok_ir::Type::*;
use rok_ir::*;

/// One test, because a worker that is forked beside another test's thread could inherit a held lock.
#[test]
fn hand_built_programs() {
    a_loop_sums_through_block_parameters_and_collected_memory();
    a_function_in_a_table_gives_several_results();
    a_switch_passes_a_saturated_float_to_c();
    a_failed_check_panics_with_its_place();
    a_crash_names_its_function_and_the_next_request_succeeds();
}

fn a_loop_sums_through_block_parameters_and_collected_memory() {
    let outcome = run_every_way(|vary| {
        let mut main = FunctionBuilder::main();
        vary(&mut main);
        let [zero, one, ten, size] = [0, 1, 10, 96].map(|bits| main.constant(bits, I64));
        let base = main.value(Op::Allocate { size, is_scanned: true }, Ptr);
        let ((body, params), (done, _)) = (main.block(&[I64]), main.block(&[]));
        main.end(Terminator::Jump(edge(body, &[zero])));
        let address =
            main.value(Op::ElementAddress { base, index: params[0], stride: 8, is_in_bounds: true }, Ptr);
        let before = main.value(Op::Load { address, access: access(0, 8) }, I64);
        let value = main.value(Op::Binary(BinaryOp::Add, before, params[0]), I64);
        main.push(Op::Store { address, value, access: access(8, 8) }, &[]);
        let next = main.value(Op::Binary(BinaryOp::AddSignedExact, params[0], one), I64);
        let condition = main.value(Op::Compare(Comparison::LessSigned, next, ten), Bool);
        main.end(Terminator::Branch { condition, then: edge(body, &[next]), otherwise: edge(done, &[]) });
        main.push(Op::KeepAlive(base), &[]);
        let sum = main.value(Op::Load { address: base, access: access(80, 4) }, I32);
        let sum = main.value(Op::Opaque(sum), I32);
        program(vec![main.returning(&[sum])])
    });
    assert_eq!(outcome.status.code(), Some(45));
}

fn a_function_in_a_table_gives_several_results() {
    let outcome = run_every_way(|vary| {
        let (mut add, params) = FunctionBuilder::new("case::add<\"i8\">", &[I8, I8], &[I8, Bool]);
        vary(&mut add);
        let sum = add.push(Op::Overflowing(OverflowingOp::AddUnsigned, params[0], params[1]), &[I8, Bool]);
        let mut main = FunctionBuilder::main();
        let table = main.value(Op::AddressOf(Address::Global(GlobalId(0))), Ptr);
        let callee = main.value(Op::Load { address: table, access: access(39 * 16 + 8, 8) }, Ptr);
        let operand = main.value(Op::Load { address: table, access: access(32, 1) }, I8);
        let results = main.push(
            Op::CallIndirect { callee, arguments: [operand, operand][..].into(), c_signature: None },
            &[I8, Bool],
        );
        main.push(Op::Assert { condition: results[1], message: "no overflow".into() }, &[]);
        let code = main.value(Op::Cast(CastOp::ZeroExtend, results[0]), I32);
        let pointers = (0..40).map(|index| (index * 16 + 8, Address::Function(FunctionId(0)))).collect();
        let data = Some(GlobalData { bytes: vec![140; 640], pointers });
        let globals = vec![Global { symbol: "table".into(), align: 8, is_mutable: true, data }];
        Program { globals, ..program(vec![add.returning(&sum), main.returning(&[code])]) }
    });
    assert_eq!(outcome.status.code(), Some(280 - 256));
}

fn a_switch_passes_a_saturated_float_to_c() {
    let outcome = run_every_way(|vary| {
        let putchar = declaration("putchar", &[I32], &[I32], Linkage::Imported(CSignature::default()));
        let mut main = FunctionBuilder::main();
        vary(&mut main);
        let [huge, nan] = [1e20, f64::NAN].map(|float| main.constant(float.to_bits(), F64));
        let [most, zero] = [huge, nan].map(|float| main.value(Op::Cast(CastOp::FloatToSigned, float), I32));
        let (value, (join, params)) = (main.constant(200, I8), main.block(&[I32]));
        let cases = vec![(3, edge(join, &[zero])), (200, edge(join, &[most]))];
        main.end(Terminator::Switch { value, cases, otherwise: edge(join, &[zero]) });
        let (to, size) = (main.slot(16), main.constant(4, I64));
        let from = main.value(Op::AddressOf(Address::Global(GlobalId(0))), Ptr);
        main.push(Op::Copy { to, from, size, may_overlap: false, alias_class: None }, &[]);
        let mask = main.value(Op::Load { address: to, access: access(0, 1) }, I32);
        let letter = main.value(Op::Binary(BinaryOp::Xor, params[0], mask), I32);
        main.push(Op::Call { callee: FunctionId(0), arguments: [letter][..].into() }, &[I32]);
        let bytes = (i32::MAX ^ i32::from(b'k')).to_le_bytes().into();
        let data = Some(GlobalData { bytes, pointers: vec![] });
        let globals = vec![Global { symbol: "mask".into(), align: 1, is_mutable: false, data }];
        Program { globals, ..program(vec![putchar, main.returning(&[zero])]) }
    });
    assert_eq!((outcome.status.code(), outcome.stdout), (Some(0), b"k".into()));
}

fn a_failed_check_panics_with_its_place() {
    let outcome = run_every_way(|vary| {
        let mut main = FunctionBuilder::main();
        vary(&mut main);
        let (condition, zero) = (main.constant(0, Bool), main.constant(0, I32));
        main.push(Op::Assert { condition, message: "it \"broke\"".into() }, &[]);
        program(vec![main.returning(&[zero])])
    });
    let stderr = String::from_utf8(outcome.stderr).unwrap();
    assert_eq!(outcome.status.code(), Some(101));
    assert!(stderr.contains("case.rok:2:5") && stderr.contains("it \"broke\""), "{stderr}");
}

fn a_crash_names_its_function_and_the_next_request_succeeds() {
    let functions = ["first", "second", "culprit", "last"].map(|name| {
        let (mut function, _) = FunctionBuilder::new(name, &[], &[]);
        function.function.linkage = Linkage::Exported(CSignature::default());
        if name == "culprit" {
            let name = "llvm.amdgcn.s.barrier".into();
            function.push(Op::LlvmIntrinsic { name, arguments: Values::new() }, &[]);
        }
        function.returning(&[])
    });
    let backend = Backend::start();
    let compile = |functions: &[Function]| {
        backend.compile(&program(functions.into()), &CodegenOptions::default(), &[Artifact::Object])
    };
    let Compiled { diagnostics, artifacts, .. } = compile(&functions);
    assert_eq!((diagnostics.len(), diagnostics[0].severity, artifacts.len()), (1, Severity::Bug, 0));
    assert!(diagnostics[0].message.contains("`culprit`"), "{diagnostics:?}");
    assert_eq!(compile(&functions[..2]).artifacts.len(), 1);
}
