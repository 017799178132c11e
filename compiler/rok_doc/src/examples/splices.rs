//! Makes each example a test function of the module that it is written in, so that all compile at once.
//! Places in the files that result are mapped back to the doc comments.

use std::collections::BTreeMap;
use std::path::Path;

use rok_diagnostics::{Diagnostic, FileId, Source, SourceFiles, Span};
use rok_syntax::stages::lexed;

use super::{Example, Expectation};

#[derive(Clone, Default)]
pub struct Splices {
    files: Vec<Spliced>,
}

#[derive(Clone)]
struct Spliced {
    original: Source,
    text: String,
    /// In the order of the text.
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy)]
struct Piece {
    start: usize,
    origin: usize,
    /// Otherwise it was generated, and all of it stands for the one place.
    is_copied: bool,
}

impl Splices {
    /// Within the examples, `own_name` is another name for the package.
    pub fn new(sources: &SourceFiles, examples: &[Example], own_name: Option<&str>) -> Self {
        let mut by_file = BTreeMap::<FileId, Vec<_>>::new();
        examples
            .iter()
            .enumerate()
            .for_each(|numbered| by_file.entry(numbered.1.file).or_default().push(numbered));
        let alias =
            own_name.filter(|name| rok_syntax::is_plain_name(name)).map(|name| format!("use pkg as {name};"));
        let splice = |(file, mut examples): (FileId, Vec<(usize, &Example)>)| {
            let original = sources.get(file)?;
            let mut spliced = Spliced { original: original.clone(), text: String::new(), pieces: vec![] };
            let mut copied = 0;
            examples.sort_by_key(|(_, example)| example.item_offset);
            for (index, example) in examples {
                spliced.push(&original.text()[copied..example.item_offset], copied, true);
                spliced.push_test(&Self::function_name(index), alias.as_deref().unwrap_or_default(), example);
                copied = example.item_offset;
            }
            spliced.push(&original.text()[copied..], copied, true);
            Some(spliced)
        };
        Self { files: by_file.into_iter().filter_map(splice).collect() }
    }

    /// That of the example with this index.
    pub fn function_name(index: usize) -> String {
        format!("__example_{index}")
    }

    /// The files that change, each with its new text.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.iter().map(|file| (Path::new(file.original.path()), file.text.as_str()))
    }

    /// Gives the errors their places in the original files, which it puts back in `sources`.
    /// The warnings are those of the package, which have been shown before.
    pub fn restore_errors(&self, diagnostics: &[Diagnostic], sources: &mut SourceFiles) -> Vec<Diagnostic> {
        let spliced = |source: &Source| {
            self.files.iter().find(|file| file.text == source.text() && file.original.path() == source.path())
        };
        let by_id: BTreeMap<_, _> =
            sources.iter().filter_map(|(id, source)| Some((id, spliced(source)?))).collect();
        by_id.iter().for_each(|(id, file)| sources.insert(*id, file.original.path(), file.original.text()));
        let restore = |span: Span| {
            by_id.get(&span.file).map_or(span, |file| {
                let [start, end] = [span.start, span.end].map(|offset| file.origin(offset as usize));
                Span { start, end: end.max(start), ..span }
            })
        };
        diagnostics.iter().filter(|it| it.is_error()).map(|error| error.clone().map_places(restore)).collect()
    }

    /// Corrects each `PATH:LINE:COLUMN` and `PATH:LINE` in what a test printed.
    pub fn restore_places(&self, output: String) -> String {
        self.files.iter().fold(output, |output, file| {
            let marker = format!("{}:", file.original.path());
            let mut parts = output.split(&marker);
            let first = parts.next().map(String::from);
            let rest = parts.map(|part| file.restore_place(part).unwrap_or_else(|| part.into()));
            first.into_iter().chain(rest).collect::<Vec<_>>().join(&marker)
        })
    }
}

impl Spliced {
    fn push(&mut self, text: &str, origin: usize, is_copied: bool) {
        self.pieces.push(Piece { start: self.text.len(), origin, is_copied });
        self.text += text;
    }

    fn push_test(&mut self, name: &str, alias: &str, example: &Example) {
        let panics = if example.expectation == Expectation::Panics { "#[should_panic]" } else { "" };
        let is_run = example.expectation != Expectation::Compiles;
        let head = format!(
            "\n#[test] #[allow(warnings)] {panics} fn {name}() throws {{ {alias} if {is_run} {{ _ = {{ ();\n"
        );
        self.push(&head, example.start, false);
        let code_start = self.text.len();
        example.lines.iter().for_each(|(origin, line)| self.push(line, *origin, true));
        let code = &self.text[code_start..];
        let tokens = lexed(FileId::default(), code).0;
        let has_main =
            tokens.windows(2).any(|pair| pair[0].text(code) == "fn" && pair[1].text(code) == "main");
        let call = if has_main { "try main();" } else { "" };
        self.push(&format!("\n{call} }}; }} }}\n"), example.start, false);
    }

    fn origin(&self, offset: usize) -> u32 {
        let piece = self.pieces[self.pieces.partition_point(|piece| piece.start <= offset) - 1];
        (piece.origin + if piece.is_copied { offset - piece.start } else { 0 }) as u32
    }

    /// `text` starts with the number of a line.
    fn restore_place(&self, text: &str) -> Option<String> {
        let (line, rest) = leading_number(text)?;
        let column = rest.strip_prefix(':').and_then(leading_number);
        let line_start: usize =
            self.text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        let before =
            self.text[line_start..].chars().take(column.map_or(0, |(column, _)| column.saturating_sub(1)));
        let position =
            self.original.position(self.origin(line_start + before.map(char::len_utf8).sum::<usize>()));
        Some(match column {
            Some((_, rest)) => format!("{}:{}{rest}", position.line, position.column),
            None => format!("{}{rest}", position.line),
        })
    }
}

fn leading_number(text: &str) -> Option<(usize, &str)> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}
