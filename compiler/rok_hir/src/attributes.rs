//! The built-in attributes: which may stand where, and what each says.

use rok_diagnostics::{Diagnostic, nearest_name};
use rok_syntax::ast::{self, AttributeArgument, AttributeInput};
use rok_syntax::{LiteralForm, LiteralPattern};

use crate::collect::registered_kind;
use crate::extensions::{Fixity, Operator};
use crate::lint::{Level, unknown_lint};
use crate::{Excluded, InlineHint, LangItem, Name, Origin, Primitive, Repr, codes};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// The message of `#[deprecated]`. It may be empty, as may that of `must_use`.
    pub deprecated: Option<Name>,
    pub must_use: Option<Name>,
    pub non_exhaustive: bool,
    /// A trait that only its own package may implement.
    pub is_sealed: bool,
    pub is_test: bool,
    pub is_bench: bool,
    /// The words that the panic of a `#[should_panic]` test must hold, and why a test is ignored. Either may be empty.
    pub should_panic: Option<Name>,
    pub ignore: Option<Name>,
    pub(crate) lints: Vec<(Name, Level)>,
    pub(crate) inline: InlineHint,
    pub(crate) is_cold: bool,
    pub(crate) tracks_caller: bool,
    pub(crate) intrinsic: Option<Name>,
    pub(crate) symbol: Option<Name>,
    pub(crate) repr: Repr,
    pub(crate) marks: Vec<Mark>,
    pub(crate) path: Option<Name>,
    /// The words of `#[on_demand]`.
    pub(crate) demanded_by: Vec<Name>,
    pub(crate) libraries: Vec<(Name, bool)>,
}

/// What ties an item to the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Lang(LangItem),
    Infix(Name),
    Prefix(Name),
    /// The rest are for any package.
    Extension(Operator),
    Keyword(Name),
    /// The pattern is in its one spelling.
    Literal {
        pattern: Name,
        priority: i32,
    },
}

/// What an attribute is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Function,
    /// A function or a static in an `extern` block.
    Foreign,
    Struct,
    Enum,
    Union,
    Variant,
    Trait,
    Module,
    ExternBlock,
    Other,
}

struct Rule {
    name: &'static str,
    /// What it may be attached to. Empty if it may stand anywhere.
    subjects: &'static [Subject],
    example: &'static str,
}

const fn rule(name: &'static str, subjects: &'static [Subject], example: &'static str) -> Rule {
    Rule { name, subjects, example }
}

const RULES: &[Rule] = {
    use Subject::*;
    &[
        rule("doc", &[], "#[doc = \"text\"]"),
        rule("allow", &[], "#[allow(unused)]"),
        rule("warn", &[], "#[warn(unused)]"),
        rule("deny", &[], "#[deny(unused)]"),
        rule("deprecated", &[], "#[deprecated = \"what to use instead\"]"),
        rule("must_use", &[Function, Foreign, Struct, Enum, Union, Trait], "#[must_use] fn f() -> i32"),
        rule("derive", &[Struct, Enum], "#[derive(Clone, Debug)] struct S { .. }"),
        rule("default", &[Variant], "enum E { #[default] A, B }"),
        rule("repr", &[Struct, Enum, Union], "#[repr(C)] struct S { .. }"),
        rule("niche", &[Struct], "#[niche(0)] struct Id(u32);"),
        rule("non_exhaustive", &[Struct, Enum], "#[non_exhaustive] enum E { .. }"),
        rule("mlir_type", &[Struct], "#[mlir_type(\"bf16\")] struct Bf16;"),
        rule("sealed", &[Trait], "#[sealed] trait T { .. }"),
        rule("inline", &[Function], "#[inline(always)] fn f() { .. }"),
        rule("cold", &[Function, Foreign], "#[cold] fn f() { .. }"),
        rule("track_caller", &[Function, Foreign], "#[track_caller] fn f() { .. }"),
        rule("test", &[Function], "#[test] fn f() { .. }"),
        rule("should_panic", &[Function], "#[test] #[should_panic(expected = \"words\")] fn f() { .. }"),
        rule("ignore", &[Function], "#[test] #[ignore = \"why\"] fn f() { .. }"),
        rule("bench", &[Function], "#[bench] fn f() { .. }"),
        rule("export_name", &[Function], "#[export_name(\"symbol\")] fn f() { .. }"),
        rule("link_name", &[Foreign], "extern \"C\" { #[link_name = \"symbol\"] fn f(); }"),
        rule("link", &[ExternBlock], "#[link(name = \"m\", kind = \"dylib\")] extern \"C\" { .. }"),
        rule("path", &[Module], "#[path(\"file.rok\")] mod m;"),
        rule("on_demand", &[Module], "#[on_demand(process, Command)] mod process;"),
        rule("lang", &[], "#[lang(\"list_type\")]"),
        rule("intrinsic", &[Function], "#[intrinsic(\"size_of\")] fn f();"),
        rule("infix", &[Function], "#[infix(\"⊕\", like = \"+\")] fn combine(self, rhs: Self) -> Self;"),
        rule("prefix", &[Function], "#[prefix(\"¬\", like = \"!\")] fn negate(self) -> Self;"),
        rule("postfix", &[Function], "#[postfix(\"°\", like = \"?\")] fn degrees(self) -> f64;"),
        rule("keyword", &[Function], "#[keyword(\"unless\")] fn run_unless(test: bool, body: fn()) { .. }"),
        rule("literal", &[Function], "#[literal(number \"km\")] fn kilometres(value: f64) -> Length { .. }"),
    ]
};

