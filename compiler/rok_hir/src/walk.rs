//! Visiting the expressions of a body.

use crate::{Arm, ExprId, ExprKind, FormatPart, FormatSpec, Statement};

impl ExprKind {
    /// The expressions directly within this one, in source order.
    pub fn children(&self) -> Vec<ExprId> {
        use ExprKind::*;
        fn of_arms(arms: &[Arm]) -> impl Iterator<Item = ExprId> {
            arms.iter().flat_map(|arm| arm.guard.into_iter().chain([arm.body]))
        }
        let present = |children: &[Option<ExprId>]| children.iter().flatten().copied().collect();
        match *self {
            Literal(_) | Local(_) | Path(_) | Bytes(_) | Continue { .. } | Error => vec![],
            Repeat { element: only, .. }
            | Spread(only)
            | Unary(_, only)
            | Cast(only, _)
            | Is(only, _)
            | Field { base: only, .. }
            | Closure(crate::Closure { body: only, .. })
            | OptionalChain(only)
            | ChainLink(only)
            | ReturnNone(only)
            | Let { value: only, .. }
            | Loop { body: only, .. }
            | Throw(only)
            | Try(_, only)
            | Await(only)
            | Coroutine(_, only) => vec![only],
            Binary(_, first, second)
            | Broadcast(_, first, second)
            | Assign { place: first, value: second, .. }
            | Index { base: first, index: second }
            | Coalesce(first, second)
            | While { condition: first, body: second, .. }
            | For { iterable: first, body: second, .. }
            | Using { resource: first, body: second, .. } => vec![first, second],
            Break { value, .. } | Return(value) | Yield(value) => present(&[value]),
            Range { start, end, .. } => present(&[start, end]),
            Slice { base, start, end, step } => present(&[Some(base), start, end, step]),
            If { condition, then, otherwise } => present(&[Some(condition), Some(then), otherwise]),
            Tuple(ref elements) | List(ref elements) | Set(ref elements) => elements.clone(),
            Choices(ref choices) => vec![choices[0].value],
            Dict(ref entries) => entries.iter().flat_map(|&(key, value)| [key, value]).collect(),
            Struct { ref fields, base, .. } => fields.iter().map(|field| field.value).chain(base).collect(),
            BroadcastCall { callee, ref args } => [&[callee], &args[..]].concat(),
            Call { callee: first, ref args } | MethodCall { receiver: first, ref args, .. } => {
                [first].into_iter().chain(args.iter().map(|arg| arg.value)).collect()
            }
            Match { scrutinee, ref arms } => [scrutinee].into_iter().chain(of_arms(arms)).collect(),
            Catch { body, ref arms, finally } => {
                [body].into_iter().chain(of_arms(arms)).chain(finally).collect()
            }
            Format(ref parts) => {
                let holes = parts.iter().flat_map(|part| match *part {
                    FormatPart::Text(_) => [None, None],
                    FormatPart::Hole { value, spec: Some(FormatSpec::Dynamic { text, .. }) } => {
                        [Some(value), Some(text)]
                    }
                    FormatPart::Hole { value, .. } => [Some(value), None],
                });
                holes.flatten().collect()
            }
            Block(ref block) => {
                let statements = block.statements.iter().flat_map(|statement| match *statement {
                    Statement::Let { value, otherwise, .. } => [Some(value), otherwise],
                    Statement::Expr(expr) | Statement::Bare(expr) => [Some(expr), None],
                });
                statements.chain([block.tail]).flatten().collect()
            }
        }
    }
}
