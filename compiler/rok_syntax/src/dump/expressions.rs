//! Dumps expressions and statements.

use super::{Dump, Tree, range_head};
use crate::ast::*;

impl Dump for Expr {
    fn tree(&self) -> Tree {
        let node = Tree::new;
        match &self.kind {
            ExprKind::Literal(literal) => literal.tree(),
            ExprKind::FormatString(parts) => node("format").all(parts),
            ExprKind::BuiltinMacro(predicate) => predicate.tree(),
            ExprKind::Path(path) => path.tree(),
            ExprKind::Underscore => node("_"),
            ExprKind::Paren(inner) => node("paren").with(inner),
            ExprKind::Tuple(elements) => node("tuple").all(elements),
            ExprKind::List(elements) => node("list").all(elements),
            ExprKind::Repeat { value, count } => node("repeat").with(value).with(count),
            ExprKind::Dict(entries) => {
                entries.iter().fold(node("dict"), |tree, (key, value)| tree.group(":", [key, value]))
            }
            ExprKind::Set(elements) => node("set").all(elements),
            ExprKind::Struct(it) => node("struct").with(&it.path).all(&it.fields).group("..", &it.base),
            ExprKind::Unary { op, operand } => node(op.symbol()).with(operand),
            ExprKind::Binary { op, left, right } => op.tree().with(left).with(right),
            ExprKind::Assign { op, target, value } => {
                Tree::new(format!("{}=", op.map_or("", |op| op.kind.symbol()))).with(target).with(value)
            }
            ExprKind::Range { start, end, inclusive } => range_head(*inclusive).with(start).with(end),
            ExprKind::Cast { value, ty } => node("as").with(value).with(ty),
            ExprKind::Is { value, ty } => node("is").with(value).with(ty),
            ExprKind::Field { base, field, optional } => {
                node(if *optional { "?." } else { "." }).with(base).with(field)
            }
            ExprKind::Call { callee, arguments } => node("call").with(callee).all(arguments),
            ExprKind::BroadcastCall { callee, arguments } => node("broadcast").with(callee).all(arguments),
            ExprKind::MethodCall(call) => call.tree(),
            ExprKind::Index { base, indices } => node("index").with(base).all(indices),
            ExprKind::Slice { base, start, end, step } => node("slice").with(base).all([start, end, step]),
            ExprKind::Propagate(operand) => node("?").with(operand),
            ExprKind::Closure(closure) => closure.tree(),
            ExprKind::Block { label: None, block } => block.tree(),
            ExprKind::Block { label: Some(label), block } => node("label").with(label).with(block),
            ExprKind::Unsafe(block) => node("unsafe").with(block),
            ExprKind::Coroutine { kind, block } => kind.tree().with(block),
            ExprKind::If(it) => node("if").with(&it.condition).with(&it.then).all(&it.otherwise),
            ExprKind::Match { scrutinee, arms } => node("match").with(scrutinee).all(arms),
            ExprKind::Loop(it) => it.tree(),
            ExprKind::Using { bindings, body } => node("using").all(bindings).with(body),
            ExprKind::Try { kind: TryKind::Propagate, operand } => node("try").with(operand),
            ExprKind::Try { kind: TryKind::Optional, operand } => node("try?").with(operand),
            ExprKind::Try { kind: TryKind::Panic, operand } => node("try!").with(operand),
            ExprKind::Catch { operand, clauses, finally } => {
                node("handle").with(operand).all(clauses).group("finally", finally)
            }
            ExprKind::Break { label, value } => node("break").group("label", label).all(value),
            ExprKind::Continue { label } => node("continue").group("label", label),
            ExprKind::Return(value) => node("return").all(value),
            ExprKind::Throw(value) => node("throw").with(value),
            ExprKind::Yield(value) => node("yield").all(value),
            ExprKind::Await(value) => node("await").with(value),
            ExprKind::Error => node("error"),
        }
    }
}

impl Dump for Literal {
    fn tree(&self) -> Tree {
        Tree::new(match self {
            Literal::Integer { value, suffix } => format!("{value}{}", suffix.as_deref().unwrap_or("")),
            Literal::Float { digits, suffix } => format!("{digits}{}", suffix.as_deref().unwrap_or("")),
            Literal::Wide(digits) => digits.to_string(),
            Literal::Str(text) => format!("{text:?}"),
            Literal::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
            Literal::Char(character) => format!("{character:?}"),
            Literal::CChar(byte) => format!("c'{}'", byte.escape_ascii()),
            Literal::Bool(value) => value.to_string(),
            Literal::None => "none".to_owned(),
        })
    }
}

impl Dump for FormatPart {
    fn tree(&self) -> Tree {
        match self {
            FormatPart::Text(text) => Tree::new(format!("{text:?}")),
            FormatPart::Hole(hole) => Tree::new("hole").with(&hole.value).all(&hole.spec),
        }
    }
}

