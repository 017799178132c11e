//! Calling conventions: rok's own here, and C's in `c`.
//!
//! A rok function's parameters are: the environment of a function value, an `sret` pointer each for a large
//! result and a large error, the arguments, and the caller's location. Its results are: whether the call threw,
//! the result or the error in shared scalars, and the final value of each `ref` parameter that fits in the
//! remaining registers. Any other `ref` argument is passed by address. So is a large argument, read-only.

mod c;

use std::rc::Rc;

use rok_diagnostics::Span;
use rok_ir::{Function, Pointee, Type};
use rok_types::{FunctionType, ParamType, Signature, Ty};

pub use c::{CConvention, CValue, Form};

use crate::layout::{HEAP_ALIGN, Layout, Layouts, POINTER_SIZE, Problem};

/// More results than this would go through memory.
const RESULT_REGISTERS: usize = 3;

pub struct Convention {
    pub params: Vec<Parameter>,
    pub result: Returned,
    /// Of type `Never` where the function does not throw.
    pub error: Returned,
    pub has_environment: bool,
    pub tracks_caller: bool,
    /// The types of the results before those of `ref` parameters.
    pub outcome_types: Vec<Type>,
}

pub struct Parameter {
    pub ty: Ty,
    pub layout: Rc<Layout>,
    pub is_ref: bool,
    pub is_address: bool,
}

pub struct Returned {
    pub ty: Ty,
    pub layout: Rc<Layout>,
    /// Which result carries each of its leaves.
    pub positions: Vec<usize>,
}

impl Convention {
    pub fn of_function(
        layouts: &mut Layouts<'_>,
        signature: &Signature,
        tracks_caller: bool,
    ) -> Result<Convention, Problem> {
        let mut outcome_types = if signature.throws.is_never() { vec![] } else { vec![Type::Bool] };
        let first_shared = outcome_types.len();
        let mut returned = |ty| {
            let layout = layouts.of(ty)?;
            Ok(Returned { ty, positions: share(&mut outcome_types, first_shared, &layout), layout })
        };
        let (result, error) = (returned(signature.result)?, returned(signature.throws)?);
        let mut free = RESULT_REGISTERS.saturating_sub(outcome_types.len());
        let parameter = |&ParamType { ty, is_ref }: &ParamType| {
            let layout = layouts.of(ty)?;
            let demand = if is_ref { layout.leaves().len() } else { 0 };
            let is_address = layout.is_in_memory() || (demand > free && layout.may_go_by_address());
            free = if is_address { free } else { free.saturating_sub(demand) };
            Ok(Parameter { ty, layout, is_ref, is_address })
        };
        let params = signature.params.iter().map(parameter).collect::<Result<_, Problem>>()?;
        Ok(Convention { params, result, error, has_environment: false, tracks_caller, outcome_types })
    }

    pub fn of_value(layouts: &mut Layouts<'_>, ty: FunctionType) -> Result<Convention, Problem> {
        let params = ty.params.iter().map(|ty| ParamType { ty, is_ref: false }).collect();
        let signature = Signature { params, result: ty.result, throws: ty.throws };
        Ok(Convention { has_environment: true, ..Convention::of_function(layouts, &signature, false)? })
    }

    pub fn throws(&self) -> bool {
        !self.error.ty.is_never()
    }

    pub fn result_types(&self) -> impl Iterator<Item = Type> {
        let returned = self.params.iter().filter(|param| param.is_ref && !param.is_address);
        self.outcome_types.iter().copied().chain(returned.flat_map(|param| param.layout.scalar_types()))
    }

    /// Each parameter's type, and what is known of the memory that it points to.
    fn scalar_params(&self) -> Vec<(Type, Option<Pointee>)> {
        let storage = |layout: &Layout| {
            (
                Type::Ptr,
                Some(Pointee { size: layout.size, align: layout.align.min(HEAP_ALIGN), is_exclusive: true }),
            )
        };
        let mut params: Vec<_> = self.has_environment.then_some((Type::Ptr, None)).into_iter().collect();
        params.extend(
            [&self.result.layout, &self.error.layout]
                .into_iter()
                .filter(|layout| layout.is_in_memory())
                .map(|layout| storage(layout)),
        );
        for Parameter { layout, is_address, .. } in &self.params {
            let header =
                |size| (size > 0).then_some(Pointee { size, align: POINTER_SIZE, is_exclusive: false });
            let leaves = layout
                .scalar_types()
                .enumerate()
                .map(|(index, ty)| (ty, header(layout.readable_bytes(index))));
            if *is_address { params.push(storage(layout)) } else { params.extend(leaves) }
        }
        params.extend(self.tracks_caller.then_some((Type::I64, None)));
        params
    }

    pub fn header(&self, symbol: String, span: Span) -> Function {
        let (params, pointees) = self.scalar_params().into_iter().unzip();
        let never_returns = self.result.ty.is_never() && !self.throws();
        let results = self.result_types().collect();
        Function {
            params,
            pointees,
            results,
            never_returns,
            is_cold: never_returns,
            ..Function::new(symbol, span)
        }
    }
}

/// Finds a result for each leaf, from `first` on, and adds those that are lacking.
fn share(results: &mut Vec<Type>, first: usize, layout: &Layout) -> Vec<usize> {
    let mut free: Vec<_> = (first..results.len()).collect();
    let position = |ty| match free.iter().position(|position| results[*position] == ty) {
        Some(index) => free.remove(index),
        None => {
            results.push(ty);
            results.len() - 1
        }
    };
    layout.scalar_types().map(position).collect()
}
