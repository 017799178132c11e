//! The types of items, in terms of their own generic parameters and not yet normalized.

use rok_hir::{Coroutine, DefId, DefKind, Diagnostic, FunctionData, LangItem, Param, Throws};

use crate::generics::{generic_params, has_hidden_param};
use crate::lang::{as_lang_type, lang_type};
use crate::lower::{Lowered, Lowerer};
use crate::predicate::TraitRef;
use crate::{Db, FunctionType, Ty, TyKind, Tys, codes, sum};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub params: Vec<ParamType>,
    /// For a coroutine, the iterator, the future or the stream that a call gives.
    pub result: Ty,
    /// `Never` where it does not throw.
    pub throws: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParamType {
    /// For a variadic parameter, the slice.
    pub ty: Ty,
    pub is_ref: bool,
}

impl Signature {
    pub(crate) fn map(&self, mut convert: impl FnMut(Ty) -> Ty) -> Signature {
        let params = self.params.iter().map(|param| ParamType { ty: convert(param.ty), ..*param }).collect();
        Signature { params, result: convert(self.result), throws: convert(self.throws) }
    }
}

fn cycle_error<T>(value: T, site: rok_hir::Site, what: &str) -> Lowered<T> {
    let diagnostic =
        Diagnostic::error(codes::TYPE_CONSTANT, site, format!("{what} depends on itself in a cycle"));
    Lowered { value, diagnostics: vec![diagnostic] }
}

fn cyclic_signature(db: &dyn Db, _: salsa::Id, def: DefId) -> Lowered<Signature> {
    let data = rok_hir::function_data(db, def);
    let params =
        data.params.iter().map(|param| ParamType { ty: Ty::error(), is_ref: param.is_ref }).collect();
    cycle_error(Signature { params, result: Ty::error(), throws: Ty::never() }, data.site, "this signature")
}

/// Where the result type is left to inference, it is `()` here.
#[salsa::tracked(cycle_result = cyclic_signature)]
pub(crate) fn declared_signature(db: &dyn Db, def: DefId) -> Lowered<Signature> {
    let data = rok_hir::function_data(db, def);
    let generics = generic_params(db, def);
    let mut hidden = generics.identity.iter().skip(generics.first_hidden);
    let mut lowerer = Lowerer::new(db, def);
    let mut params = Vec::new();
    for param in &data.params {
        let hidden = if has_hidden_param(data, param) { hidden.next() } else { None };
        params
            .push(ParamType { ty: param_type(db, &mut lowerer, data, param, hidden), is_ref: param.is_ref });
    }
    let result = data.result.as_ref().map_or_else(Ty::unit, |result| lowerer.ty(result));
    let throws = match &data.throws {
        Throws::Rethrows => sum::sum_of(params.iter().filter_map(|param| match param.ty.kind() {
            TyKind::Function(function) => Some(function.throws),
            _ => None,
        })),
        written => lowerer.throws(written),
    };
    lowerer.finish(match data.coroutine() {
        Some(kind) => {
            Signature { params, result: coroutine_type(db, kind, result, throws), throws: Ty::never() }
        }
        None => Signature { params, result, throws },
    })
}

fn param_type(
    db: &dyn Db,
    lowerer: &mut Lowerer,
    function: &FunctionData,
    param: &Param,
    hidden: Option<Ty>,
) -> Ty {
    let written = param.ty.as_ref().map(|ty| lowerer.ty(ty)).or(hidden).unwrap_or_else(Ty::error);
    let ty = match written.kind() {
        TyKind::Function(callback) => Ty::new(TyKind::Function(FunctionType {
            throws: hidden.unwrap_or(callback.throws),
            is_c: callback.is_c || function.is_c,
            ..callback
        })),
        _ => written,
    };
    if param.is_variadic { lang_type(db, LangItem::Slice, &[ty]) } else { ty }
}

/// The type of a coroutine that cannot throw, and that of one which can.
fn coroutine_items(kind: Coroutine) -> (LangItem, LangItem) {
    match kind {
        Coroutine::Generator => (LangItem::Generator, LangItem::TryGenerator),
        Coroutine::Future => (LangItem::AsyncFuture, LangItem::TryAsyncFuture),
        Coroutine::Stream => (LangItem::AsyncStream, LangItem::TryAsyncStream),
    }
}

