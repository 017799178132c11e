//! Expands one use of a macro, an attribute or a derive, and then what that made.

use std::ops::Range;
use std::rc::Rc;

use rok_diagnostics::{Code, Diagnostic, Expansion, Span, nearest_name};

use super::matcher::{Bindings, Matcher};
use super::target::{Target, arguments_of, bytes, nested, removal};
use super::template::{Rule, Template};
use super::text::{Input, Text};
use super::transcribe::Transcriber;
use super::walk::Setting;
use super::{Expander, MAX_DEPTH, MAX_EXPANSIONS, MAX_MATCHING_STEPS, MetaBlock, MetaKind};
use crate::errors::habits;
use crate::token::Kind;
use crate::{ast, codes};

type Outcome<T = ()> = Result<T, Diagnostic>;

/// A use whose template has been read.
struct Use<'a> {
    block: &'a MetaBlock,
    template: Rc<Template>,
    place: Span,
    /// The expansion that made the use, or zero.
    parent: u32,
}

impl<'a> Expander<'a> {
    /// A private block serves its own file, and the templates in that file wherever they are used.
    fn block(&self, kind: MetaKind, name: &ast::Name, input: &Input) -> Option<&'a MetaBlock> {
        let blocks = self.environment.blocks.0.get(&(kind, name.text.clone()))?;
        let in_file = |file| blocks.iter().find(|block| block.span.file == file);
        let public = || blocks.iter().rfind(|block| block.is_public);
        in_file(input.origin(&bytes(name.span)).0.file).or_else(public).or_else(|| in_file(self.file))
    }

    pub(super) fn attribute_block(&self, input: &Input, attribute: &ast::Attribute) -> Option<&'a MetaBlock> {
        self.block(MetaKind::Attribute, &attribute.name, input)
    }

    /// The names in a `#[derive(..)]` that have blocks.
    pub(super) fn derive_blocks(
        &self,
        input: &Input,
        attribute: &ast::Attribute,
    ) -> Vec<(Span, &'a MetaBlock)> {
        let names = nested(attribute).into_iter().filter(|it| it.input == ast::AttributeInput::Empty);
        let found = names.filter_map(|it| Some((it.span, self.block(MetaKind::Derive, &it.name, input)?)));
        found.filter(|_| attribute.name.text == "derive").collect()
    }

    fn error(&self, code: Code, (place, parent): (Span, u32), message: String) -> Diagnostic {
        self.map.blame(Diagnostic::error(code, place, message), parent)
    }

    /// `origin` is the place of the use, and the expansion that made it.
    fn start(&mut self, block: &'a MetaBlock, origin: (Span, u32)) -> Outcome<Use<'a>> {
        let (name, (place, parent)) = (block.kind.spelling(&block.name.text), origin);
        let cycle = |names: Vec<&str>| {
            let length = names.iter().position(|it| *it == name)? + 1;
            Some(names[..length].iter().rev().copied().chain([name.as_str()]).collect::<Vec<_>>().join(" → "))
        };
        if block.kind != MetaKind::Macro
            && let Some(path) = cycle(self.map.uses(parent).map(|it| it.name.as_str()).collect())
        {
            let error = self.error(codes::EXPANSION_CYCLE, origin, format!("a cycle of expansions: {path}"));
            return Err(error.help("take one of these attributes out of its template"));
        }
        if self.active.len() == MAX_DEPTH {
            let names =
                self.active.iter().rev().map(|it| self.map.expansions[*it as usize - 1].name.as_str());
            let path =
                cycle(names.collect()).map(|path| format!(", in the cycle {path}")).unwrap_or_default();
            let message = format!("the recursion of `{name}` is more than {MAX_DEPTH} expansions deep{path}");
            let help = "put first a rule that ends the recursion, or go through the arguments with `@for`";
            return Err(self.error(Code::LIMIT, origin, message).help(help));
        }
        if self.map.expansions.len() == MAX_EXPANSIONS {
            let message = format!("this file needs more than {MAX_EXPANSIONS} expansions");
            return Err(self.error(Code::LIMIT, origin, message).help("move repeated code into a function"));
        }
        let template =
            self.templates.entry(block.span).or_insert_with(|| Template::parse(block).map(Rc::new));
        Ok(Use { block, template: template.clone()?, place, parent })
    }

    /// Gives the text of a rule, and the number of its expansion.
    fn transcribe(
        &mut self,
        used: &Use,
        rule: &Rule,
        input: &Input,
        bindings: &Bindings,
        target: Option<&Target>,
    ) -> Outcome<(Text, u32)> {
        let Use { block, ref template, place, parent } = *used;
        let expansion = self.map.expansions.len() as u32 + 1;
        let mut transcriber = Transcriber {
            block,
            template,
            input,
            expansion,
            max_bytes: self.bytes_left,
            output: Text::default(),
            span: rule.span,
            scopes: vec![bindings],
            target,
            variant: None,
            field: None,
        };
        let (result, output) = (transcriber.nodes(&rule.body), transcriber.output);
        self.bytes_left = self.bytes_left.saturating_sub(output.text.len());
        let (name, is_call) = (block.kind.spelling(&block.name.text), block.kind == MetaKind::Macro);
        self.map.expansions.push(Expansion { name, is_call, place, parent, text: output.text.clone() });
        result.map(|()| (output, expansion)).map_err(|error| self.map.blame(error, expansion))
    }

    fn walk_result(
        &mut self,
        made: &mut Input,
        expansion: u32,
        setting: Setting,
        output: &mut Text,
    ) -> Outcome {
        if !made.tokens.is_balanced {
            let used = &self.map.expansions[expansion as usize - 1];
            let message = format!("`{}` makes a string or a bracket that is never closed", used.name);
            let error = self.error(codes::UNSUITABLE_USE, (used.place, used.parent), message);
            return Err(error.help("a string of several lines cannot go in the hole of an f-string"));
        }
        self.active.push(expansion);
        let result = self.walk(made, setting, output);
        self.active.pop();
        result
    }

    /// The `call` includes the `;` of a statement.
    pub(super) fn call(
        &mut self,
        input: &mut Input,
        call: Range<usize>,
        setting: Setting,
        output: &mut Text,
    ) -> Outcome {
        let (open, written) = (call.start + 2, input.tokens.bytes(call.start..call.start + 1));
        let (mut place, parent) = input.origin(&written);
        let close = input.tokens.after(open);
        match input.origin(&input.tokens.bytes(close - 1..close)) {
            (end, expansion) if (end.file, expansion) == (place.file, parent) => place = place.to(end),
            _ => {}
        }
        let span = Span { start: written.start, end: written.end, ..place };
        let name = ast::Name { text: input.tokens.name(call.start), span };
        let block = self.block(MetaKind::Macro, &name, input);
        let block = block.ok_or_else(|| self.map.blame(self.unknown_macro(&name.text, place), parent))?;
        let used = self.start(block, (place, parent))?;
        let arguments = input.tokens.inside(open);
        let mut matcher = Matcher { tokens: &mut input.tokens, steps_left: &mut self.steps_left };
        let mut rules = used.template.rules.iter();
        let found = rules.find_map(|rule| Some((rule, matcher.run(&rule.matcher, arguments.clone())?)));
        let (rule, bindings) = found.filter(|_| self.steps_left > 0).ok_or_else(|| self.no_rule(&used))?;
        let (text, expansion) = self.transcribe(&used, rule, input, &bindings, None)?;

        let mut made = Input::new(&text, self.environment.extensions);
        let all = made.tokens.all();
        let has_statements = made.tokens.trees(all.clone()).any(|at| made.tokens.kind(at) == Kind::Semicolon);
        let is_tail = call.end == close && input.tokens.kind(close).is_closer();
        let is_ended = all.is_empty() || made.tokens.kind(all.end - 1) == Kind::Semicolon;
        let (before, after) = match setting.is_operand {
            true if has_statements => ("({", "})"),
            true if !made.tokens.is_atom(all) => ("(", ")"),
            false if !is_tail && !is_ended => ("", ";"),
            _ => ("", " "),
        };
        output.push(before, place, parent);
        let setting = Setting { is_operand: setting.is_operand && !has_statements, ..setting };
        self.walk_result(&mut made, expansion, setting, output)?;
        output.push(after, place, parent);
        Ok(())
    }

    fn unknown_macro(&self, name: &str, place: Span) -> Diagnostic {
        let blocks = &self.environment.blocks.0;
        let error =
            Diagnostic::error(codes::UNKNOWN_MACRO, place, format!("cannot find the macro `{name}!`"));
        if let Some(private) = blocks.get(&(MetaKind::Macro, name.into())).and_then(|it| it.first()) {
            return error
                .also(private.name.span, "this one is private to its file")
                .help("write `pub @macro`");
        }
        habits::macro_call(name, place).unwrap_or_else(|| {
            let macros = blocks.keys().filter(|key| key.0 == MetaKind::Macro).map(|key| key.1.as_str());
            error.help(match nearest_name(name, macros) {
                Some(nearest) => format!("did you mean `{nearest}!`?"),
                None => format!("define it with `#[impl_macro({name})] @macro {{ (..) => {{ .. }} }}`"),
            })
        })
    }

    fn no_rule(&self, used: &Use) -> Diagnostic {
        const MAX_RULES_SHOWN: usize = 5;
        let (origin, name) = ((used.place, used.parent), &used.block.name.text);
        if self.steps_left == 0 {
            let message =
                format!("matching the macro calls of this file takes more than {MAX_MATCHING_STEPS} steps");
            return self
                .error(Code::LIMIT, origin, message)
                .help("put a token between each `@rep` and the next");
        }
        let error =
            self.error(codes::NO_MATCHING_RULE, origin, format!("no rule of `{name}!` matches this call"));
        let rules = used.template.rules.iter().take(MAX_RULES_SHOWN);
        rules.fold(error, |error, rule| error.also(rule.span, "it takes this"))
    }

    /// The first attribute with a block replaces the item, and passes the others on with it. Derives come last.
    pub(super) fn item(
        &mut self,
        input: &Input,
        tokens: Range<usize>,
        prefix_end: usize,
        setting: Setting,
        output: &mut Text,
    ) -> Outcome {
        let mut target = self.target(input, tokens, prefix_end)?;
        let attributes = target.item.attributes.clone();
        let first = attributes.iter().find_map(|it| Some((it, self.attribute_block(input, it)?)));
        let mut uses = vec![];
        if let Some((attribute, block)) = first {
            target.arguments = arguments_of(attribute, input);
            target.edits.push(removal(attribute, input));
            uses.push(self.start(block, input.origin(&bytes(attribute.name.span)))?);
        }
        for attribute in attributes.iter().filter(|_| first.is_none()) {
            let derives = self.derive_blocks(input, attribute);
            if !derives.is_empty() && derives.len() == nested(attribute).len() {
                target.edits.push(removal(attribute, input));
            } else {
                let with_comma = |name: Span| {
                    let at = input.tokens.within(&bytes(name)).start;
                    input.tokens.bytes(at..at + 1 + usize::from(input.tokens.kind(at + 1) == Kind::Comma))
                };
                target.edits.extend(derives.iter().map(|(name, _)| (with_comma(*name), "")));
            }
            for (name, block) in derives {
                uses.push(self.start(block, input.origin(&bytes(name)))?);
            }
        }
        let names = uses.iter().flat_map(|it| &it.template.field_attributes).map(|name| name.as_str());
        target.remove_attributes(&names.collect::<Vec<_>>(), input);
        uses.iter().try_for_each(|used| self.check_accepted(used, &target))?;

        let mut results = vec![];
        for used in &uses {
            let (rule, none) = (&used.template.rules[0], Bindings::default());
            results.push(self.transcribe(used, rule, input, &none, Some(&target))?);
        }
        if let (None, Some(&(_, expansion))) = (first, results.first()) {
            let mut kept = Text::default();
            input.copy_edited(target.bytes.clone(), &target.edits, &mut kept);
            results.insert(0, (kept, expansion));
        }
        results.iter().try_for_each(|(text, expansion)| {
            self.walk_result(
                &mut Input::new(text, self.environment.extensions),
                *expansion,
                setting,
                output,
            )?;
            let used = &self.map.expansions[*expansion as usize - 1];
            output.push(" ", used.place, used.parent);
            Ok(())
        })
    }

    fn target(&self, input: &Input, tokens: Range<usize>, prefix_end: usize) -> Outcome<Target> {
        let parsed = input.tokens.parse(tokens.clone(), &[]);
        let item = parsed.file.items.into_iter().next().filter(|item| item.kind != ast::ItemKind::Error);
        let first_error = parsed.diagnostics.into_iter().find(Diagnostic::is_error);
        match (item, first_error) {
            (Some(item), None) => {
                let bytes = input.tokens.start_with_docs(tokens.start)..input.tokens.bytes(tokens).end;
                Ok(Target::new(item, bytes, input.tokens.get(prefix_end).start, self.environment))
            }
            (_, Some(error)) if prefix_end < tokens.end => {
                let expansion = error.primary.as_ref().map_or(0, |label| input.origin(&bytes(label.place)).1);
                Err(self.map.blame(error.map_places(|span| input.origin(&bytes(span)).0), expansion))
            }
            _ => {
                let origin = input.origin(&input.tokens.bytes(tokens.start..prefix_end));
                let message = "the attribute of a meta block can only be on an item".to_owned();
                Err(self
                    .error(codes::UNSUITABLE_USE, origin, message)
                    .help("move it to a function or a type"))
            }
        }
    }

    fn check_accepted(&self, used: &Use, target: &Target) -> Outcome {
        let (name, kind) = (used.block.kind.spelling(&used.block.name.text), target.kind());
        let error = || {
            let message = format!("`{name}` cannot be used on the item `{kind}`");
            self.error(codes::UNSUITABLE_USE, (used.place, used.parent), message)
        };
        match &used.template.accepted {
            Some((kinds, span)) if !kinds.iter().any(|it| it == kind) => {
                Err(error().also(*span, "its template accepts only these"))
            }
            _ if used.block.kind == MetaKind::Derive && !target.is_type() => {
                Err(error().help("a derive goes on a struct, an enum or a union"))
            }
            _ => Ok(()),
        }
    }
}
