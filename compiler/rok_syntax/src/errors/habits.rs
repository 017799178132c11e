//! Errors that show the rok form of what was written as in Rust, Python or C.

use rok_diagnostics::{Diagnostic, Span};

use super::{Reporter, Unexpected};
use crate::codes;
use crate::token::{Kind, Token};

#[derive(Clone, Copy)]
pub(crate) struct Habit {
    message: &'static str,
    help: &'static str,
}

impl Habit {
    pub fn at(self, place: Span) -> Diagnostic {
        Diagnostic::error(codes::FOREIGN_HABIT, place, self.message).help(self.help)
    }
}

const fn habit(message: &'static str, help: &'static str) -> Habit {
    Habit { message, help }
}

pub(crate) const MUT: Habit = habit("rok has no `mut`", "every variable can be assigned: write `let x = ..`");
pub(crate) const BORROW: Habit =
    habit("rok has no `&` references", "pass the value itself, or `ref x` to let a function change `x`");
pub(crate) const REFERENCE_TYPE: Habit = habit(
    "rok has no `&` reference types",
    "write `x: T`, or `ref x: T` for a parameter that the function changes",
);
pub(crate) const RECEIVER: Habit =
    habit("rok has no `&self`", "write `self`, or `ref self` for a method that changes its receiver");
pub(crate) const FIELD_COMMA: Habit = habit("a field ends with `;`, not `,`", "write `{ x: i32; y: i32; }`");
pub(crate) const BYTE_CHARACTER: Habit =
    habit("rok has no `b'x'`", "write `'x' as u8`, or in a pattern match on `byte as char`");
pub(crate) const ELIF: Habit = habit("rok has no `elif`", "write `else if`");
pub(crate) const REACH: Habit = habit("unknown visibility", "write `pub`, `pub(pkg)` or `pub(sub)`");
pub(crate) const LITERAL_IN_HEAD: Habit = habit(
    "a struct literal needs parentheses here",
    "without them its `{` starts the body: write `(Point { x: 1 })`",
);
pub(crate) const TURBOFISH: Habit = habit(
    "generic arguments in an expression need `::`",
    "write `List::<i32>::new()` or `parse::<i32>(text)`",
);

/// The error for `name!(..)`, if Rust has such a macro and the program does not.
pub(crate) fn macro_call(name: &str, place: Span) -> Option<Diagnostic> {
    let help = match name {
        "print" | "println" | "eprint" | "eprintln" | "panic" => format!("write `{name}(f\"x is {{x}}\")`"),
        "assert" | "assert_eq" | "assert_ne" | "todo" | "unreachable" => format!("write `{name}(..)`"),
        "format" => "write an f-string: `f\"x is {x}\"`".to_owned(),
        "write" | "writeln" => "write `try f.write_str(f\"x is {x}\")`".to_owned(),
        "vec" => "write a list: `[1, 2, 3]`".to_owned(),
        "matches" => "write `value is Enum::Variant`".to_owned(),
        _ => return None,
    };
    Some(Diagnostic::error(codes::FOREIGN_HABIT, place, format!("`{name}` is not a macro in rok")).help(help))
}

/// Recognizes an unexpected token as another language's syntax.
pub(super) fn behind(unexpected: &Unexpected, reporter: &Reporter) -> Option<Diagnostic> {
    let text = |token: &Token| token.text(unexpected.text);
    let found = unexpected.after.first()?;
    let previous = unexpected.before.last();
    if let Some(word) = previous.filter(|token| token.kind == Kind::Identifier)
        && let Some(habit) = leading_word(text(word))
    {
        return Some(habit.at(reporter.span_of(*word)));
    }
    let habit = symbols(previous.map_or("", text), found, unexpected)?;
    Some(habit.at(reporter.span_of(*found)))
}

