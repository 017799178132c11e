use super::*;

/// A module with one function that returns `1 + 2`, and that sum.
fn sum() -> (Module, Value) {
    let context = Context::create();
    let module = Module::new(context);
    let (body, _) =
        module.builder(Location::unknown(context)).define_function("f", &[], &[Type::index(context)]);
    let sum = (body.number(1) + 2).value;
    func::return_(body, &[sum]);
    (module, sum)
}

fn canonicalize(function: Op) {
    Pipeline::parse(function.context(), func::FUNC, "canonicalize").unwrap().run(function).unwrap();
}

#[test]
#[should_panic(expected = "handle was used after")]
fn an_erased_op_cannot_be_used() {
    let (_module, sum) = sum();
    let op = sum.producer().unwrap();
    op.replace_with(&[op.operand(0)]);
    op.name();
}

#[test]
#[should_panic(expected = "handle was used after")]
fn a_value_inside_an_erased_op_cannot_be_used() {
    let (_module, sum) = sum();
    sum.block().parent().erase();
    sum.ty();
}

#[test]
#[should_panic(expected = "is in use")]
fn an_op_that_is_in_use_cannot_be_erased() {
    let (_module, sum) = sum();
    sum.producer().unwrap().erase();
}

#[test]
#[should_panic(expected = "handle was used after")]
fn a_pass_on_a_function_makes_what_was_inside_it_stale() {
    let (_module, sum) = sum();
    canonicalize(sum.block().parent());
    sum.ty();
}

#[test]
#[should_panic(expected = "handle was used after")]
fn a_pass_on_a_module_makes_its_functions_stale() {
    let (mut module, sum) = sum();
    let function = sum.block().parent();
    module.run_passes("symbol-dce").unwrap();
    function.name();
}

#[test]
#[should_panic(expected = "handle was used after")]
fn a_handle_does_not_outlive_its_module() {
    let (_other, (module, sum)) = (Module::new(Context::create()), sum());
    drop(module);
    sum.ty();
}

#[test]
fn the_handles_that_a_pass_cannot_have_freed_stay_valid() {
    let ((_other, elsewhere), (_module, sum)) = (sum(), sum());
    let function = sum.block().parent();
    canonicalize(function);
    let folded = function.find_all::<arith::Constant>();
    assert_eq!(folded.iter().map(|constant| constant.value().as_integer()).collect::<Vec<_>>(), [Some(3)]);
    assert!(elsewhere.produced_by(arith::ADDI).is_some());
}

#[test]
fn a_view_finds_the_operands_that_its_constructor_was_given() {
    let (module, sum) = sum();
    let (at, grid) = (Builder::after_definition(sum), Type::memref(&[None; 2], sum.ty()));
    let (rows, columns) = (at.index(4), at.index(5));
    let alloc = memref::Alloc::create(at, grid, &[rows, columns], &[]).with_alignment(32);
    assert!(alloc.dynamic_sizes() == [rows, columns] && alloc.symbol_operands().is_empty());
    assert_eq!(alloc.alignment(), Some(32));
    let store = memref::store(at, sum, alloc.result(), &[columns, rows]);
    assert!(store.value() == sum && store.memref() == alloc.result() && store.indices() == [columns, rows]);
    assert!(store.view::<memref::Load>().is_none());
    module.op().verify().unwrap();
}

#[test]
fn integers_may_be_wider_than_a_word() {
    let wide = Type::integer(Context::create(), 100);
    assert_eq!(Attribute::integer(wide, -2).to_string(), "-2 : i100");
    assert_eq!(Attribute::signed_bound(wide, false).to_string(), format!("{} : i100", -(1i128 << 99)));
    assert_eq!(Attribute::signed_bound(wide, true).to_string(), format!("{} : i100", (1i128 << 99) - 1));
}
