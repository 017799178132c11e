//! Finds the macro calls and the attributed items of a text, and copies the rest.

use std::ops::Range;

use rok_diagnostics::{Code, Diagnostic};

use super::target::configure;
use super::text::{Input, Text};
use super::{Expander, MetaKind};
use crate::ast;
use crate::retag::Fragment;
use crate::token::Kind;

/// Where a text is to stand.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    /// As an expression, a type or a pattern, and not as statements or items.
    pub is_operand: bool,
    pub is_in_hole: bool,
}

/// What to do with some tokens.
enum Action {
    Call,
    /// An item with a derive or an attribute of a meta block. Its prefix ends at this position.
    Item(usize),
    /// These two are for what `cfg` leaves out, which may call macros that do not exist.
    Keep,
    Remove,
}

impl Expander<'_> {
    /// An error ends the outermost use, which is then left as it is written. So the file's own walk cannot fail.
    pub(super) fn walk(
        &mut self,
        input: &mut Input,
        setting: Setting,
        output: &mut Text,
    ) -> Result<(), Diagnostic> {
        let (mut open, mut holes) = (vec![], 0);
        let (mut at, mut copied, mut prefix_end) = (0, 0, 0);
        let mut starts_statement = !setting.is_operand;
        while at < input.tokens.all().end {
            let tokens = &input.tokens;
            let (kind, mut here) = (tokens.kind(at), Setting { is_operand: false, ..setting });
            here.is_in_hole |= holes > 0;
            let found = match kind {
                Kind::OpenAttribute | Kind::Pub if starts_statement && at >= prefix_end => {
                    prefix_end = end_of_prefix(input, at);
                    self.attributed(input, at..prefix_end)
                }
                Kind::At if tokens.kind(at + 2) == Kind::OpenBrace => {
                    let is_meta_block = matches!(tokens.text(at + 1), "derive" | "attribute" | "macro");
                    is_meta_block.then(|| (Action::Keep, tokens.after(at + 2)))
                }
                Kind::Identifier if tokens.is_macro_call(at) && !is_member(input, at) => {
                    let end = tokens.after(at + 2);
                    here.is_operand = !(starts_statement && ends_statement(input, at));
                    Some((
                        Action::Call,
                        end + usize::from(!here.is_operand && tokens.kind(end) == Kind::Semicolon),
                    ))
                }
                _ => None,
            };
            let has_statements =
                |open: &[Kind]| open.last().map_or(!setting.is_operand, |it| *it == Kind::OpenBrace);
            let Some((action, end)) = found else {
                let opener = open.pop_if(|_| kind.is_closer());
                open.extend(kind.closer().map(|_| kind));
                holes = holes + usize::from(kind == Kind::OpenHole) - usize::from(kind == Kind::CloseHole);
                let is_boundary = matches!(kind, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace)
                    || matches!(opener, Some(Kind::OpenAttribute | Kind::OpenInnerAttribute));
                starts_statement = is_boundary && has_statements(&open);
                at += 1;
                continue;
            };
            if !matches!(action, Action::Keep) {
                let is_call = matches!(action, Action::Call);
                let start =
                    if is_call { input.tokens.get(at).start } else { input.tokens.start_with_docs(at) };
                input.copy_for(setting.is_in_hole, copied..start, output);
                copied = input.tokens.get(end - 1).end;
                let before = output.end();
                let result = match action {
                    Action::Call => self.call(input, at..end, here, output),
                    Action::Item(prefix_end) => self.item(input, at..end, prefix_end, here, output),
                    Action::Keep | Action::Remove => Ok(()),
                };
                if let Err(error) = result {
                    self.fail(error)?;
                    output.truncate(before);
                    self.failures.push(before + (input.tokens.get(at).start - start));
                    input.copy(start..copied, output);
                }
            }
            starts_statement = !here.is_operand && has_statements(&open);
            at = end;
        }
        input.copy_for(setting.is_in_hole, copied..input.tokens.source.len() as u32, output);
        Ok(())
    }

    /// Passes the error on to the outermost use. Once a limit of the file is reached, every later use would fail too.
    fn fail(&mut self, error: Diagnostic) -> Result<(), Diagnostic> {
        if !self.active.is_empty() {
            return Err(error);
        }
        let is_repeated = |it: &Diagnostic| it.code == Code::LIMIT && it.message == error.message;
        if !self.diagnostics.last().is_some_and(is_repeated) {
            self.diagnostics.push(error);
        }
        Ok(())
    }

    /// What the attributes of a prefix call for, and where what they are on ends.
    fn attributed(&self, input: &mut Input, prefix: Range<usize>) -> Option<(Action, usize)> {
        let is_registered = |at: usize| {
            let has = |kind| self.environment.blocks.0.contains_key(&(kind, input.tokens.name(at)));
            input.tokens.kind(at) == Kind::Identifier && (has(MetaKind::Attribute) || has(MetaKind::Derive))
        };
        let is_conditional = |at: usize| matches!(input.tokens.text(at), "cfg" | "test" | "bench");
        if !prefix.clone().any(|at| is_conditional(at) || is_registered(at)) {
            return None;
        }
        // The `_` is a statement for the attributes to be on.
        let mut attributes =
            input.tokens.parse(prefix.clone(), &[Kind::Underscore]).file.statements.pop()?.attributes;
        let is_enabled = configure(&mut attributes, self.environment);
        let has_block = |attribute: &ast::Attribute| {
            self.attribute_block(input, attribute).is_some()
                || !self.derive_blocks(input, attribute).is_empty()
        };
        if is_enabled && !attributes.iter().any(has_block) {
            return None;
        }
        let (start, is_call) = (prefix.end, input.tokens.is_macro_call(prefix.end));
        let item_end = input.tokens.fragment_end(Fragment::Item, start, &[]);
        if is_enabled {
            return Some((Action::Item(start), item_end.unwrap_or(start)));
        }
        let statement_end = input.tokens.fragment_end(Fragment::Expression, start, &[]);
        let end = match item_end {
            Some(end) if is_call && ends_statement(input, start) => return Some((Action::Remove, end)),
            Some(end) if !is_call => Some(end),
            _ if input.tokens.kind(start) == Kind::Let => {
                input.tokens.fragment_end(Fragment::Statement, start, &[])
            }
            // A field, a variant or an arm does not end so, and is expanded like any other.
            _ => statement_end.filter(|end| {
                input.tokens.kind(*end) == Kind::Semicolon || input.tokens.kind(end - 1) == Kind::CloseBrace
            }),
        };
        Some((Action::Keep, end?))
    }
}

/// The position after the attributes and the visibility that start at `at`.
fn end_of_prefix(input: &Input, mut at: usize) -> usize {
    loop {
        at = match input.tokens.kind(at) {
            Kind::Pub if input.tokens.kind(at + 1) == Kind::OpenParen => input.tokens.after(at + 1),
            Kind::Pub | Kind::OpenAttribute => input.tokens.after(at),
            _ => return at,
        };
    }
}

fn is_member(input: &Input, at: usize) -> bool {
    at > 0 && matches!(input.tokens.kind(at - 1), Kind::Dot | Kind::QuestionDot | Kind::PathSeparator)
}

/// Whether a statement ends with the macro call at `at`.
fn ends_statement(input: &Input, at: usize) -> bool {
    use Kind::*;
    match input.tokens.kind(input.tokens.after(at + 2)) {
        Semicolon | CloseBrace | EndOfFile => true,
        Dot | QuestionDot | Question | FatArrow | Comma | Colon | As | Is | Equals => false,
        next => input.tokens.kind(at + 2) == OpenBrace && !next.is_binary_operator(),
    }
}