impl Dump for HoleSpec {
    fn tree(&self) -> Tree {
        let spec = match &self.kind {
            HoleSpecKind::Static(spec) => spec,
            HoleSpecKind::Dynamic(parts) => return Tree::new("spec").all(parts),
        };
        let characters =
            [("fill", spec.fill), ("align", spec.align), ("sign", spec.sign), ("type", spec.style)];
        let characters =
            characters.into_iter().filter_map(|(name, value)| Some(format!("{name}={:?}", value?)));
        let counts = [("width", spec.width), ("precision", spec.precision)];
        let counts = counts.into_iter().filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        let flags = Tree::new("spec").flag("#", spec.alternate).flag("0", spec.zero_pad);
        characters.chain(counts).map(Tree::new).fold(flags, Tree::push)
    }
}

impl Dump for Operator {
    fn tree(&self) -> Tree {
        Tree::new(format!("{}{}", if self.broadcast { "." } else { "" }, self.kind.symbol()))
    }
}

impl Dump for Field {
    fn tree(&self) -> Tree {
        match self {
            Field::Named(name) => name.tree(),
            Field::Position { index, .. } => Tree::new(index.to_string()),
        }
    }
}

impl Dump for FieldValue {
    fn tree(&self) -> Tree {
        self.name.tree().all(&self.attributes).with(&self.value)
    }
}

impl Dump for MethodCall {
    fn tree(&self) -> Tree {
        let head = Tree::new(if self.optional { "method?" } else { "method" });
        head.with(&self.receiver).with(&self.name).group("<>", &self.generic_arguments).all(&self.arguments)
    }
}

impl Dump for Argument {
    fn tree(&self) -> Tree {
        let value = match self.mode {
            ArgumentMode::Value => self.value.tree(),
            ArgumentMode::Ref => Tree::new("ref").with(&self.value),
            ArgumentMode::Spread => Tree::new("spread").with(&self.value),
        };
        match &self.label {
            ArgumentLabel::Positional => value,
            ArgumentLabel::Named(name) => Tree::new(format!("{}:", name.text)).push(value),
            ArgumentLabel::Assigned(name) => Tree::new(format!("{}=", name.text)).push(value),
            ArgumentLabel::Trailing => Tree::new("trailing").push(value),
        }
    }
}

impl Dump for Coroutine {
    fn tree(&self) -> Tree {
        Tree::new(match self {
            Coroutine::Generator => "generator",
            Coroutine::Future => "future",
            Coroutine::Stream => "stream",
        })
    }
}

impl Dump for Closure {
    fn tree(&self) -> Tree {
        let head = Tree::new("closure").all(&self.coroutine).group("captures", &self.captures);
        head.group("parameters", &self.parameters)
            .all(&self.throws)
            .group("->", &self.result)
            .with(&self.body)
    }
}

impl Dump for Capture {
    fn tree(&self) -> Tree {
        self.name.tree().flag("ref", self.by_ref)
    }
}

impl Dump for ClosureParameter {
    fn tree(&self) -> Tree {
        self.ty.as_ref().map_or_else(|| self.pattern.tree(), |ty| Tree::new(":").with(&self.pattern).with(ty))
    }
}

impl Dump for Condition {
    fn tree(&self) -> Tree {
        match self {
            Condition::Test(test) => test.tree(),
            Condition::Let { pattern, value } => Tree::new("let").with(pattern).with(value),
        }
    }
}

impl Dump for Arm {
    fn tree(&self) -> Tree {
        Tree::new("=>").all(&self.attributes).with(&self.pattern).group("if", &self.guard).with(&self.body)
    }
}

impl Dump for Loop {
    fn tree(&self) -> Tree {
        let head = match &self.kind {
            LoopKind::Forever => Tree::new("loop"),
            LoopKind::While(condition) => Tree::new("while").with(condition),
            LoopKind::For { mode, pattern, iterable } => {
                let head = Tree::new("for")
                    .flag("ref", *mode == ForMode::Ref)
                    .flag("await", *mode == ForMode::Await);
                head.with(pattern).with(iterable)
            }
        };
        head.group("label", &self.label).with(&self.body)
    }
}

impl Dump for UsingBinding {
    fn tree(&self) -> Tree {
        Tree::new("=").with(&self.pattern).with(&self.value)
    }
}

impl Dump for CatchClause {
    fn tree(&self) -> Tree {
        Tree::new("catch").with(&self.pattern).with(&self.body)
    }
}

impl Dump for Block {
    fn tree(&self) -> Tree {
        Tree::new("block").all(&self.statements).group("tail", &self.tail)
    }
}

impl Dump for Stmt {
    fn tree(&self) -> Tree {
        let tree = match &self.kind {
            StmtKind::Let(it) => Tree::new("let")
                .with(&it.pattern)
                .group(":", &it.ty)
                .with(&it.value)
                .group("else", &it.otherwise),
            StmtKind::Item(item) => item.tree(),
            StmtKind::Expr { expr, .. } => expr.tree(),
        };
        if self.attributes.is_empty() {
            tree
        } else {
            Tree::new("attributed").all(&self.attributes).push(tree)
        }
    }
}
