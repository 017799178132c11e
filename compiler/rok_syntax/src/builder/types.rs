//! Types, paths and generic parameters.

use rok_diagnostics::Span;

use super::{Builder, Modifier, Modifiers, Signature};
use crate::ast::*;
use crate::token::Token;

pub(crate) fn path(qualifier: Option<(Qualifier, Span)>, first: PathSegment) -> Path {
    let (qualifier, opening) = qualifier.unzip();
    let span = first.span.to(opening.unwrap_or(first.span));
    Path { qualifier: qualifier.map(Box::new), segments: vec![first], span }
}

pub(crate) fn extend_path(mut path: Path, segment: PathSegment) -> Path {
    path.span = path.span.to(segment.span);
    path.segments.push(segment);
    path
}

pub(crate) fn generic_parameter(
    name: Name,
    kind: GenericParameterKind,
    default: Option<Type>,
) -> GenericParameter {
    let kind_span = match &kind {
        GenericParameterKind::Type { bounds } => bounds.last().map(|bound| bound.span),
        GenericParameterKind::Const { ty } => Some(ty.span),
    };
    let last = default.as_ref().map(|ty| ty.span).or(kind_span).unwrap_or(name.span);
    GenericParameter { span: name.span.to(last), name, kind, default }
}

/// `members` is never empty.
pub(crate) fn sum_type(members: Vec<Type>) -> Type {
    match <[Type; 1]>::try_from(members) {
        Ok([only]) => only,
        Err(members) => {
            Type { span: members[0].span.to(members[members.len() - 1].span), kind: TypeKind::Sum(members) }
        }
    }
}

pub(crate) fn bounded_function_type(mut ty: Type, bounds: Vec<Name>) -> Type {
    if let (TypeKind::Function(function), Some(last)) = (&mut ty.kind, bounds.last()) {
        ty.span = ty.span.to(last.span);
        function.bounds = bounds;
    }
    ty
}

impl Builder<'_> {
    pub fn function_type(
        &mut self,
        modifiers: Vec<Modifier>,
        parameters: Vec<Type>,
        signature: Signature,
        span: Span,
    ) -> Type {
        let Modifiers { is_unsafe, abi, .. } = self.modifiers(modifiers, &["unsafe", "extern"]);
        let Signature { throws, result } = signature;
        self.reject_rethrows(throws.as_ref());
        let function = FunctionType { is_unsafe, abi, parameters, throws, result, bounds: vec![] };
        Type { kind: TypeKind::Function(Box::new(function)), span }
    }

    pub(super) fn reject_rethrows(&mut self, throws: Option<&Throws>) {
        if let Some(Throws { kind: ThrowsKind::Rethrows, span }) = throws {
            self.misplaced(*span, "`rethrows` is only for function declarations", "write `throws`");
        }
    }

    pub fn optional_type(&mut self, inner: Type, mark: Token) -> Type {
        let span = self.span(inner.span.start, mark.end);
        Type {
            kind: if self.add_link(span) { TypeKind::Optional(Box::new(inner)) } else { TypeKind::Error },
            span,
        }
    }
}