/// Whether the compiler gives a meaning to an attribute of this name.
pub(crate) fn is_builtin(name: &str) -> bool {
    matches!(name, "cfg" | "cfg_attr")
        || registered_kind(name).is_some()
        || RULES.iter().any(|it| it.name == name)
}

impl Attributes {
    /// Reads attributes from which `cfg` and `cfg_attr` are already gone.
    pub(crate) fn read(
        written: &[ast::Attribute],
        subject: Subject,
        origin: Origin,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Attributes {
        let mut attributes = Attributes::default();
        for attribute in written {
            diagnostics.extend(attributes.add(attribute, subject, origin));
            if ["allow", "warn", "deny"].contains(&attribute.name.text.as_str()) {
                let names = words(&attribute.input).into_iter().flatten();
                diagnostics.extend(names.filter_map(|name| Some(unknown_lint(&name.text)?.at(name.span))));
            }
        }
        let for_tests = named(written, "should_panic").chain(named(written, "ignore"));
        for attribute in for_tests.filter(|_| subject == Subject::Function && !attributes.is_test) {
            let message = format!("`#[{}]` is only for a test", attribute.name.text);
            diagnostics.push(
                Diagnostic::error(codes::INVALID_ATTRIBUTE, attribute.span, message).help("add `#[test]`"),
            );
        }
        attributes
    }

    fn add(&mut self, attribute: &ast::Attribute, subject: Subject, origin: Origin) -> Option<Diagnostic> {
        let name = attribute.name.text.as_str();
        if let Some(error) = refusal(attribute, origin) {
            return Some(error);
        }
        let Some(rule) = RULES.iter().find(|rule| rule.name == name) else {
            let nearest = nearest_name(name, RULES.iter().map(|rule| rule.name).chain(["cfg", "cfg_attr"]));
            let message = format!("unknown attribute `{name}`");
            let error = Diagnostic::error(codes::UNKNOWN_ATTRIBUTE, attribute.name.span, message);
            return Some(error.maybe_help(nearest.map(|nearest| format!("did you mean `{nearest}`?"))));
        };
        let message = if !rule.subjects.is_empty() && !rule.subjects.contains(&subject) {
            format!("`#[{name}]` cannot be used here")
        } else if self.store(name, &attribute.input, origin).is_none() {
            format!("`#[{name}]` does not take these arguments")
        } else {
            return None;
        };
        let error = Diagnostic::error(codes::INVALID_ATTRIBUTE, attribute.span, message);
        Some(error.help(format!("it is written like this: `{}`", rule.example)))
    }

    /// Gives `None` if the input is malformed.
    fn store(&mut self, name: &str, input: &AttributeInput, origin: Origin) -> Option<()> {
        let flag = || matches!(input, AttributeInput::Empty).then_some(true);
        match name {
            "allow" => self.store_lints(input, Level::Allow)?,
            "warn" => self.store_lints(input, Level::Warn)?,
            "deny" => self.store_lints(input, Level::Deny)?,
            "deprecated" => self.deprecated = Some(message(input, "note")?),
            "must_use" => self.must_use = Some(message(input, "note")?),
            "repr" => arguments(input)?.iter().try_for_each(|it| store_repr(&mut self.repr, nested(it)?))?,
            "niche" => {
                self.repr.niche =
                    Some(*arguments(input)?.iter().map(excluded).collect::<Option<Vec<_>>>()?.first()?)
            }
            "non_exhaustive" => self.non_exhaustive = flag()?,
            "sealed" => self.is_sealed = flag()?,
            "inline" => self.inline = inline_hint(input)?,
            "cold" => self.is_cold = flag()?,
            "track_caller" => self.tracks_caller = flag()?,
            "test" => self.is_test = flag()?,
            "should_panic" => self.should_panic = Some(message(input, "expected")?),
            "ignore" => self.ignore = Some(message(input, "reason")?),
            "bench" => self.is_bench = flag()?,
            "export_name" | "link_name" => self.symbol = Some(text(input).filter(is_plain_text)?),
            "link" => self.libraries.push(library(input).filter(|(name, _)| is_plain_text(name))?),
            "path" => self.path = Some(text(input)?),
            "on_demand" => self.demanded_by.extend(words(input)?.iter().map(|word| Name::new(&word.text))),
            "lang" => self.marks.push(Mark::Lang(lang_item(text(input)?)?)),
            "intrinsic" => self.intrinsic = Some(text(input)?),
            "infix" if origin == Origin::Stdlib => self.marks.push(Mark::Infix(text(input)?)),
            "prefix" if origin == Origin::Stdlib => self.marks.push(Mark::Prefix(text(input)?)),
            "infix" => self.marks.push(Mark::Extension(operator(Fixity::Infix, input)?)),
            "prefix" => self.marks.push(Mark::Extension(operator(Fixity::Prefix, input)?)),
            "postfix" => self.marks.push(Mark::Extension(operator(Fixity::Postfix, input)?)),
            "keyword" => self.marks.push(Mark::Keyword(text(input)?)),
            "literal" => {
                let (pattern, priority) = literal_pattern(input)?.ok()?;
                self.marks.push(Mark::Literal { pattern: Name::new(&pattern.to_string()), priority })
            }
            "derive" => _ = words(input)?,
            "default" => _ = flag()?,
            "mlir_type" => _ = template(input)?,
            _ => {}
        }
        Some(())
    }

    fn store_lints(&mut self, input: &AttributeInput, level: Level) -> Option<()> {
        self.lints.extend(words(input)?.into_iter().map(|word| (Name::new(&word.text), level)));
        Some(())
    }
}

/// The error for an attribute that is part of rok, but that this package may not use.
fn refusal(attribute: &ast::Attribute, origin: Origin) -> Option<Diagnostic> {
    let (name, span) = (attribute.name.text.as_str(), attribute.span);
    match name {
        "intrinsic" if origin == Origin::Bundled => None,
        "lang" | "intrinsic" | "on_demand" | "infix" | "prefix" if origin == Origin::Stdlib => None,
        "lang" | "intrinsic" | "on_demand" => {
            let message = format!("`#[{name}]` is only for the standard library");
            let help = "to call an MLIR op, use `rok::bare::mlir::__mlir_op`";
            let error = Diagnostic::error(codes::RESERVED_ATTRIBUTE, span, message);
            Some(error.maybe_help((name == "intrinsic").then(|| help.to_owned())))
        }
        "infix" | "prefix" | "postfix" => {
            let token = first_string(&attribute.input).filter(|it| !rok_syntax::is_extension_operator(it))?;
            let is_fixed = [Fixity::Prefix, Fixity::Infix, Fixity::Postfix]
                .iter()
                .any(|it| it.level_of(token).is_some());
            let (why, help) = match is_fixed {
                true => ("is the language's own", "implement the library's trait for it"),
                false => ("is no operator", "use signs that are no token yet, such as `⊕`, `°` or `<+>`"),
            };
            Some(Diagnostic::error(codes::REGISTRATION, span, format!("`{token}` {why}")).help(help))
        }
        "keyword" => {
            let word = string(&attribute.input).filter(|word| !rok_syntax::is_plain_name(word))?;
            let error =
                Diagnostic::error(codes::REGISTRATION, span, format!("`{word}` cannot be a new keyword"));
            Some(error.help("choose a name that the language does not use"))
        }
        "literal" => {
            let rule = match literal_pattern(&attribute.input)?.map(|(pattern, _)| pattern.form()) {
                Ok(LiteralForm::Suffix(it)) if rok_syntax::is_builtin_suffix(&it) => {
                    "the name of a numeric type is the language's own suffix"
                }
                result => result.err()?,
            };
            Some(
                Diagnostic::error(codes::LITERAL_HANDLER, span, "this pattern cannot be registered")
                    .help(rule),
            )
        }
        _ => {
            let word = registered_kind(name)?.word();
            let error =
                Diagnostic::error(codes::META_BLOCK, span, format!("`#[{name}]` is only for a meta block"));
            Some(error.help(format!("follow it with `@{word} {{ .. }}`")))
        }
    }
}

/// The parser gives all that is between the parentheses as one name.
fn literal_pattern(input: &AttributeInput) -> Option<Result<(LiteralPattern, i32), &'static str>> {
    Some(LiteralPattern::parse(&words(input)?.first()?.text))
}

