//! Turns the fixes that a diagnostic suggests in words into edits. A test applies each kind, so a change of
//! wording in the compiler cannot go unnoticed.

use std::ops::Range;

use rok_diagnostics::{Diagnostic, FileId, nearest_name};
use rok_hir::{self as hir, DefKind, Name, PathRoot};
use rok_syntax::ast::{Item, ItemKind};
use rok_syntax::stages::{self, Kind};

use crate::cursor::Cursor;
use crate::mentions::mentions;
use crate::symbol;

pub struct Fix {
    pub title: String,
    pub range: Range<usize>,
    pub text: String,
}

/// For the words of other languages: how the help starts, and what replaces the place.
const REPLACEMENTS: [(&str, &str); 6] = [
    ("write `else if`", "else if"),
    ("write `&&`", "&&"),
    ("write `||`", "||"),
    ("write `throw`", "throw"),
    ("write `{ x: i32; y: i32; }`", ";"),
    ("write `any Trait`", "any"),
];

/// The diagnostic's place is in the file of `file`.
pub fn fixes(file: &Cursor<'_>, diagnostic: &Diagnostic) -> Vec<Fix> {
    let Some(primary) = &diagnostic.primary else { return vec![] };
    let place = primary.place.range();
    if file.text.get(place.clone()).is_none() {
        return vec![];
    }
    let mut finder = Finder { cursor: file.moved_to(place.start), place, fixes: vec![] };
    // The fixes read a definition's text, which for one that a template made is not in the file.
    if finder.cursor.def != file.module && finder.cursor.def.span(file.db).file != primary.place.file {
        return vec![];
    }
    for words in [&diagnostic.message, &primary.message].into_iter().chain(&diagnostic.help) {
        finder.follow(words);
    }
    if diagnostic.code == hir::codes::UNUSED_IMPORT {
        finder.remove_import();
    }
    finder.fixes
}

struct Finder<'db> {
    /// At the start of the place.
    cursor: Cursor<'db>,
    place: Range<usize>,
    fixes: Vec<Fix>,
}

