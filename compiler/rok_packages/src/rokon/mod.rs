//! ROKON, the notation of manifests and lock files: one value, written as a rok literal.

mod parse;
mod write;

pub use parse::parse;
use rok_diagnostics::{Diagnostic, Span, nearest_name};

use crate::{Outcome, codes};

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Text(String),
    /// A number, a character, `true`, `false`, `none` or a unit variant, as it is written.
    Word(String),
    Group(Group),
}

/// A list, a tuple, a dict, a struct or a variant with values.
#[derive(Clone, Debug)]
pub struct Group {
    /// The path before the bracket, or empty.
    pub name: String,
    pub bracket: Bracket,
    pub entries: Vec<Entry>,
    /// From the opening bracket to the closing one.
    pub brackets: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Key,
    /// That of the value, where there is no key.
    pub key_span: Span,
    pub value: Value,
    pub comma: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Position,
    Field(String),
    Text(String),
}

/// A string, and where it is written.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

impl Entry {
    pub fn new(key: Key, value: Value) -> Self {
        Self { key, key_span: Span::default(), value, comma: None }
    }

    pub fn field(name: &str, value: Value) -> Self {
        Self::new(Key::Field(name.into()), value)
    }
}

impl Value {
    pub fn of_text(text: &str) -> Self {
        Self { kind: Kind::Text(text.into()), span: Span::default() }
    }

    pub fn of_word(word: &str) -> Self {
        Self { kind: Kind::Word(word.into()), span: Span::default() }
    }

    pub fn of_group(name: &str, bracket: Bracket, entries: impl IntoIterator<Item = Entry>) -> Self {
        let (entries, span) = (entries.into_iter().collect(), Span::default());
        Self { kind: Kind::Group(Group { name: name.into(), bracket, entries, brackets: span }), span }
    }

    pub fn of_list(values: impl IntoIterator<Item = Value>) -> Self {
        Self::of_group("", Bracket::Square, values.into_iter().map(|value| Entry::new(Key::Position, value)))
    }

    /// `wanted` is a noun phrase.
    pub fn expected(&self, wanted: &str) -> Diagnostic {
        Diagnostic::error(codes::MANIFEST, self.span, format!("expected {wanted}"))
    }

    pub fn group(&self) -> Option<&Group> {
        if let Kind::Group(group) = &self.kind { Some(group) } else { None }
    }

    pub fn text(&self) -> Outcome<Text> {
        match &self.kind {
            Kind::Text(text) => Ok(Text { value: text.clone(), span: self.span }),
            _ => Err(self.expected("a string in double quotes")),
        }
    }

    pub fn is_word(&self, word: &str) -> bool {
        matches!(&self.kind, Kind::Word(written) if written == word)
    }

    pub fn boolean(&self) -> Outcome<bool> {
        let found = [true, false].into_iter().find(|value| self.is_word(&value.to_string()));
        found.ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn list(&self) -> Outcome<impl Iterator<Item = &Value>> {
        let list = self.group().filter(|group| group.bracket == Bracket::Square);
        Ok(list.ok_or_else(|| self.expected("a list in `[ ]`"))?.entries.iter().map(|entry| &entry.value))
    }

    pub fn texts(&self) -> Outcome<Vec<Text>> {
        self.list()?.map(Value::text).collect()
    }

    pub fn dict(&self) -> Outcome<Vec<(Text, &Value)>> {
        let dict = self.group().filter(|group| group.bracket == Bracket::Curly && group.name.is_empty());
        let entries = &dict.ok_or_else(|| self.expected("a dict, as in `{ \"name\": value }`"))?.entries;
        let pairs = entries.iter().map(|entry| match &entry.key {
            Key::Text(key) => Ok((Text { value: key.clone(), span: entry.key_span }, &entry.value)),
            _ => Err(Diagnostic::error(codes::MANIFEST, entry.key_span, "the keys of a dict are strings")
                .help("put it in double quotes")),
        });
        pairs.collect()
    }

    /// A struct, whose name may be left out, with no fields but these.
    pub fn record(&self, name: &str, fields: &[&str]) -> Outcome<&Group> {
        let is_struct =
            |group: &&Group| group.bracket == Bracket::Curly && ["", name].contains(&&*group.name);
        let group = self.group().filter(is_struct).ok_or_else(|| {
            let head =
                Span { end: self.group().map_or(self.span.end, |it| it.brackets.start + 1), ..self.span };
            self.expected(&format!("`{name} {{ .. }}`")).at(head)
        })?;
        check_fields(&group.entries, fields).map(|()| group)
    }
}

impl Group {
    /// A field that is `none` counts as absent.
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.get(&Key::Field(name.into())).filter(|value| !value.is_word("none"))
    }

    pub fn get(&self, key: &Key) -> Option<&Value> {
        self.entries.iter().find(|entry| entry.key == *key).map(|entry| &entry.value)
    }
}

/// Each entry must be a field of one of these names.
pub fn check_fields(entries: &[Entry], known: &[&str]) -> Outcome {
    for Entry { key, key_span, .. } in entries {
        let wrong = |message: String| Diagnostic::error(codes::MANIFEST, *key_span, message);
        let listed = || format!("the fields here are `{}`", known.join("`, `"));
        return Err(match key {
            Key::Field(name) if known.contains(&name.as_str()) => continue,
            Key::Field(name) => {
                let nearest = nearest_name(name, known.iter().copied());
                wrong(format!("unknown field `{name}`"))
                    .help(nearest.map_or_else(listed, |nearest| format!("did you mean `{nearest}`?")))
            }
            Key::Text(_) => wrong("the name of a field has no quotes".into()).help(listed()),
            Key::Position => wrong("this value needs the name of its field".into()).help(listed()),
        });
    }
    Ok(())
}