/// Words that start a construct in another language, and so make the token after them unexpected.
fn leading_word(word: &str) -> Option<Habit> {
    Some(match word {
        "def" | "func" | "function" | "fun" | "void" => {
            habit("a function starts with `fn`", "write `fn name(x: i32) -> i32 { .. }`")
        }
        "var" | "val" | "auto" | "int" => habit("a variable starts with `let`", "write `let x = 1;`"),
        "class" => {
            habit("rok has no classes", "write `struct Name { .. }`, and its methods in `impl Name { .. }`")
        }
        "interface" => habit("rok has no `interface`", "write `trait Name { .. }`"),
        "import" | "from" => habit("an import starts with `use`", "write `use rok::std::time::Instant;`"),
        "lambda" => habit("rok has no `lambda`", "write a closure: `|x| x + 1`"),
        "not" => habit("rok has no `not`", "write `!`"),
        "raise" => habit("rok has no `raise`", "write `throw`"),
        "except" => habit("rok has no `except`", "write `try { .. } catch e: Error { .. }`"),
        "with" => habit("rok has no `with`", "write `using x = value { .. }`"),
        "switch" | "case" => habit("rok has no `switch`", "write `match x { 1 => .., _ => .. }`"),
        "new" => habit("rok has no `new` operator", "write `Name::new()` or `Name { field: value }`"),
        "dyn" => habit("rok has no `dyn`", "write `any Trait`"),
        "mut" => MUT,
        "Fn" | "FnMut" | "FnOnce" => {
            habit("rok has no `Fn` traits", "a closure has a function type: `f: fn(i32) -> i32`")
        }
        _ => return None,
    })
}

fn symbols(previous: &str, found: &Token, unexpected: &Unexpected) -> Option<Habit> {
    let expects = |terminal| unexpected.expects(terminal);
    let after_operand = expects("product operator") || expects("and operator");
    Some(match (previous, found.text(unexpected.text)) {
        (_, "and") if after_operand => habit("rok has no `and`", "write `&&`"),
        (_, "or") if after_operand => habit("rok has no `or`", "write `||`, or `??` for a default value"),
        (_, "in") if after_operand => habit("`in` is only for `for` loops", "write `items.contains(x)`"),
        (_, "if") if after_operand => {
            habit("`if` comes before its branches", "write `if test { a } else { b }`")
        }
        (_, "for") if after_operand => {
            habit("rok has no comprehensions", "write `items.iter().map(|x| ..).collect()`")
        }
        (_, ":") if expects("body {") || expects("arms {") => {
            habit("a body goes in braces", "write `{ .. }` in place of `:`")
        }
        ("+", "+") => habit("rok has no `++`", "write `x += 1`"),
        ("*", "*") => habit("rok has no `**`", "write `x.pow(2)`"),
        (_, "*") if expects("return") => {
            habit("rok has no prefix `*`", "use the value itself, or `pointer.read()`")
        }
        (_, "*") if expects("any") => {
            habit("rok has no `*` pointer types", "write `Ptr<T>` or `ConstPtr<T>`")
        }
        ("==" | "!=", "=") => habit("rok has no `===` or `!==`", "write `==` or `!=`"),
        (">" | ">>", "::") => TURBOFISH,
        (_, "::") if expects("return") || expects("any") => {
            habit("a path cannot start with `::`", "start it with `pkg::`")
        }
        (_, "impl") if expects("any") => {
            habit("rok has no `impl Trait` types", "write a generic `<T: Trait>`, or `any Trait`")
        }
        (_, "]") if expects(";") && !expects(",") => {
            habit("an array type needs a length", "write `[T; 4]`, `List<T>` or `Slice<T>`")
        }
        (_, "=") if expects("body {") && !expects("::") => {
            habit("`=` assigns, and cannot be a condition", "write `==` to compare")
        }
        (_, "=") if expects("statement ;") && !expects("::") => {
            habit("assignments do not chain", "write one statement for each")
        }
        ("?", _) if after_operand && found.kind != Kind::ImplicitEnd && !found.kind.is_closer() => {
            habit("rok has no `? :` operator", "write `if test { a } else { b }`")
        }
        _ if found.kind == Kind::Label && !expects("return") => {
            habit("rok has no lifetimes", "remove it: the collector keeps values alive")
        }
        _ => return None,
    })
}
