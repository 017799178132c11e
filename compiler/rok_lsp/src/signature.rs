//! The parameters of the call that the cursor is in.

use std::path::Path;

use lsp_types::{
    Documentation, ParameterInformation, ParameterLabel, Position, SignatureHelp, SignatureInformation,
};
use rok_diagnostics::FileId;
use rok_hir::{self as hir, DefId, DefKind, Site, Throws};
use rok_project::Database;
use rok_syntax::stages::{self, Kind};
use rok_types::TyKind;

use crate::cursor::Cursor;
use crate::hover::markdown;
use crate::symbol::{self, Symbol};

/// An unfinished call seldom parses, so its arguments are replaced with each of these in turn.
const ENDINGS: [&str; 3] = [");", ")", ") {}"];

/// A bracket that is open at the cursor.
#[derive(Clone, Default)]
struct Open {
    /// The start of the name that it calls.
    callee: Option<usize>,
    end: usize,
    is_body: bool,
    is_closure: bool,
    commas: usize,
    /// The label of the current argument.
    label: Option<String>,
}

struct Signature {
    head: String,
    /// The name of each, if it has one, and its text.
    params: Vec<(String, String)>,
    tail: String,
    has_self: bool,
    is_variadic: bool,
    docs: String,
}

pub fn help(db: &mut Database, path: &Path, position: Position) -> Option<SignatureHelp> {
    let Cursor { text, offset, .. } = Cursor::new(db, path, position)?;
    let call = innermost_call(&text[..offset])?;
    let describe = |db: &Database| {
        let cursor = Cursor::new(db, path, Position::default())?.moved_to(call.callee?);
        Some(present(signature(db, symbol::at(&cursor)?)?, &call, cursor.follows_dot()))
    };
    describe(db).or_else(|| {
        let line_end = text[offset..].find('\n').map_or(text.len(), |length| offset + length);
        let found = ENDINGS.iter().find_map(|ending| {
            db.overlay(path, [&text[..call.end], ending, &text[line_end..]].concat());
            describe(db)
        });
        db.refresh(path);
        found
    })
}

fn innermost_call(before: &str) -> Option<Open> {
    let mut tokens = stages::retagged(FileId::default(), before).0;
    tokens.retain(|token| token.start < token.end);
    let (mut open, mut name) = (Vec::<Open>::new(), None);
    for (index, token) in tokens.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| tokens[index]);
        let bracket = Open { end: token.end as usize, ..Open::default() };
        let name_before = name.take();
        match token.kind {
            Kind::Identifier if previous.is_none_or(|it| it.kind != Kind::Fn) => {
                name = Some(token.start as usize)
            }
            Kind::ClosureBar if open.pop_if(|it| it.is_closure).is_some() => {}
            Kind::ClosureBar => open.push(Open { is_closure: true, ..bracket }),
            // The name waits for the `(` after its generic arguments.
            Kind::OpenGenerics => open.push(Open { callee: name_before, end: 0, ..bracket }),
            Kind::CloseAngle => name = open.pop().and_then(|it| it.callee),
            Kind::OpenParen => open.push(Open { callee: name_before, ..bracket }),
            Kind::OpenBody | Kind::OpenBlock | Kind::OpenArms => open.push(Open { is_body: true, ..bracket }),
            Kind::OpenCollection | Kind::OpenCaptures | Kind::OpenQualifier => open.push(bracket),
            kind if kind.closer().is_some() => open.push(bracket),
            kind if kind.is_closer() => _ = open.pop(),
            Kind::Comma if let Some(it) = open.last_mut() => (it.commas, it.label) = (it.commas + 1, None),
            Kind::Colon if let Some(it) = open.last_mut() => {
                it.label = previous.map(|it| it.text(before).into())
            }
            _ => {}
        }
    }
    open.into_iter().rev().take_while(|it| !it.is_body).find(|it| it.callee.is_some() && it.end > 0)
}

