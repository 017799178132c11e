//! Compiles a library's own kernels for a level of CPU, as `rok::bare::cpu` asks by two intrinsics of ours.
//!
//! Levels pass vectors in different registers. So all that such a kernel calls is copied, and compiled as it is.

use rok_target::Level;
use rustc_hash::{FxHashMap, FxHashSet};

use super::versions::{add_traits, ask_level};
use crate::ir::{Attribute, Builder, Case, Linkage, Op, Result, Type, llvm};
use crate::pipeline::lowering::Lowering;

/// Gives the number of the highest level that may be used.
const LEVEL: &str = "llvm.rok.level";
/// With the number of a level after it, says that its function runs only on that level.
const REQUIRE: &str = "llvm.rok.require.";

type Functions = FxHashMap<&'static str, Op>;

/// Runs on the LLVM dialect, after the compiler's own kernels have their versions.
pub(in crate::pipeline) fn compile_for_levels(lowering: &mut Lowering) -> Result {
    let calls = lowering.module.op().find_all::<llvm::CallIntrinsic>();
    if !calls.iter().any(|call| call.intrin() == LEVEL || required_level(*call).is_some()) {
        return Ok(());
    }
    lowering.rewrite_module("rok-compile-for-levels", |lowering| {
        let (target, mut roots) = (lowering.settings.target, Vec::new());
        for call in calls {
            if call.intrin() == LEVEL {
                answer(lowering, *call)?;
            } else if let Some(number) = required_level(call).filter(|_| call.results().next().is_none()) {
                roots.extend(call.parent().filter(|_| number > target.level()).map(|root| (number, root)));
                call.erase();
            }
        }
        let levels = || (1..).zip(target.architecture().levels);
        let roots_of =
            |level: usize| roots.iter().filter(move |(number, _)| *number == level).map(|(_, root)| *root);
        levels().for_each(|(number, level)| roots_of(number).for_each(|root| set_level(root, level)));
        let defined = lowering.module.body().ops().filter(|op| op.is(llvm::FUNC) && op.body().is_some());
        let functions: Functions =
            defined.filter_map(|function| Some((function.symbol()?, function))).collect();
        let mut copied = FxHashSet::default();
        for (number, level) in levels() {
            copied.extend(copy_callees(roots_of(number).collect(), level, &functions)?);
        }
        erase_unused(lowering, copied, &functions);
        Ok(())
    })
}

fn required_level(call: llvm::CallIntrinsic) -> Option<usize> {
    call.intrin().strip_prefix(REQUIRE)?.parse().ok()
}

fn answer(lowering: &mut Lowering, call: Op) -> Result {
    let (builder, word) = (Builder::before(call), Type::integer(call.context(), 64));
    if !call.results().map(|result| result.ty()).eq([word]) {
        return Err(call.invalid("the level of a CPU is a `usize`"));
    }
    let level = match lowering.settings.is_portable {
        true => ask_level(lowering, builder),
        false => llvm::mlir_constant(
            builder,
            word,
            Attribute::integer(word, lowering.settings.target.level() as i64),
        ),
    };
    call.replace_with(&[level]);
    Ok(())
}

/// The empty list of features takes the place of the program's own.
fn set_level(function: Op, level: &Level) {
    add_traits(function, &[("target-cpu", level.cpu), ("target-features", "")]);
}

/// Makes the roots call copies for the level, and those too. Gives the functions that were copied.
fn copy_callees(mut pending: Vec<Op>, level: &Level, functions: &Functions) -> Result<FxHashSet<Op>> {
    let mut copied = FxHashSet::default();
    while let Some(caller) = pending.pop() {
        for op in caller.descendants() {
            let Some((name, symbol)) = reference(op) else {
                if op.is(llvm::CALL) && op.results().chain(op.operands()).any(|value| has_vector(value.ty()))
                {
                    return Err(
                        op.unsupported("passing a vector to or from a function value in a `cpu::Kernel`")
                    );
                }
                continue;
            };
            let Some(&callee) = functions.get(symbol).filter(|callee| needs_copy(op, **callee)) else {
                continue;
            };
            let renamed = format!("{symbol}.for.{}", level.cpu);
            if copied.insert(callee) {
                let copy = Builder::after(callee).copy(callee);
                copy.set_attribute("sym_name", Attribute::string(op.context(), &renamed));
                copy.set_attribute("linkage", Linkage::Internal.attribute(op.context()));
                set_level(copy, level);
                pending.push(copy);
            }
            op.set_attribute(name, Attribute::symbol(op.context(), &renamed));
        }
    }
    Ok(copied)
}

/// The attribute by which the op names a function or a global, and that name.
fn reference(op: Op) -> Option<(&'static str, &'static str)> {
    let name = match op.name() {
        llvm::CALL => "callee",
        llvm::MLIR_ADDRESSOF => "global_name",
        _ => return None,
    };
    Some((name, op.attribute(name)?.as_symbol()?))
}

fn needs_copy(user: Op, function: Op) -> bool {
    let traits = function.attribute("passthrough").map(Attribute::elements).unwrap_or_default();
    let has = |name: &str| {
        traits.iter().any(|each| each.elements().first().unwrap_or(each).as_string() == Some(name))
    };
    if function.attribute("function_type").and_then(Attribute::as_type).is_some_and(has_vector) {
        // Code of any level may call what an address points to.
        return user.is(llvm::CALL);
    }
    !has("target-cpu") && !has("cold")
}

fn has_vector(ty: Type) -> bool {
    ty.to_string().contains("vector<")
}

/// An original may hold instructions that only its copies can have. LLVM removes nothing at `-O0`.
fn erase_unused(lowering: &Lowering, mut unused: FxHashSet<Op>, functions: &Functions) {
    unused.retain(|function| function.attribute("linkage").and_then(Linkage::of) != Some(Linkage::External));
    let mut pending: Vec<Op> = lowering.module.body().ops().filter(|op| !unused.contains(op)).collect();
    while let Some(user) = pending.pop() {
        let named = user.descendants().into_iter().filter_map(|op| functions.get(reference(op)?.1));
        pending.extend(named.filter(|function| unused.remove(*function)));
    }
    unused.into_iter().for_each(Op::erase);
}
