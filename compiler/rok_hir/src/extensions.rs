//! The literals, keywords and operators that programs register (6.5 to 6.7).

use rok_diagnostics::Diagnostic;
use rok_syntax::ast::ItemKind;
use rok_syntax::{LiteralForm, LiteralPattern};
use rustc_hash::FxHashMap;

use crate::attributes::Mark;
use crate::collect::{file_items, file_modules, packages, source};
use crate::{Db, DefId, DefKind, Name, Origin, codes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fixity {
    Prefix,
    Infix,
    Postfix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operator {
    pub fixity: Fixity,
    pub token: Name,
    /// Of an infix one: its index in [`LEVELS`].
    pub level: usize,
    /// Whether the right operand is the receiver.
    pub is_swapped: bool,
}

/// The binary operators, from the loosest.
const LEVELS: [&str; 10] = [
    "??",
    "||",
    "&&",
    "== != < > <= >= ≡ ≠ ≤ ≥ ∈ ∉ ⊂ ⊆",
    "|",
    "& ^",
    "+ - ∪",
    "* / % %% × ⋅ ÷ ∩",
    "∘",
    "<< >>",
];

impl Fixity {
    pub fn word(self) -> &'static str {
        match self {
            Fixity::Prefix => "prefix",
            Fixity::Infix => "infix",
            Fixity::Postfix => "postfix",
        }
    }

    /// The level of one of the language's own operators. All the prefix ones have one level, as do the postfix ones.
    pub fn level_of(self, token: &str) -> Option<usize> {
        let (levels, token) = match self {
            Fixity::Prefix => (&["- ! ~ √"][..], token),
            Fixity::Infix => (&LEVELS[..], token.strip_prefix('.').unwrap_or(token)),
            Fixity::Postfix => (&["? . ?."][..], token),
        };
        levels.iter().position(|level| level.split(' ').any(|it| it == token))
    }
}

/// The marks of every package but the standard library, in source order.
#[salsa::tracked(returns(deref))]
fn registrations(db: &dyn Db) -> Vec<(Mark, DefId)> {
    let roots = packages(db).iter().filter(|root| root.origin(db) != Origin::Stdlib);
    let modules = roots.flat_map(|&root| file_modules(db, root));
    modules.flat_map(|&module| &file_items(db, module).marks).copied().collect()
}

/// With its method, if `from` can see the trait.
pub(crate) fn operator(db: &dyn Db, fixity: Fixity, token: &str, from: DefId) -> Option<(Operator, DefId)> {
    let mut found = registrations(db).iter().filter_map(|&(mark, def)| match mark {
        Mark::Extension(it) if (it.fixity, it.token.as_str()) == (fixity, token) => Some((it, def)),
        _ => None,
    });
    found.find(|(_, def)| {
        def.parent(db).is_some_and(|it| it.kind(db) == DefKind::Trait && it.visibility(db).reaches(db, from))
    })
}

/// The keywords of the package of `from`, each with its handler.
pub(crate) fn keywords(db: &dyn Db, from: DefId) -> impl Iterator<Item = (Name, DefId)> {
    let all = if from.is_in_stdlib(db) { &[] } else { registrations(db) };
    all.iter().filter_map(move |&(mark, def)| match mark {
        Mark::Keyword(word) if def.package_root(db) == from.package_root(db) => Some((word, def)),
        _ => None,
    })
}

/// A function with `#[literal]`.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Handler {
    pub def: DefId,
    pub pattern: LiteralPattern,
    pub form: LiteralForm,
    pub priority: i32,
}

impl Handler {
    pub fn of(mark: Mark, def: DefId) -> Option<Handler> {
        let Mark::Literal { pattern, priority } = mark else { return None };
        let (pattern, _) = LiteralPattern::parse(pattern.as_str()).ok()?;
        Some(Handler { def, form: pattern.form(), pattern, priority })
    }
}

#[salsa::tracked(returns(deref))]
fn all_handlers(db: &dyn Db) -> Vec<Handler> {
    registrations(db).iter().filter_map(|&(mark, def)| Handler::of(mark, def)).collect()
}

