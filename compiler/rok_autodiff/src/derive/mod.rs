//! Writes the two sweeps of each variant.
//!
//! The forward sweep takes the function's parameters and the tape, and gives its results. The reverse sweep takes the
//! tape and the adjoints of the results that vary, and gives those of the parameters that do. It is written first,
//! and the forward sweep then saves just what it has asked for.

mod adjoint;
mod forward;
mod instructions;
mod plan;
mod primals;
mod reverse;
mod scalars;
mod shapes;
mod structured;
mod tape;

use indexmap::{IndexMap, IndexSet};
use rok_ir::{Function, FunctionId, Type};

use crate::activity::Variants;
use crate::request::Context;
use adjoint::Adjoints;
use plan::Plan;

#[derive(Clone, Copy)]
pub struct Sweeps {
    pub forward: FunctionId,
    pub reverse: FunctionId,
}

/// What all the functions of one derivative agree on.
struct Derivation<'d> {
    variants: &'d Variants,
    /// By variant.
    sweeps: IndexMap<usize, Sweeps>,
    adjoints: Adjoints,
    /// The types of the cells, by the numbers that tell them apart at run time.
    cell_types: std::cell::RefCell<IndexSet<Type>>,
}

/// Gives the sweeps of the first variant.
pub fn derive_all(context: &mut Context, variants: &Variants) -> Sweeps {
    let (mut needed, mut plans) = (IndexSet::from([0]), vec![]);
    while let Some(&id) = needed.get_index(plans.len()) {
        let plan = Plan::of(context.types, variants, id);
        needed.extend(plan.calls.values().copied());
        plans.push(plan);
    }
    let adjoints = Adjoints::of(context.types, context.tape, &plans);
    let sweeps = needed.iter().map(|&id| (id, declare(context, variants, id, &adjoints))).collect();
    let derivation = Derivation { variants, sweeps, adjoints, cell_types: Default::default() };
    for (plan, (&id, sweeps)) in plans.iter().zip(&derivation.sweeps) {
        let (reverse, records) = reverse::sweep(context.scope(), &derivation, plan, id);
        let forward = forward::sweep(context.scope(), &derivation, plan, &records);
        for (function, body) in [(sweeps.forward, forward), (sweeps.reverse, reverse)] {
            // The flags of tensors' adjoints are known once the first round has removed trivial parameters.
            let body = context.folded(&context.folded(&body));
            context.program.functions[function.index()].body = Some(body);
        }
    }
    derivation.sweeps[0]
}

fn declare(context: &mut Context, variants: &Variants, id: usize, adjoints: &Adjoints) -> Sweeps {
    let (key, variant) = variants.get_index(id).expect("the analysis made this variant");
    let source = &context.program.functions[key.function.index()];
    let parts = |types: &[Type], varies: &dyn Fn(usize) -> bool| -> Vec<Type> {
        (0..types.len())
            .filter(|at| varies(*at))
            .flat_map(|at| adjoints.part_types(context.types, types[at]))
            .collect()
    };
    let header = || Function {
        name: source.name.clone(),
        inline: source.inline,
        instantiated_by: source.instantiated_by.clone(),
        ..Function::new(source.symbol.clone(), source.span)
    };
    let forward = Function {
        params: [&source.params[..], &[Type::Ptr]].concat(),
        results: source.results.clone(),
        ..header()
    };
    let reverse = Function {
        params: [vec![Type::Ptr], parts(&source.results, &|at| variant.summary.varies(at))].concat(),
        results: parts(&source.params, &|at| key.varies(at)),
        ..header()
    };
    Sweeps { forward: context.declare(forward, "forward"), reverse: context.declare(reverse, "reverse") }
}
