//! Expands a file's macros, derives and attributes (6.8, 6.9), from text to text.
//!
//! The result is parsed like any other file. Its [`SourceMap`] says which template made each part, for diagnostics
//! and for the hygiene of variables.

mod matcher;
mod target;
mod template;
mod text;
mod tokens;
mod transcribe;
mod uses;
mod values;
mod walk;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use rok_diagnostics::{Diagnostic, FileId, SourceMap, Span};
use smol_str::SmolStr;

use crate::token::{Kind, Token};
use crate::{Extensions, ast};
use template::Template;
use text::{Input, Text};

/// The most expansions within one another.
const MAX_DEPTH: usize = 256;
/// These three are for one file.
const MAX_EXPANSIONS: usize = 100_000;
const MAX_GENERATED_BYTES: usize = 8 << 20;
const MAX_MATCHING_STEPS: usize = 4_000_000;

/// `pkg` in the template of another package is written with this before that package's name.
pub const FOREIGN_PACKAGE_PREFIX: &str = "pkg′";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MetaKind {
    Derive,
    Attribute,
    Macro,
}

impl MetaKind {
    /// The word after the `@` that introduces such a block.
    pub fn word(self) -> &'static str {
        match self {
            MetaKind::Derive => "derive",
            MetaKind::Attribute => "attribute",
            MetaKind::Macro => "macro",
        }
    }

    /// How the block of this name is used.
    pub fn spelling(self, name: &str) -> String {
        match self {
            MetaKind::Derive => format!("#[derive({name})]"),
            MetaKind::Attribute => format!("#[{name}]"),
            MetaKind::Macro => format!("{name}!"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MetaBlock {
    pub kind: MetaKind,
    pub name: ast::Name,
    /// Those that `#[impl_derive_attribute]` names.
    pub field_attributes: Vec<SmolStr>,
    pub is_public: bool,
    /// From the `@` of its introducer.
    pub span: Span,
    pub file_text: Arc<str>,
    /// The name of its package, where that is not the one being expanded.
    pub package: Option<SmolStr>,
}

impl MetaBlock {
    /// The first mistake in its template that does not depend on a use.
    pub fn error(&self) -> Option<Diagnostic> {
        Template::parse(self).err()
    }
}

/// The meta blocks that the files of one package may use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MetaBlocks(pub BTreeMap<(MetaKind, SmolStr), Vec<MetaBlock>>);

pub struct Environment<'a> {
    pub blocks: &'a MetaBlocks,
    pub extensions: &'a Extensions,
    /// Whether the condition of a `cfg` or a `cfg_attr` holds, or whether a `test` or a `bench` is built.
    pub holds: &'a dyn Fn(&ast::Attribute) -> bool,
}

pub struct Expanded {
    pub text: String,
    pub map: SourceMap,
    /// These point into the files as they are written.
    pub diagnostics: Vec<Diagnostic>,
    /// Where in `text` each use that failed has been left as it was.
    pub failures: Vec<u32>,
}

struct Expander<'a> {
    environment: &'a Environment<'a>,
    file: FileId,
    templates: HashMap<Span, Result<Rc<Template>, Diagnostic>>,
    /// Its pieces are filled in at the end.
    map: SourceMap,
    /// The expansions whose results are being expanded, from the outermost.
    active: Vec<u32>,
    bytes_left: usize,
    steps_left: usize,
    diagnostics: Vec<Diagnostic>,
    failures: Vec<u32>,
}

/// Absent if the file has nothing to expand, or if its brackets do not pair.
pub fn expand(file: FileId, text: &str, environment: &Environment) -> Option<Expanded> {
    let mut source = Text::default();
    source.push_copy(text, Span { file, start: 0, end: text.len() as u32 }, 0);
    let mut input = Input::new(&source, environment.extensions);
    if !input.tokens.is_balanced {
        return None;
    }
    let mut expander = Expander {
        environment,
        file,
        templates: HashMap::new(),
        map: SourceMap::default(),
        active: vec![],
        bytes_left: MAX_GENERATED_BYTES,
        steps_left: MAX_MATCHING_STEPS,
        diagnostics: vec![],
        failures: vec![],
    };
    let mut output = Text::default();
    expander.walk(&mut input, walk::Setting::default(), &mut output).ok()?;
    let Expander { map, diagnostics, failures, .. } = expander;
    (output.text != text || !failures.is_empty()).then_some(Expanded {
        text: output.text,
        map: SourceMap { pieces: output.pieces, ..map },
        diagnostics,
        failures,
    })
}

/// Whether the tokens start with `name!` and a bracket, and that is not built in.
pub(crate) fn starts_macro_call(tokens: &[Token], text: &str) -> bool {
    let [name, bang, open, ..] = tokens else { return false };
    (bang.kind, name.kind) == (Kind::Bang, Kind::Identifier)
        && matches!(open.kind, Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace)
        && !matches!(name.text(text), "in" | "not")
        && !is_builtin_macro(name.text(text))
}

pub fn is_builtin_macro(name: &str) -> bool {
    name == "cfg" || crate::INCLUDE_MACROS.contains(&name)
}
