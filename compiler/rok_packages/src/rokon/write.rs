//! The canonical form: a value stays on one line if that fits, and otherwise each of its entries has a line.

use super::{Bracket, Entry, Group, Key, Kind, Value};

const WIDTH: usize = 100;
const INDENT: usize = 4;

impl Value {
    pub fn canonical(&self) -> String {
        self.laid_out(0, 0)
    }

    pub fn on_one_line(&self) -> String {
        let group = match &self.kind {
            Kind::Text(text) => return quoted(text),
            Kind::Word(word) => return word.clone(),
            Kind::Group(group) => group,
        };
        let (open, close) = group.delimiters();
        let entries: Vec<_> = group.entries.iter().map(Entry::on_one_line).collect();
        let padding = if group.bracket == Bracket::Curly && !entries.is_empty() { " " } else { "" };
        format!("{open}{padding}{}{padding}{close}", entries.join(", "))
    }

    /// `taken` is the number of columns that the rest of its line needs.
    fn laid_out(&self, indent: usize, taken: usize) -> String {
        let line = self.on_one_line();
        let is_too_long = taken + line.chars().count() > WIDTH;
        let Some(group) = self.group().filter(|group| is_too_long && !group.entries.is_empty()) else {
            return line;
        };
        let (open, close) = group.delimiters();
        let lines = group.entries.iter().map(|entry| {
            let head = " ".repeat(indent + INDENT) + &entry.label();
            format!("{head}{},\n", entry.value.laid_out(indent + INDENT, head.chars().count() + 1))
        });
        format!("{open}\n{}{}{close}", lines.collect::<String>(), " ".repeat(indent))
    }
}

impl Group {
    fn delimiters(&self) -> (String, char) {
        let (open, close) = match self.bracket {
            Bracket::Round => ("(", ')'),
            Bracket::Square => ("[", ']'),
            Bracket::Curly if self.name.is_empty() => ("{", '}'),
            Bracket::Curly => (" {", '}'),
        };
        (format!("{}{open}", self.name), close)
    }
}

impl Entry {
    pub fn on_one_line(&self) -> String {
        self.label() + &self.value.on_one_line()
    }

    fn label(&self) -> String {
        match &self.key {
            Key::Position => String::new(),
            Key::Field(name) => format!("{name}: "),
            Key::Text(text) => format!("{}: ", quoted(text)),
        }
    }
}

/// Rok has the same escapes as Rust.
fn quoted(text: &str) -> String {
    format!("{text:?}")
}