fn signature(db: &Database, symbol: Symbol) -> Option<Signature> {
    let sources = hir::source_files(db);
    let written = |site: Site| {
        let span = site.span(db);
        let text = sources.get(span.file).and_then(|it| it.text().get(span.range())).unwrap_or_default();
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let plain = |head: String, params: Vec<String>, tail: String, docs: String| {
        let params = params.into_iter().map(|text| (String::new(), text)).collect();
        Some(Signature { head, params, tail, has_self: false, is_variadic: false, docs })
    };
    let fields = |adt: DefId, variant: usize| {
        hir::adt_data(db, adt)
            .variants
            .get(variant)
            .map(|it| it.fields.iter().map(|it| written(it.ty.site)).collect())
    };
    match symbol {
        Symbol::Def(def) if def.kind(db) == DefKind::Function => Some(of_function(db, def, &written)),
        Symbol::Def(adt) if adt.kind(db) == DefKind::Adt => {
            plain(adt.name(db).to_string(), fields(adt, 0)?, String::new(), adt.docs(db))
        }
        Symbol::Variant { adt, index } => {
            let head = format!("{}::{}", adt.name(db), hir::adt_data(db, adt).variants[index].name);
            plain(head, fields(adt, index)?, String::new(), String::new())
        }
        Symbol::Variable { name, ty: Some(ty), .. } if let TyKind::Function(function) = ty.kind() => {
            let params = function.params.iter().map(|param| param.display(db)).collect();
            plain(name.to_string(), params, format!(" -> {}", function.result.display(db)), String::new())
        }
        _ => None,
    }
}

fn of_function(db: &Database, function: DefId, written: &impl Fn(Site) -> String) -> Signature {
    let data = hir::function_data(db, function);
    let param = |param: &hir::Param| {
        let (name, dots) = (param.name.to_string(), if param.is_variadic { "..." } else { "" });
        let ty =
            param.ty.as_ref().filter(|_| name != "self").map(|ty| format!(": {dots}{}", written(ty.site)));
        let default = param
            .default
            .map(|it| hir::body(db, it))
            .map(|it| format!(" = {}", written(it.exprs[it.value].site)));
        let parts = [param.is_ref.then(|| "ref ".to_owned()), Some(name.clone()), ty, default];
        (name, parts.into_iter().flatten().collect())
    };
    let throws = match &data.throws {
        Throws::Nothing => String::new(),
        Throws::AnyError => " throws".to_owned(),
        Throws::Typed(ty) => format!(" throws ({})", written(ty.site)),
        Throws::Rethrows => " rethrows".to_owned(),
    };
    Signature {
        head: format!("fn {}", function.name(db)),
        params: data.params.iter().map(param).collect(),
        tail: throws + &data.result.as_ref().map_or(String::new(), |ty| format!(" -> {}", written(ty.site))),
        has_self: data.has_self,
        is_variadic: data.params.last().is_some_and(|param| param.is_variadic),
        docs: function.docs(db),
    }
}

fn present(signature: Signature, call: &Open, has_receiver: bool) -> SignatureHelp {
    let Signature { head, params, tail, has_self, is_variadic, docs } = signature;
    let mut position = call.commas + usize::from(has_self && has_receiver);
    if is_variadic {
        position = position.min(params.len() - 1);
    }
    let labelled = params.iter().position(|(name, _)| call.label.as_ref() == Some(name));
    let (mut label, mut parameters) = (head + "(", vec![]);
    for (_, text) in params {
        label += if parameters.is_empty() { "" } else { ", " };
        let start = label.encode_utf16().count() as u32;
        let offsets = [start, start + text.encode_utf16().count() as u32];
        parameters
            .push(ParameterInformation { label: ParameterLabel::LabelOffsets(offsets), documentation: None });
        label += &text;
    }
    let active_parameter = Some(labelled.unwrap_or(position) as u32);
    let signature = SignatureInformation {
        label: format!("{label}){tail}"),
        documentation: (!docs.is_empty()).then(|| Documentation::MarkupContent(markdown(docs))),
        parameters: Some(parameters),
        active_parameter,
    };
    SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter }
}
