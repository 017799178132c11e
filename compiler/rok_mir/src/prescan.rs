//! A quick look at the package's typed bodies, which tells `check` whether it must instantiate anything.

use rok_hir::{DefId, DefKind, Name};
use rok_types::typed::ExprKind;
use rok_types::{Db, Instance, Ty, TyKind};
use rustc_hash::FxHashMap;

use crate::layout::Layouts;
use crate::limits::MAX_VALUE_SIZE;
use crate::roots::local_functions;

/// Whether some instance may hold an escape-hatch op, refute a presumption, or pass a limit.
pub fn may_have_instance_errors(db: &dyn Db) -> bool {
    // The standard library has no escape-hatch op, but any other package may.
    let is_foreign = |def: &DefId| !def.is_local(db) && !def.is_in_stdlib(db);
    if rok_hir::dependency_defs(db).iter().chain(rok_hir::all_impls(db)).any(is_foreign) {
        return true;
    }
    let (mut layouts, mut calls) = (Layouts::new(db), GenericCalls::default());
    for caller in local_functions(db) {
        let body = rok_types::check_body(db, caller);
        if !body.presumptions.is_empty() {
            return true;
        }
        for expr in body.exprs.values() {
            match expr.kind {
                ExprKind::Hatch(_) => return true,
                _ if rok_types::shape::holds_deferred(expr.ty) => return true,
                ExprKind::Repeat(_) if is_concrete(expr.ty) && layouts.of(expr.ty).is_err() => return true,
                ExprKind::Call { callee, .. } | ExprKind::Function(callee) if callee.def.is_local(db) => {
                    if callee.args.iter().any(is_large_number) {
                        return true;
                    }
                    calls.add(db, caller, callee);
                }
                _ => {}
            }
        }
    }
    calls.may_grow_without_end()
}

fn is_concrete(ty: Ty) -> bool {
    !(ty.has_params() || ty.has_variables() || ty.has_error() || ty.needs_normalizing())
}

/// As the side of a square array, it could make an oversized value.
fn is_large_number(arg: Ty) -> bool {
    matches!(arg.kind(), TyKind::Integer(number) if number >= (MAX_VALUE_SIZE / 8).isqrt().into())
}

/// A call of a trait's method may run that of any impl, so those of one name count as one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Function(DefId),
    TraitMethod(Name),
}

/// The calls that pass generic parameters on.
#[derive(Default)]
struct GenericCalls {
    /// For each callee, its callers, and whether the call wraps a parameter in something larger.
    callers: FxHashMap<Node, Vec<(Node, bool)>>,
    call_counts: FxHashMap<Node, usize>,
}

fn node(db: &dyn Db, function: DefId) -> Node {
    let is_of_trait = function.parent(db).is_some_and(|parent| match parent.kind(db) {
        DefKind::Impl => rok_hir::impl_data(db, parent).of_trait.is_some(),
        kind => kind == DefKind::Trait,
    });
    if is_of_trait { Node::TraitMethod(function.name(db)) } else { Node::Function(function) }
}

impl GenericCalls {
    fn add(&mut self, db: &dyn Db, caller: DefId, callee: Instance) {
        if callee.args.iter().any(Ty::has_params) {
            let grows =
                callee.args.iter().any(|arg| arg.has_params() && !matches!(arg.kind(), TyKind::Param { .. }));
            let caller = node(db, caller);
            self.callers.entry(node(db, callee.def)).or_default().push((caller, grows));
            *self.call_counts.entry(caller).or_default() += 1;
        }
    }

    /// Takes away the functions that lead to no cycle, and looks for a growing call among the rest.
    fn may_grow_without_end(mut self) -> bool {
        let mut finite: Vec<_> =
            self.callers.keys().copied().filter(|callee| !self.call_counts.contains_key(callee)).collect();
        while let Some(callee) = finite.pop() {
            for (caller, _) in self.callers.remove(&callee).unwrap_or_default() {
                let count = self.call_counts.entry(caller).or_default();
                *count -= 1;
                finite.extend((*count == 0).then_some(caller));
            }
        }
        self.callers.values().flatten().any(|(_, grows)| *grows)
    }
}
