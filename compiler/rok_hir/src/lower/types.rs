//! Types, and the constants that stand inside them.

use rok_syntax::ast::{self, TypeKind};

use super::Lowerer;
use super::expressions::binary_op;
use super::paths::Wanted;
use crate::collect::Namespace;
use crate::resolve::NameError;
use crate::{
    BinaryOp, DefId, FunctionTypeRef, Literal, Name, TemplatePart, Throws, TypeRef, TypeRefKind, codes,
};

impl Lowerer<'_> {
    pub fn ty(&mut self, ty: &ast::Type) -> TypeRef {
        self.type_as(ty, Wanted::Type)
    }

    pub fn optional_type(&mut self, ty: Option<&ast::Type>) -> Option<TypeRef> {
        ty.map(|ty| self.ty(ty))
    }

    pub fn type_as(&mut self, ty: &ast::Type, wanted: Wanted) -> TypeRef {
        let kind = match &ty.kind {
            TypeKind::Path(path) => match self.named_tuple(path) {
                Some(elements) => TypeRefKind::Tuple(elements),
                None => TypeRefKind::Path(self.path(path, wanted)),
            },
            TypeKind::Infer => TypeRefKind::Infer,
            TypeKind::Never => TypeRefKind::Never,
            TypeKind::None => TypeRefKind::None,
            TypeKind::Paren(inner) => return self.type_as(inner, wanted),
            TypeKind::Tuple(elements) => {
                let wanted = if wanted == Wanted::Argument { wanted } else { Wanted::Type };
                TypeRefKind::Tuple(elements.iter().map(|element| self.type_as(element, wanted)).collect())
            }
            TypeKind::Array { element, length } => TypeRefKind::Array {
                element: Box::new(self.ty(element)),
                length: Box::new(self.constant(length, Wanted::Constant)),
            },
            TypeKind::Sum(members) => {
                let wanted = if wanted == Wanted::Shape { wanted } else { Wanted::Type };
                TypeRefKind::Sum(members.iter().map(|member| self.type_as(member, wanted)).collect())
            }
            TypeKind::Optional(inner) => TypeRefKind::Optional(Box::new(self.ty(inner))),
            TypeKind::Any(bounds) => TypeRefKind::Any(self.bounds(bounds)),
            TypeKind::Function(function) => TypeRefKind::Function(Box::new(self.function_type(function))),
            TypeKind::Const(value) => return self.constant(value, Wanted::Argument),
            TypeKind::Error => TypeRefKind::Error,
        };
        TypeRef { kind, site: self.site(ty.span) }
    }

    /// `Tuple<A, B>` is `(A, B)`, unless the program has a `Tuple` of its own (stdlib 2.9.6).
    fn named_tuple(&mut self, path: &ast::Path) -> Option<Vec<TypeRef>> {
        let ([segment], None) = (&path.segments[..], &path.qualifier) else { return None };
        if segment.name.text != "Tuple"
            || segment.arguments.is_empty()
            || self.lookup(Name::from(&segment.name), Namespace::Types, true) != Err(NameError::Missing)
        {
            return None;
        }
        let elements = segment.arguments.iter().map(|argument| match argument {
            ast::GenericArgument::Positional(element) => Some(element),
            ast::GenericArgument::Binding { .. } => None,
        });
        Some(elements.collect::<Option<Vec<_>>>()?.into_iter().map(|element| self.ty(element)).collect())
    }

    pub fn bounds(&mut self, bounds: &[ast::Path]) -> Vec<crate::Path> {
        bounds.iter().map(|bound| self.path(bound, Wanted::Trait)).collect()
    }

    fn function_type(&mut self, function: &ast::FunctionType) -> FunctionTypeRef {
        if let Some(abi) = function.abi.as_ref().filter(|abi| !matches!(abi.name.as_str(), "C" | "system")) {
            self.error(
                codes::MALFORMED_ITEM,
                abi.span,
                format!("unknown ABI {:?}", abi.name),
                "write `\"C\"`",
            );
        }
        FunctionTypeRef {
            params: function.parameters.iter().map(|parameter| self.ty(parameter)).collect(),
            result: self.optional_type(function.result.as_ref()),
            throws: self.throws(function.throws.as_ref()),
            is_unsafe: function.is_unsafe,
            is_c: function.abi.is_some(),
            bounds: function
                .bounds
                .iter()
                .map(|name| self.path(&name.clone().into(), Wanted::Trait))
                .collect(),
        }
    }

    pub fn throws(&mut self, throws: Option<&ast::Throws>) -> Throws {
        match throws.map(|throws| &throws.kind) {
            None => Throws::Nothing,
            Some(ast::ThrowsKind::Any) => Throws::AnyError,
            Some(ast::ThrowsKind::Typed(ty)) => Throws::Typed(self.ty(ty)),
            Some(ast::ThrowsKind::Rethrows) => Throws::Rethrows,
        }
    }

    /// An expression in the place of a type. Literals, paths and arithmetic keep their structure, for unification.
    pub fn constant(&mut self, value: &ast::Expr, wanted: Wanted) -> TypeRef {
        let kind = match &value.kind {
            ast::ExprKind::Paren(inner) => return self.constant(inner, wanted),
            ast::ExprKind::Block { label: None, block: ast::Block { statements, tail: Some(tail), .. } }
                if statements.is_empty() && self.is_arithmetic(tail) =>
            {
                return self.constant(tail, Wanted::Constant);
            }
            ast::ExprKind::Path(path) => TypeRefKind::Path(self.path(path, wanted)),
            ast::ExprKind::Underscore => TypeRefKind::Infer,
            ast::ExprKind::Tuple(elements) => TypeRefKind::Tuple(
                elements.iter().map(|element| self.constant(element, Wanted::Argument)).collect(),
            ),
            ast::ExprKind::FormatString(_) | ast::ExprKind::Literal(ast::Literal::Str(_)) => {
                TypeRefKind::Template(self.template(value))
            }
            ast::ExprKind::Error => TypeRefKind::Error,
            ast::ExprKind::Range { start: None, end: Some(shape), inclusive: false } => {
                TypeRefKind::Spread(Box::new(self.constant(shape, Wanted::Argument)))
            }
            ast::ExprKind::Call { arguments, .. } if let Some(function) = self.shape_function(value) => {
                let arguments = arguments.iter().map(|it| self.constant(&it.value, Wanted::Argument));
                TypeRefKind::Apply(function, arguments.collect())
            }
            _ if self.is_arithmetic(value) || is_scalar(value) => self.arithmetic(value),
            _ => TypeRefKind::Computed(self.anonymous_const(value, None)),
        };
        TypeRef { kind, site: self.site(value.span) }
    }

    /// The shape function that the expression calls, with plain arguments.
    fn shape_function(&mut self, value: &ast::Expr) -> Option<DefId> {
        let ast::ExprKind::Call { callee, arguments } = &value.kind else { return None };
        let ast::ExprKind::Path(path) = &callee.kind else { return None };
        let is_plain = |it: &ast::Argument| {
            it.label == ast::ArgumentLabel::Positional && it.mode == ast::ArgumentMode::Value
        };
        let function = self.peek_item(path).filter(|_| arguments.iter().all(is_plain))?;
        function.gives_shape(self.db).then_some(function)
    }

    /// Whether it is made of integers, paths, calls of shape functions and `+ - * / %`.
    fn is_arithmetic(&mut self, value: &ast::Expr) -> bool {
        use ast::BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};
        match &value.kind {
            ast::ExprKind::Literal(ast::Literal::Integer { suffix, .. }) => {
                !matches!(suffix.as_deref(), Some("f32" | "f64"))
            }
            ast::ExprKind::Path(_) => true,
            ast::ExprKind::Paren(operand) | ast::ExprKind::Unary { op: ast::UnaryOp::Negate, operand } => {
                self.is_arithmetic(operand)
            }
            ast::ExprKind::Binary { op, left, right } => {
                matches!(op.kind, Add | Subtract | Multiply | Divide | Remainder)
                    && !op.broadcast
                    && self.is_arithmetic(right)
                    && self.is_arithmetic(left)
            }
            _ => self.shape_function(value).is_some(),
        }
    }

    fn arithmetic(&mut self, value: &ast::Expr) -> TypeRefKind {
        let site = self.site(value.span);
        match (self.literal_value(value), &value.kind) {
            (Some(Literal::Integer { value, .. }), _) => TypeRefKind::Integer(value),
            (Some(Literal::Bool(value)), _) => TypeRefKind::Bool(value),
            (Some(Literal::Char(value)), _) => TypeRefKind::Char(value),
            (None, ast::ExprKind::Unary { operand, .. }) => {
                let zero = Box::new(TypeRef { kind: TypeRefKind::Integer(0), site });
                TypeRefKind::Arithmetic(
                    BinaryOp::Subtract,
                    zero,
                    Box::new(self.constant(operand, Wanted::Constant)),
                )
            }
            (None, ast::ExprKind::Binary { op, left, right }) if let Some(op) = binary_op(op.kind) => {
                let [left, right] = [left, right].map(|it| Box::new(self.constant(it, Wanted::Constant)));
                TypeRefKind::Arithmetic(op, left, right)
            }
            _ => TypeRefKind::Error,
        }
    }

    /// The parts of a string or an f-string whose holes are filled at compile time.
    pub fn template(&mut self, text: &ast::Expr) -> Vec<TemplatePart> {
        match &text.kind {
            ast::ExprKind::Literal(ast::Literal::Str(text)) => vec![TemplatePart::Text(Name::new(text))],
            ast::ExprKind::FormatString(parts) => parts.iter().map(|part| self.template_part(part)).collect(),
            _ => vec![],
        }
    }

    fn template_part(&mut self, part: &ast::FormatPart) -> TemplatePart {
        match part {
            ast::FormatPart::Text(text) => TemplatePart::Text(Name::new(text)),
            ast::FormatPart::Hole(hole) => {
                if let Some(spec) = &hole.spec {
                    let help = "remove it; for a brace in the text, write `{{` or `}}`";
                    self.error(
                        codes::INVALID_LITERAL,
                        spec.span,
                        "a hole in MLIR text takes no format spec",
                        help,
                    );
                }
                TemplatePart::Hole(self.constant(&hole.value, Wanted::Argument))
            }
        }
    }
}

fn is_scalar(value: &ast::Expr) -> bool {
    matches!(value.kind, ast::ExprKind::Literal(ast::Literal::Bool(_) | ast::Literal::Char(_)))
}