fn first_string(input: &AttributeInput) -> Option<&str> {
    match arguments(input)?.first()? {
        AttributeArgument::Value(ast::Expr {
            kind: ast::ExprKind::Literal(ast::Literal::Str(text)), ..
        }) => Some(text),
        _ => None,
    }
}

/// `"token", like = "+"`, and for an infix one perhaps `swap`.
fn operator(fixity: Fixity, input: &AttributeInput) -> Option<Operator> {
    let options = arguments(input)?.iter().skip(1).map(nested).collect::<Option<Vec<_>>>()?;
    let (like, is_swapped) = match options[..] {
        [like] => (like, false),
        [like, swap]
            if fixity == Fixity::Infix && swap.name.text == "swap" && swap.input == AttributeInput::Empty =>
        {
            (like, true)
        }
        _ => return None,
    };
    let level = fixity.level_of(string(&like.input).filter(|_| like.name.text == "like")?)?;
    Some(Operator { fixity, token: Name::new(first_string(input)?), level, is_swapped })
}

fn is_plain_text(name: &Name) -> bool {
    !name.as_str().is_empty() && !name.as_str().contains(char::is_control)
}

fn lang_item(name: Name) -> Option<LangItem> {
    LangItem::ALL.iter().copied().find(|item| item.name() == name.as_str())
}