pub(crate) fn coroutine_type(db: &dyn Db, kind: Coroutine, item: Ty, throws: Ty) -> Ty {
    let (plain, throwing) = coroutine_items(kind);
    if throws.is_never() { lang_type(db, plain, &[item]) } else { lang_type(db, throwing, &[item, throws]) }
}

/// The item or the result, and the errors, of a coroutine's type.
pub(crate) fn coroutine_parts(db: &dyn Db, kind: Coroutine, ty: Ty) -> Option<(Ty, Ty)> {
    let (plain, throwing) = coroutine_items(kind);
    let plain = as_lang_type(db, ty, plain).map(|args| (args[0], Ty::never()));
    plain.or_else(|| as_lang_type(db, ty, throwing).map(|args| (args[0], args[1])))
}

impl Ty {
    pub(crate) fn adt_kind(self, db: &dyn Db) -> Option<rok_hir::AdtKind> {
        if let TyKind::Adt(def, _) = self.kind() { Some(rok_hir::adt_data(db, def).kind) } else { None }
    }
}

fn cyclic_fields(db: &dyn Db, _: salsa::Id, def: DefId) -> Lowered<Vec<Tys>> {
    let data = rok_hir::adt_data(db, def);
    let errors = data.variants.iter().map(|variant| variant.fields.iter().map(|_| Ty::error()).collect());
    cycle_error(errors.collect(), data.site, "a field of this type")
}

/// The field types of each variant.
#[salsa::tracked(cycle_result = cyclic_fields)]
pub(crate) fn declared_fields(db: &dyn Db, def: DefId) -> Lowered<Vec<Tys>> {
    let mut lowerer = Lowerer::new(db, def);
    let variants = rok_hir::adt_data(db, def).variants.iter();
    let fields =
        variants.map(|variant| variant.fields.iter().map(|field| lowerer.ty(&field.ty)).collect()).collect();
    lowerer.finish(fields)
}

fn cyclic_type(db: &dyn Db, _: salsa::Id, def: DefId) -> Lowered<Option<Ty>> {
    let site = match def.kind(db) {
        DefKind::Alias => rok_hir::alias_data(db, def).site,
        DefKind::Impl => rok_hir::impl_data(db, def).site,
        DefKind::Adt => rok_hir::adt_data(db, def).site,
        _ => rok_hir::const_data(db, def).site,
    };
    cycle_error(Some(Ty::error()), site, &format!("the type `{}`", def.name(db)))
}

/// What an alias stands for, what an impl is for, the type of a constant or a static, or the `__mlir_type`
/// behind a struct.
#[salsa::tracked(cycle_result = cyclic_type)]
pub(crate) fn declared_type(db: &dyn Db, def: DefId) -> Lowered<Option<Ty>> {
    let mut lowerer = Lowerer::new(db, def);
    let ty = match def.kind(db) {
        DefKind::Alias => rok_hir::alias_data(db, def).ty.as_ref().map(|ty| lowerer.ty(ty)),
        DefKind::Impl => Some(lowerer.ty(&rok_hir::impl_data(db, def).self_type)),
        DefKind::Adt => {
            let template = rok_hir::adt_data(db, def).mlir_type.as_ref();
            template.map(|(parts, _)| Ty::new(TyKind::Mlir(lowerer.template(parts))))
        }
        _ => rok_hir::const_data(db, def).ty.as_ref().map(|ty| lowerer.ty(ty)),
    };
    lowerer.finish(ty)
}

pub(crate) fn impl_self_type(db: &dyn Db, def: DefId) -> Ty {
    declared_type(db, def).value.unwrap_or_else(Ty::error)
}

fn cyclic_trait_ref(db: &dyn Db, _: salsa::Id, def: DefId) -> Lowered<Option<TraitRef>> {
    cycle_error(None, rok_hir::impl_data(db, def).site, "the trait of this impl")
}

#[salsa::tracked(cycle_result = cyclic_trait_ref)]
pub(crate) fn impl_trait_ref(db: &dyn Db, def: DefId) -> Lowered<Option<TraitRef>> {
    let mut lowerer = Lowerer::new(db, def);
    let written = rok_hir::impl_data(db, def).of_trait.as_ref();
    let trait_ref = written.and_then(|path| lowerer.trait_ref(impl_self_type(db, def), path));
    lowerer.finish(trait_ref)
}
