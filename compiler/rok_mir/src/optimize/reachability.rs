//! Which functions and globals a program needs, and programs with only those.

use rok_ir::{Address, Body, Function, FunctionId, Global, GlobalId, Linkage, Op, Program};
use rustc_hash::{FxHashMap, FxHashSet};

fn rename_in_op(op: &mut Op, rename: &impl Fn(Address) -> Address) {
    let function = |function: &mut FunctionId| {
        if let Address::Function(renamed) = rename(Address::Function(*function)) {
            *function = renamed;
        }
    };
    match op {
        Op::AddressOf(address) => *address = rename(*address),
        Op::Call { callee, .. } => function(callee),
        Op::Hatch(hatch) => hatch.functions.iter_mut().for_each(function),
        _ => {}
    }
}

fn named_by(program: &Program, item: Address) -> Vec<Address> {
    let mut named = vec![];
    match item {
        Address::Global(global) => {
            let data = program.globals[global.index()].data.iter();
            named.extend(data.flat_map(|data| &data.pointers).map(|(_, address)| *address));
        }
        Address::Function(function) => program.functions[function.index()].body.iter().for_each(|body| {
            body.walk(|instruction| match &instruction.op {
                Op::AddressOf(address) => named.push(*address),
                Op::Call { callee, .. } => named.push(Address::Function(*callee)),
                Op::Hatch(hatch) => named.extend(hatch.functions.iter().copied().map(Address::Function)),
                _ => {}
            });
        }),
    }
    named
}

/// What the roots reach, each after what it names, but for cycles.
fn postorder(roots: Vec<Address>, mut named_by: impl FnMut(Address) -> Vec<Address>) -> Vec<Address> {
    let (mut order, mut seen) = (vec![], FxHashSet::default());
    let mut stack = vec![(None, roots.into_iter())];
    while let Some((item, remaining)) = stack.last_mut() {
        match remaining.find(|next| seen.insert(*next)) {
            Some(next) => stack.push((Some(next), named_by(next).into_iter())),
            None => {
                order.extend(*item);
                stack.pop();
            }
        }
    }
    order
}

fn functions_where(program: &Program, is_wanted: impl Fn(&Function) -> bool) -> Vec<Address> {
    let functions = (0..).map(FunctionId).zip(&program.functions);
    functions.filter(|(_, function)| is_wanted(function)).map(|(id, _)| Address::Function(id)).collect()
}

/// The functions and globals that calls of the roots may use.
pub fn reached_from(program: &Program, roots: &[FunctionId]) -> Vec<Address> {
    postorder(roots.iter().copied().map(Address::Function).collect(), |item| named_by(program, item))
}

fn only_functions(items: Vec<Address>) -> Vec<FunctionId> {
    let function = |item| if let Address::Function(function) = item { Some(function) } else { None };
    items.into_iter().filter_map(function).collect()
}

pub fn exports(program: &Program) -> Vec<FunctionId> {
    only_functions(functions_where(program, |function| matches!(function.linkage, Linkage::Exported(_))))
}

/// The functions that no other names.
pub fn uncalled(program: &Program) -> Vec<FunctionId> {
    let mut all = functions_where(program, |function| function.body.is_some());
    let mut named = FxHashSet::default();
    all.iter()
        .for_each(|item| named.extend(named_by(program, *item).into_iter().filter(|other| other != item)));
    all.retain(|function| !named.contains(function));
    only_functions(all)
}

pub fn callees_first(program: &Program, roots: &[FunctionId]) -> Vec<FunctionId> {
    only_functions(reached_from(program, roots))
}

pub fn remove_unreached(program: &mut Program) {
    let kept = reached_from(program, &exports(program));
    let mut functions: Vec<_> = program.functions.drain(..).map(Some).collect();
    let mut globals: Vec<_> = program.globals.drain(..).map(Some).collect();
    fill(program, &kept, |id| functions[id.index()].take(), |id| globals[id.index()].take());
}

/// The functions that hold an escape-hatch op, and declarations of whatever else they name.
pub fn only_hatch_functions(program: &Program) -> Program {
    let has_hatch = |function: &Function| function.body.as_ref().is_some_and(Body::has_hatch);
    let roots = functions_where(program, has_hatch);
    if roots.is_empty() {
        return Program::default();
    }
    let kept = postorder(roots, |item| match item {
        Address::Function(id) if !has_hatch(&program.functions[id.index()]) => vec![],
        _ => named_by(program, item),
    });
    let function = |id: FunctionId| {
        let function = program.functions[id.index()].clone();
        Some(if has_hatch(&function) { function } else { Function { body: None, ..function } })
    };
    let mut part = program.without_items();
    fill(&mut part, &kept, function, |id| Some(program.globals[id.index()].clone()));
    part
}

/// Adds the items to a program that has none, and gives them their new numbers.
fn fill(
    program: &mut Program,
    items: &[Address],
    mut function: impl FnMut(FunctionId) -> Option<Function>,
    mut global: impl FnMut(GlobalId) -> Option<Global>,
) {
    let mut renamed = FxHashMap::default();
    for &item in items {
        match item {
            Address::Function(id) => {
                renamed.insert(item, Address::Function(FunctionId(program.functions.len() as u32)));
                program.functions.extend(function(id));
            }
            Address::Global(id) => {
                renamed.insert(item, Address::Global(GlobalId(program.globals.len() as u32)));
                program.globals.extend(global(id));
            }
        }
    }
    let rename = |item| renamed[&item];
    for body in program.functions.iter_mut().filter_map(|function| function.body.as_mut()) {
        body.walk_mut(|instruction| rename_in_op(&mut instruction.op, &rename));
    }
    for (_, address) in program
        .globals
        .iter_mut()
        .filter_map(|global| global.data.as_mut())
        .flat_map(|data| &mut data.pointers)
    {
        *address = rename(*address);
    }
}