/// Those of the package of `from`.
pub(crate) fn literal_handlers(db: &dyn Db, from: DefId) -> impl Iterator<Item = &Handler> {
    let all = if from.is_in_stdlib(db) { &[] } else { all_handlers(db) };
    all.iter().filter(move |handler| handler.def.package_root(db) == from.package_root(db))
}

fn check_handlers(db: &dyn Db) -> Vec<Diagnostic> {
    let (mut errors, mut seen) = (vec![], FxHashMap::default());
    for Handler { def, pattern, priority, .. } in all_handlers(db) {
        let syntax = &source(db, *def).syntax;
        let ItemKind::Function(function) = &syntax.node.kind else { continue };
        let place = def.name_site(db).span(db);
        let error = |message: &str| Diagnostic::error(codes::LITERAL_HANDLER, place, message);
        let (arguments, parameters) = (pattern.arguments(), &function.parameters);
        let is_variadic = parameters.last().is_some_and(|last| last.variadic);
        let required = parameters.iter().filter(|it| it.default.is_none()).count();
        let result = function.result.as_ref().map(|ty| syntax.file_text()[ty.span.range()].replace(' ', ""));
        if def.parent(db).is_none_or(|parent| parent.kind(db) != DefKind::Module) {
            errors.push(error("only a function of a module can handle a literal"));
        } else if !(required..=parameters.len()).contains(&arguments.len())
            || (is_variadic && arguments.last() != Some(&true))
        {
            let help = format!(
                "it gives {}: one for each capture, and one for each repetition, which may be variadic",
                arguments.len()
            );
            errors.push(error("this handler's parameters are not the arguments of its pattern").help(help));
        } else if let Some(first) =
            seen.insert((def.package_root(db), pattern.to_string(), priority, result), place)
        {
            let error = error("this pattern is registered twice, with one priority and one result type");
            errors.push(error.also(first, "first here").help("give one of them `priority = 1`"));
        }
    }
    errors
}

/// The errors of the registrations, and of the names that keywords rule out.
pub(crate) fn check(db: &dyn Db) -> Vec<Diagnostic> {
    let place = |def: DefId| def.name_site(db).span(db);
    let (mut errors, mut owners, mut levels) =
        (check_handlers(db), FxHashMap::default(), FxHashMap::default());
    for &(mark, def) in registrations(db) {
        let error = |message: String| Diagnostic::error(codes::REGISTRATION, place(def), message);
        let parent = def.parent(db).map(|parent| parent.kind(db));
        let (key @ (_, token), misplaced) = match mark {
            Mark::Extension(it) => {
                ((Some(it.fixity), it.token), (parent != Some(DefKind::Trait)).then_some("a trait's method"))
            }
            Mark::Keyword(word) => {
                ((None, word), (parent != Some(DefKind::Module)).then_some("a function of a module"))
            }
            _ => continue,
        };
        if let Some(wanted) = misplaced {
            errors.push(error(format!("only {wanted} can register `{token}`")));
        } else if let Some(first) = owners.insert(key, def) {
            errors.push(error(format!("`{token}` is registered twice")).also(place(first), "first here"));
        } else if let Mark::Extension(it) = mark
            && *levels.entry(def).or_insert((it.fixity, it.level)) != (it.fixity, it.level)
        {
            errors.push(error(format!("`{token}` has another precedence than this method's other operator")));
        }
    }
    for &root in packages(db) {
        let words: Vec<_> = keywords(db, root).map(|(word, _)| word.as_str()).collect();
        for items in file_modules(db, root).iter().filter(|_| !words.is_empty()).map(|&it| file_items(db, it))
        {
            errors.extend(
                rok_syntax::keywords_as_names(items.text_file(), &items.text, &words).into_iter().map(
                    |span| {
                        Diagnostic::error(
                            codes::REGISTRATION,
                            span,
                            "this is a keyword that the package registers",
                        )
                        .help("choose another name")
                    },
                ),
            );
        }
    }
    errors
}