fn inline_hint(input: &AttributeInput) -> Option<InlineHint> {
    if matches!(input, AttributeInput::Empty) {
        return Some(InlineHint::Hint);
    }
    match words(input)?[..] {
        [word] if word.text == "always" => Some(InlineHint::Always),
        [word] if word.text == "never" => Some(InlineHint::Never),
        _ => None,
    }
}

fn store_repr(repr: &mut Repr, argument: &ast::Attribute) -> Option<()> {
    const MAX_ALIGNMENT: u64 = 1 << 29;
    match (argument.name.text.as_str(), &argument.input) {
        ("C", AttributeInput::Empty) => repr.is_c = true,
        ("transparent", AttributeInput::Empty) => repr.is_transparent = true,
        ("packed", AttributeInput::Empty) => repr.is_packed = true,
        ("align", input) => {
            let bytes = u64::try_from(integer(value(input)?)?).ok()?;
            repr.align = Some((bytes.is_power_of_two() && bytes <= MAX_ALIGNMENT).then_some(bytes)?);
        }
        (name, AttributeInput::Empty) => {
            repr.tag = Some(Primitive::named(name).filter(|it| it.is_integer())?)
        }
        _ => return None,
    }
    Some(())
}

fn library(input: &AttributeInput) -> Option<(Name, bool)> {
    if let Some(name) = text(input) {
        return Some((name, false));
    }
    let (mut name, mut is_static) = (None, false);
    for argument in arguments(input)? {
        let pair = nested(argument)?;
        match (pair.name.text.as_str(), text(&pair.input)?) {
            ("name", value) => name = Some(value),
            ("kind", kind) if ["static", "dylib"].contains(&kind.as_str()) => {
                is_static = kind.as_str() == "static";
            }
            _ => return None,
        }
    }
    Some((name?, is_static))
}

/// Nothing, a string, or `key = ".."`, perhaps with `since = ".."`.
fn message(input: &AttributeInput, key: &str) -> Option<Name> {
    let mut message = Name::new("");
    match (text(input), input) {
        (Some(text), _) => message = text,
        (None, AttributeInput::Empty) => {}
        (None, _) => {
            for argument in arguments(input)? {
                let pair = nested(argument)?;
                match (pair.name.text.as_str(), text(&pair.input)?) {
                    (name, text) if name == key => message = text,
                    ("since", _) => {}
                    _ => return None,
                }
            }
        }
    }
    Some(message)
}