impl Finder<'_> {
    fn follow(&mut self, words: &str) {
        let quoted: Vec<&str> = words.split('`').skip(1).step_by(2).collect();
        let (says, Range { start, end }) = (|part| words.contains(part), self.place.clone());
        match quoted[..] {
            _ if words.starts_with("did you mean") => quoted.iter().for_each(|name| _ = self.respell(name)),
            [path, import] if import.starts_with("use ") => {
                self.import(import);
                if words.starts_with("write") {
                    self.add(format!("Write `{path}`"), self.cursor.word(), path);
                }
            }
            [";"] if words.starts_with("add") => self.add("Add `;`", end..end, ";"),
            ["ref"] if says("before the argument") => self.add("Add `ref`", start..start, "ref "),
            ["ref"] if words.starts_with("remove") => _ = self.remove_word("ref"),
            ["mut"] if says("rok has no") => _ = self.remove_word("mut"),
            [_, "let"] if says("without") => _ = self.remove_word("let"),
            ["&self" | "&"] if says("rok has no") && !says("types") => self.remove_borrow(),
            ["f"] if says("before the string") => self.add("Make it an f-string", start..start, "f"),
            ["try", ..] if says("before it") => quoted
                .iter()
                .for_each(|word| self.add(format!("Add `{word}`"), start..start, format!("{word} "))),
            [cast] if cast.starts_with("as ") && says("write") => self.convert(cast),
            [.., name] if says("name it") => self.mark_unused(name),
            [.., clause] if says("to its signature") => _ = self.declare(clause),
            [attribute, name] if attribute.starts_with("#[derive") => _ = self.derive(attribute, name),
            [member]
                if words.starts_with("add")
                    && member.contains(' ')
                    && self.cursor.def.kind(self.cursor.db) == DefKind::Impl =>
            {
                self.add_member(member)
            }
            _ => {
                let found = REPLACEMENTS.iter().filter(|(help, _)| words.starts_with(help));
                found.for_each(|(_, text)| self.add(format!("Write `{text}`"), start..end, *text));
            }
        }
    }

    fn add(&mut self, title: impl Into<String>, range: Range<usize>, text: impl Into<String>) {
        self.fixes.push(Fix { title: title.into(), range, text: text.into() });
    }

    /// Replaces the word of the place that is most like `name`.
    fn respell(&mut self, name: &str) -> Option<()> {
        let written = &self.cursor.text[self.place.clone()];
        let is_in_word =
            |it: char| it.is_alphanumeric() || it == '_' || (!it.is_whitespace() && name.contains(it));
        let words: Vec<&str> = written.split(|it| !is_in_word(it)).filter(|it| !it.is_empty()).collect();
        let slip = if let [only] = words[..] { only } else { nearest_name(name, words)? };
        let start = self.place.start + (slip.as_ptr().addr() - written.as_ptr().addr());
        self.add(format!("Change to `{name}`"), start..start + slip.len(), name);
        Some(())
    }

    /// The word starts the place, or is just before it.
    fn remove_word(&mut self, word: &str) -> Option<()> {
        let (before, after) = self.cursor.text.split_at(self.place.start);
        let range = match after.strip_prefix(word).filter(|rest| rest.starts_with(char::is_whitespace)) {
            Some(rest) => before.len()..self.cursor.text.len() - rest.trim_start().len(),
            None => before.trim_end().strip_suffix(word)?.len()..before.len(),
        };
        self.add(format!("Remove `{word}`"), range, "");
        Some(())
    }

    fn remove_borrow(&mut self) {
        let start = self.place.start;
        match self.cursor.text[start..].starts_with("&mut ") {
            true => self.add("Write `ref`", start..start + "&mut".len(), "ref"),
            false => self.add("Remove `&`", start..start + 1, ""),
        }
    }

    fn convert(&mut self, cast: &str) {
        let value = &self.cursor.text[self.place.clone()];
        let is_operand = !value.contains(|it: char| it.is_whitespace() || "+-*/%&|^<>".contains(it));
        let text = if is_operand { format!("{value} {cast}") } else { format!("({value}) {cast}") };
        self.add(format!("Convert with `{cast}`"), self.place.clone(), text);
    }

    fn mark_unused(&mut self, name: &str) {
        let Cursor { db, def, .. } = self.cursor;
        let meanings = symbol::all_at(&self.cursor, &mentions(db, def, self.cursor.name()));
        let is_shorthand = meanings.is_some_and(|it| it.len() > 1);
        let text = if is_shorthand { format!("{}: {name}", self.cursor.name()) } else { name.to_owned() };
        self.add(format!("Rename to `{name}`"), self.cursor.word(), text);
    }

    /// Puts a `throws` clause after the parameters of the function.
    fn declare(&mut self, clause: &str) -> Option<()> {
        let Cursor { db, def, .. } = self.cursor;
        (def.kind(db) == DefKind::Function && !hir::function_data(db, def).is_implicit_main).then_some(())?;
        let whole = def.span(db).range();
        let tokens = stages::retagged(FileId::default(), self.cursor.text.get(whole.clone())?).0;
        let mut depth = 0;
        let closer = tokens.into_iter().skip_while(|it| it.kind != Kind::Fn).find(|token| {
            depth += i32::from(matches!(token.kind, Kind::OpenParen | Kind::OpenGenerics));
            depth -= i32::from(matches!(token.kind, Kind::CloseParen | Kind::CloseAngle));
            depth == 0 && token.kind == Kind::CloseParen
        })?;
        let end = whole.start + closer.end as usize;
        self.add(format!("Add `{clause}`"), end..end, format!(" {clause}"));
        Some(())
    }

    fn derive(&mut self, attribute: &str, name: &str) -> Option<()> {
        let db = self.cursor.db;
        let PathRoot::Def(adt) = self.cursor.resolve(&[Name::new(name)])? else { return None };
        let span = adt.name_site(db).span(db);
        (span.file == self.cursor.def.span(db).file).then_some(())?;
        let (line, indent) = line_at(&self.cursor.text, span.start as usize);
        let start = (line + indent.len()).max(adt.span(db).start as usize);
        self.add(format!("Add `{attribute}` to `{name}`"), start..start, format!("{attribute}\n{indent}"));
        Some(())
    }

    fn add_member(&mut self, member: &str) {
        let (text, whole) = (&self.cursor.text, self.cursor.def.span(self.cursor.db).range());
        let (indent, closer) = (line_at(text, whole.start).1, whole.end - 1);
        let member = match member.starts_with("fn ") {
            true => format!("{member} {{ panic(\"not written yet\") }}"),
            false => member.to_owned(),
        };
        let range = text[..closer].trim_end().len()..closer;
        let title = format!("Add `{}`", member.split(['(', '<', '=']).next().unwrap_or_default().trim_end());
        self.add(title, range, format!("\n{indent}    {member}\n{indent}"));
    }

    /// Puts it before the other imports of the module, or else before all that the module holds.
    fn import(&mut self, import: &str) {
        let text = self.cursor.text.clone();
        let file = rok_syntax::parse(FileId::default(), &text).file;
        let (mut items, mut statement) = (&file.items[..], file.statements.first());
        let is_around = |item: &&Item| item.span.range().contains(&self.place.start);
        while let Some(Item { kind: ItemKind::Module(module), .. }) = items.iter().find(is_around) {
            (items, statement) = (module.items.as_deref().unwrap_or_default(), None);
        }
        let first_import = items.iter().find(|item| matches!(item.kind, ItemKind::Use(_)));
        let starts =
            items.first().map(|it| it.span.start).into_iter().chain(statement.map(|it| it.span.start));
        let Some(start) = first_import.map(|it| it.span.start).or(starts.min()) else { return };
        let (mut line, indent) = line_at(&text, start as usize);
        if line + indent.len() < start as usize {
            return self.add(format!("Add `{import}`"), start as usize..start as usize, format!("{import} "));
        }
        // The comments above an item belong to it.
        while let Some((above, _)) = line.checked_sub(1).map(|end| line_at(&text, end))
            && let comment = text[above..line].trim_start()
            && comment.starts_with("//")
            && !comment.starts_with("//!")
        {
            line = above;
        }
        let blank_line = if first_import.is_some() { "" } else { "\n" };
        self.add(format!("Add `{import}`"), line..line, format!("{indent}{import}\n{blank_line}"));
    }

    fn remove_import(&mut self) {
        let text = &self.cursor.text;
        let (before, after) = (text[..self.place.start].trim_end(), text[self.place.end..].trim_start());
        let up_to = |rest: &str| text.len() - rest.len();
        let range = match (before.strip_suffix("use"), after.strip_prefix(';'), after.strip_prefix(',')) {
            // An attribute would pass to the next item.
            (Some(head), ..) if head.trim_end().ends_with(']') => return,
            (Some(head), Some(rest), _) => match rest.strip_prefix('\n') {
                Some(rest) if head.trim_end_matches(' ').chars().next_back().is_none_or(|it| it == '\n') => {
                    head.trim_end_matches(' ').len()..up_to(rest)
                }
                _ => head.len()..up_to(rest),
            },
            (_, _, Some(rest)) => self.place.start..up_to(rest.trim_start()),
            _ if after.starts_with('}') => before.strip_suffix(',').unwrap_or(before).len()..self.place.end,
            _ => return,
        };
        self.add("Remove the import", range, "");
    }
}

/// Where the line that holds the offset starts, and its indentation.
fn line_at(text: &str, offset: usize) -> (usize, String) {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    (start, text[start..].chars().take_while(|it| matches!(it, ' ' | '\t')).collect())
}
