//! The functions that Python is to see, and how each of their types crosses.

use std::path::Path;

use rok_diagnostics::{Diagnostic, SourceFiles, Span};
use rok_hir::{DefId, DefKind, LangItem, Origin, Primitive, Visibility, const_data, function_data};
use rok_python_interface::{
    EXCEPTIONS, Effects, Function, Kind, MAX_RANK, Parameter, Scalar, Sequence, Type,
};
use rok_types::constant::{self, Value};
use rok_types::{Db, Instance, Ty, TyKind, Tys, as_lang_type, sum};

use super::{names, stub};
use crate::codes;

const WHAT_CROSSES: &str =
    "use numbers, `bool`, `char`, `str` and tensors, or optionals, tuples, lists, slices and arrays of those";

pub struct Export {
    pub rok_name: String,
    pub name: String,
    pub docs: String,
    pub parameters: Vec<ExportedParameter>,
    /// Absent if it never returns.
    pub result: Option<Type>,
    pub error: Option<ErrorText>,
}

pub struct ExportedParameter {
    pub name: String,
    pub ty: Type,
    pub default: Option<DefaultValue>,
}

pub struct DefaultValue {
    /// As it was written.
    pub source: String,
    /// A Python literal, or `...`.
    pub shown: String,
}

/// How a thrown error becomes a message.
pub enum ErrorText {
    Display,
    Debug,
    Fixed(String),
}

impl Export {
    pub fn describe(self, effects: Effects) -> Function {
        let signature = stub::parameter_list(&self, |_| None);
        let describe =
            |ExportedParameter { name, ty, default }| Parameter { name, ty, has_default: default.is_some() };
        Function {
            name: self.name,
            docs: self.docs,
            signature,
            parameters: self.parameters.into_iter().map(describe).collect(),
            result: self.result.unwrap_or(Type::Unit),
            effects,
        }
    }
}

pub fn text_of(db: &dyn Db, file: &Path) -> String {
    let files = rok_hir::source_files(db);
    rok_hir::file_id(db, file).and_then(|id| files.get(id)).map_or("", |source| source.text()).into()
}

/// The package has no errors. An `extern "C"` function is for C.
pub fn find(db: &dyn Db) -> Result<Vec<Export>, Vec<Diagnostic>> {
    let is_exported = |def: &DefId| {
        def.kind(db) == DefKind::Function
            && def.parent(db) == Some(rok_hir::local_root(db))
            && def.visibility(db) == Visibility::Public
            && !(function_data(db, *def).is_c || function_data(db, *def).is_implicit_main)
    };
    let functions: Vec<DefId> = rok_hir::local_defs(db).iter().copied().filter(is_exported).collect();
    let rok_names: Vec<&str> = functions.iter().map(|def| def.name(db).as_str()).collect();
    let names = names::allowed(&rok_names, &EXCEPTIONS.map(|(name, _)| name));
    let mut finder = Finder { db, files: rok_hir::source_files(db), errors: vec![] };
    let exports = functions.iter().zip(names).filter_map(|(def, name)| finder.export(*def, name)).collect();
    if functions.is_empty() {
        let message = "the root file has no `pub fn` for Python to call";
        let error = Diagnostic::new(rok_diagnostics::Severity::Error, codes::WRONG_KIND_OF_PACKAGE, message);
        finder.errors.push(error.help("put `pub` before each function that the module is to have"));
    }
    if finder.errors.is_empty() { Ok(exports) } else { Err(finder.errors) }
}

struct Finder<'db> {
    db: &'db dyn Db,
    files: SourceFiles,
    errors: Vec<Diagnostic>,
}

impl Finder<'_> {
    fn export(&mut self, def: DefId, name: String) -> Option<Export> {
        let (db, data) = (self.db, function_data(self.db, def));
        let place = data.site.span(db);
        if rok_types::is_generic(db, def) {
            return self.refuse(
                def,
                place,
                "it is generic",
                "give it concrete types, with `Dyn` for any extent",
            );
        }
        if data.is_unsafe {
            return self.refuse(
                def,
                place,
                "it is `unsafe`",
                "call it from a safe function that checks what it needs",
            );
        }
        let signature = rok_types::instance_signature(db, Instance { def, args: Tys::EMPTY });
        let rok_names: Vec<&str> = data.params.iter().map(|param| param.name.as_str()).collect();
        let parameters = data.params.iter().zip(&signature.params).zip(names::allowed(&rok_names, &[]));
        let parameters: Vec<_> =
            parameters.map(|((param, typed), name)| self.parameter(def, param, typed.ty, name)).collect();
        let result = match signature.result {
            never if never.is_never() => None,
            ty => Some(self.crossing(def, place, ty, "returns")?),
        };
        Some(Export {
            rok_name: def.name(db).to_string(),
            name,
            docs: def.docs(db),
            parameters: parameters.into_iter().collect::<Option<_>>()?,
            result,
            error: Some(signature.throws).filter(|ty| !ty.is_never()).map(|ty| error_text(db, ty)),
        })
    }

    fn parameter(
        &mut self,
        def: DefId,
        param: &rok_hir::Param,
        ty: Ty,
        name: String,
    ) -> Option<ExportedParameter> {
        let place = param.site.span(self.db);
        if param.is_ref {
            return self.refuse(def, place, "it has a `ref` parameter", "return the new value");
        }
        if param.is_variadic {
            return self.refuse(def, place, "it takes any number of arguments", "take a `List`");
        }
        let default = param.default.map(|value| {
            let span = const_data(self.db, value).site.span(self.db);
            let source = self.files.get(span.file).and_then(|file| file.text().get(span.range()));
            let value = constant::evaluate(self.db, Instance { def: value, args: Tys::EMPTY });
            let shown = value.ok().and_then(|value| literal(self.db, &value, ty));
            DefaultValue { source: source.unwrap_or_default().into(), shown: shown.unwrap_or("...".into()) }
        });
        Some(ExportedParameter { name, ty: self.crossing(def, place, ty, "takes")?, default })
    }

    fn crossing(&mut self, def: DefId, place: Span, ty: Ty, verb: &str) -> Option<Type> {
        crossing(self.db, ty).or_else(|| {
            self.refuse(def, place, &format!("it {verb} `{}`", ty.display(self.db)), WHAT_CROSSES)
        })
    }

    fn refuse<T>(&mut self, def: DefId, place: Span, reason: &str, fix: &str) -> Option<T> {
        let message = format!("Python cannot call `{}`: {reason}", def.name(self.db));
        let help = format!("{fix}; or remove `pub` to leave it out of the module");
        self.errors.push(Diagnostic::error(codes::NOT_FOR_PYTHON, place, message).help(help));
        None
    }
}