pub(crate) fn arguments(input: &AttributeInput) -> Option<&[AttributeArgument]> {
    match input {
        AttributeInput::Arguments(arguments) => Some(arguments),
        _ => None,
    }
}

pub(crate) fn nested(argument: &AttributeArgument) -> Option<&ast::Attribute> {
    match argument {
        AttributeArgument::Nested(attribute) => Some(attribute),
        AttributeArgument::Value(_) => None,
    }
}

/// The arguments, if all are bare names.
pub(crate) fn words(input: &AttributeInput) -> Option<Vec<&ast::Name>> {
    let word = |argument| nested(argument).filter(|it| it.input == AttributeInput::Empty).map(|it| &it.name);
    arguments(input)?.iter().map(word).collect()
}

/// The `value` of `name = value` or of `name(value)`.
fn value(input: &AttributeInput) -> Option<&ast::Expr> {
    match (input, arguments(input)) {
        (AttributeInput::Value(value), _) | (_, Some([AttributeArgument::Value(value)])) => Some(value),
        _ => None,
    }
}

fn integer(expr: &ast::Expr) -> Option<i128> {
    match signed_literal(expr)? {
        (ast::Literal::Integer { value, .. }, is_negative) => {
            Some(i128::try_from(*value).ok()? * if is_negative { -1 } else { 1 })
        }
        _ => None,
    }
}

/// One of the values that an argument of `#[niche]` excludes.
fn excluded(argument: &AttributeArgument) -> Option<Excluded> {
    let constant = |name: &ast::Name| match name.text.rsplit("::").next()? {
        "MIN" => Some(Excluded::Min),
        "MAX" => Some(Excluded::Max),
        "NAN" => Some(Excluded::Float(f64::NAN.to_bits())),
        "INFINITY" => Some(Excluded::Float(f64::INFINITY.to_bits())),
        "NEG_INFINITY" => Some(Excluded::Float(f64::NEG_INFINITY.to_bits())),
        _ => None,
    };
    let bound = |expr: &ast::Expr| match &expr.kind {
        ast::ExprKind::Path(path) => constant(path.as_name()?),
        _ => integer(expr).map(Excluded::Integer),
    };
    let value = match argument {
        AttributeArgument::Nested(it) => {
            return constant(&it.name).filter(|_| it.input == AttributeInput::Empty);
        }
        AttributeArgument::Value(value) => value,
    };
    match &value.kind {
        ast::ExprKind::Range { start: None, end: Some(end), inclusive: false } => {
            Some(Excluded::Integer(integer(end)? - 1))
        }
        ast::ExprKind::Range { start, end, inclusive } => {
            let ends = [start, end].into_iter().flatten().map(|it| bound(it)).collect::<Option<Vec<_>>>()?;
            let is_empty = matches!(ends[..], [Excluded::Integer(low), Excluded::Integer(high)] if low >= high + i128::from(*inclusive));
            ends.first().copied().filter(|_| !is_empty)
        }
        _ => bound(value),
    }
}

pub(crate) fn string(input: &AttributeInput) -> Option<&str> {
    match &value(input)?.kind {
        ast::ExprKind::Literal(ast::Literal::Str(text)) => Some(text),
        _ => None,
    }
}

fn text(input: &AttributeInput) -> Option<Name> {
    string(input).map(Name::new)
}

/// The value, if it is a string or an f-string.
pub(crate) fn template(input: &AttributeInput) -> Option<&ast::Expr> {
    value(input).filter(|it| string(input).is_some() || matches!(it.kind, ast::ExprKind::FormatString(_)))
}

pub(crate) fn named<'a>(
    all: &'a [ast::Attribute],
    name: &'a str,
) -> impl Iterator<Item = &'a ast::Attribute> {
    all.iter().filter(move |attribute| attribute.name.text == name)
}

pub(crate) fn docs(attributes: &[ast::Attribute]) -> String {
    let lines = named(attributes, "doc").filter_map(|attribute| string(&attribute.input));
    lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// The literal, and whether a `-` stands before it.
pub(crate) fn signed_literal(expr: &ast::Expr) -> Option<(&ast::Literal, bool)> {
    match &expr.kind {
        ast::ExprKind::Literal(literal) => Some((literal, false)),
        ast::ExprKind::Unary { op: ast::UnaryOp::Negate, operand } => match &operand.kind {
            ast::ExprKind::Literal(it @ (ast::Literal::Integer { .. } | ast::Literal::Float { .. })) => {
                Some((it, true))
            }
            _ => None,
        },
        _ => None,
    }
}
