//! Visiting the nodes and the types of a typed body.

use crate::typed::*;
use crate::{Ty, Tys};

impl ExprKind {
    /// Calls `visit` on each expression directly within this one, in the order of evaluation.
    pub fn for_each_child(&self, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        let mut all = |children: &[ExprId]| children.iter().copied().for_each(&mut visit);
        match self {
            Literal(_)
            | Local(_)
            | Static(_)
            | Const(_)
            | TypeConstant(_)
            | Function(_)
            | Continue { .. }
            | Context
            | Error => {}
            Repeat(value)
            | Field { base: value, .. }
            | Unary(_, value)
            | Successor(value)
            | Cast(value)
            | Convert { value, .. }
            | Ref(value)
            | Yield(value)
            | Let { value, .. }
            | Matches { value, .. }
            | Loop { body: value, .. }
            | Throw(value) => all(&[*value]),
            Element { base: first, index: second }
            | Binary(_, first, second)
            | Assign { place: first, value: second }
            | Generator { body: first, finished: second, .. }
            | Finally { body: first, cleanup: second } => all(&[*first, *second]),
            Construct { fields, .. } => fields.iter().for_each(|(_, value)| all(&[*value])),
            Array(values) | Call { args: values, .. } => all(values),
            CallValue { callee: first, args: others } | MemRefFromRaw { pointer: first, extents: others } => {
                all(&[*first]);
                all(others);
            }
            Closure(closure) => all(&[closure.body]),
            Block { statements, tail, .. } => [&statements[..], tail.as_slice()].into_iter().for_each(all),
            If { condition, then, otherwise } => {
                [&[*condition, *then], otherwise.as_slice()].into_iter().for_each(all)
            }
            Match { scrutinee: first, arms } | Catch { body: first, arms, .. } => {
                all(&[*first]);
                arms.iter()
                    .for_each(|arm| [arm.guard.as_slice(), &[arm.body]].into_iter().for_each(&mut all));
            }
            Break { value, .. } | Return(value) => all(value.as_slice()),
            Hatch(hatch) => {
                hatch.arguments.iter().for_each(|argument| all(&[argument.value]));
                hatch.regions.iter().flatten().for_each(|region| all(&[region.body]));
            }
        }
    }

    /// The patterns directly within this expression.
    pub fn patterns(&self) -> Vec<PatternId> {
        match self {
            ExprKind::Let { pattern, .. } | ExprKind::Matches { pattern, .. } => vec![*pattern],
            ExprKind::Match { arms, .. } | ExprKind::Catch { arms, .. } => {
                arms.iter().map(|arm| arm.pattern).collect()
            }
            _ => vec![],
        }
    }
}

impl PatternKind {
    pub fn for_each_child(&self, mut visit: impl FnMut(PatternId)) {
        match self {
            PatternKind::Binding { inner: Some(inner), .. }
            | PatternKind::Rest { inner, .. }
            | PatternKind::TypeTest { inner, .. } => visit(*inner),
            PatternKind::Variant { fields, .. } => fields.iter().for_each(|(_, field)| visit(*field)),
            PatternKind::Or(alternatives) => alternatives.iter().copied().for_each(visit),
            _ => {}
        }
    }
}

fn convert_all(list: &mut Tys, convert: &mut impl FnMut(Ty) -> Ty) {
    *list = list.map(convert);
}

impl Expr {
    /// Replaces every type that this one node holds.
    pub(crate) fn map_types(&mut self, mut convert: impl FnMut(Ty) -> Ty) {
        self.ty = convert(self.ty);
        match &mut self.kind {
            ExprKind::Const(instance)
            | ExprKind::Function(instance)
            | ExprKind::Call { callee: instance, .. } => convert_all(&mut instance.args, &mut convert),
            ExprKind::TypeConstant(ty) | ExprKind::Catch { error: ty, .. } => *ty = convert(*ty),
            ExprKind::Convert { layers, .. } => convert_all(layers, &mut convert),
            ExprKind::Hatch(hatch) => {
                convert_all(&mut hatch.name.parts, &mut convert);
                hatch
                    .attributes
                    .iter_mut()
                    .for_each(|attribute| convert_all(&mut attribute.text.parts, &mut convert));
            }
            _ => {}
        }
    }
}

impl Pattern {
    pub(crate) fn map_types(&mut self, mut convert: impl FnMut(Ty) -> Ty) {
        self.ty = convert(self.ty);
        if let PatternKind::Const(Instance { args: list, .. }) | PatternKind::TypeTest { layers: list, .. } =
            &mut self.kind
        {
            convert_all(list, &mut convert);
        }
    }
}

impl Body {
    /// The expressions that the body's value reaches, each before those within it.
    pub fn reachable(&self) -> Vec<ExprId> {
        self.within(self.value)
    }

    /// `root` and the expressions within it, in source order.
    pub fn within(&self, root: ExprId) -> Vec<ExprId> {
        let (mut found, mut waiting) = (Vec::new(), vec![root]);
        while let Some(next) = waiting.pop() {
            found.push(next);
            let first_child = waiting.len();
            self.exprs[next].kind.for_each_child(|child| waiting.push(child));
            waiting[first_child..].reverse();
        }
        found
    }
}