fn error_text(db: &dyn Db, ty: Ty) -> ErrorText {
    match () {
        _ if rok_types::implements(db, ty, LangItem::Display) => ErrorText::Display,
        _ if rok_types::implements(db, ty, LangItem::Debug) => ErrorText::Debug,
        _ => ErrorText::Fixed(ty.display(db)),
    }
}

fn crossing(db: &dyn Db, ty: Ty) -> Option<Type> {
    let sequence = |kind, item| Some(Type::Sequence(kind, crossing(db, item)?.into()));
    match ty.kind() {
        TyKind::Primitive(Primitive::Str) => Some(Type::Str),
        TyKind::Primitive(Primitive::Char) => Some(Type::Char),
        TyKind::Primitive(primitive) => scalar(primitive).map(Type::Scalar),
        TyKind::Tuple(parts) if parts.is_empty() => Some(Type::Unit),
        TyKind::Tuple(parts) => {
            parts.iter().map(|part| crossing(db, part)).collect::<Option<_>>().map(Type::Tuple)
        }
        TyKind::Sum(terms) if terms.len() == 2 => {
            let inner = crossing(db, sum::without_none(ty)?).filter(|it| !matches!(it, Type::Optional(_)));
            Some(Type::Optional(inner?.into()))
        }
        TyKind::Array { element, length } => sequence(Sequence::Array(integer(length)?), element),
        TyKind::Adt(_, arguments) if is_of_tensor_package(db, ty, "Tensor") => {
            let TyKind::Tuple(extents) = arguments.get(1)?.kind() else { return None };
            let shape = (extents.len() <= MAX_RANK).then(|| extents.iter().map(integer).collect());
            Some(Type::Tensor(element(db, arguments[0])?, shape?))
        }
        _ => match (as_lang_type(db, ty, LangItem::List), as_lang_type(db, ty, LangItem::Slice)) {
            (Some(arguments), _) => sequence(Sequence::List, arguments[0]),
            (_, arguments) => sequence(Sequence::Slice, arguments?[0]),
        },
    }
}

fn integer(constant: Ty) -> Option<u64> {
    if let TyKind::Integer(value) = constant.kind() { value.try_into().ok() } else { None }
}

fn is_of_tensor_package(db: &dyn Db, ty: Ty, name: &str) -> bool {
    let TyKind::Adt(def, _) = ty.kind() else { return false };
    let package = def.package_root(db).name(db);
    let is_bundled =
        || rok_hir::graph(db).packages.iter().all(|it| it.name != package || it.origin == Origin::Bundled);
    def.name(db).as_str() == name && package.as_str() == "tensor" && is_bundled()
}

fn element(db: &dyn Db, ty: Ty) -> Option<Scalar> {
    match ty.as_primitive() {
        Some(primitive) => scalar(primitive),
        None if is_of_tensor_package(db, ty, "F16") => Some(Scalar::new(Kind::Float, 2)),
        None => is_of_tensor_package(db, ty, "Bf16").then_some(Scalar::new(Kind::BrainFloat, 2)),
    }
}

pub fn scalar(primitive: Primitive) -> Option<Scalar> {
    let kind = match primitive {
        Primitive::Bool => Kind::Bool,
        _ if primitive.is_signed() => Kind::Signed,
        _ if primitive.is_unsigned() => Kind::Unsigned,
        _ => primitive.is_float().then_some(Kind::Float)?,
    };
    let is_pointer_sized = matches!(primitive, Primitive::Isize | Primitive::Usize);
    Some(Scalar { kind, size: primitive.bits()?.div_ceil(8) as u8, is_pointer_sized })
}

fn literal(db: &dyn Db, value: &Value, ty: Ty) -> Option<String> {
    Some(match value {
        _ if ty.is_none() => "None".into(),
        Value::Integer(number) => number.to_string(),
        Value::Float(bits) if !f64::from_bits(*bits).is_finite() => return None,
        Value::Float(bits) if ty.as_primitive() == Some(Primitive::F32) => {
            format!("{:?}", f64::from_bits(*bits) as f32)
        }
        Value::Float(bits) => format!("{:?}", f64::from_bits(*bits)),
        Value::Bool(is_true) => if *is_true { "True" } else { "False" }.into(),
        Value::Char(letter) => stub::quoted(&letter.to_string()),
        Value::Str(text) => stub::quoted(text.as_str()),
        Value::Alternative { index, value } => literal(db, value, *sum::alternatives(db, ty).get(*index)?)?,
        Value::Aggregate { .. } | Value::Array(_) | Value::Function(_) => return None,
    })
}
