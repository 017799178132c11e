//! Turns the syntax of one definition into its signature or its body.

mod adt;
mod context;
mod control;
mod expressions;
mod handlers;
mod literals;
mod locals;
mod macros;
mod names;
mod operators;
mod paths;
mod patterns;
mod postfix;
mod signature;
mod statements;
mod types;
mod unknown;

pub(crate) use adt::is_builtin_derive;
use context::Lowerer;
use rok_syntax::ast::{self, ItemKind};

use crate::collect::{ImportId, Syntax, source};
use crate::{
    AdtData, AliasData, Body, ConstData, Db, DefId, DefKind, Diagnostic, FunctionData, ImplData, Role,
    TraitData, TypeRef,
};

/// What lowering yields besides its result.
#[derive(Default, PartialEq)]
pub(crate) struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    pub constants: Vec<AnonymousConst>,
    /// The imports that names went through.
    pub imports: Vec<ImportId>,
    /// The free functions that it names.
    pub functions: Vec<DefId>,
}

#[derive(PartialEq)]
pub(crate) struct AnonymousConst {
    pub def: DefId,
    value: Syntax<ast::Expr>,
    /// The innermost block with items around it.
    block: Option<u32>,
    ty: Option<TypeRef>,
}

#[derive(PartialEq)]
enum Signature {
    Function(FunctionData),
    Adt(AdtData),
    Trait(TraitData),
    Impl(ImplData),
    Const(ConstData),
    Alias(AliasData),
    Module,
}

#[salsa::tracked]
fn lower_signature(db: &dyn Db, def: DefId) -> (Signature, Findings) {
    let mut lowerer = Lowerer::new(db, def, Role::SignatureConstant);
    (lowerer.signature(), lowerer.findings)
}

#[salsa::tracked]
fn lower_body(db: &dyn Db, def: DefId) -> (Body, Findings) {
    Lowerer::new(db, def, Role::BodyConstant).body()
}

fn anonymous_const(db: &dyn Db, def: DefId) -> Option<&AnonymousConst> {
    let findings = match def.role(db) {
        Role::SignatureConstant => &lower_signature(db, def.parent(db)?).1,
        Role::BodyConstant => &lower_body(db, def.parent(db)?).1,
        _ => return None,
    };
    findings.constants.get(def.disambiguator(db) as usize)
}

/// The findings of the signature, then those of the body.
pub(crate) fn findings(db: &dyn Db, def: DefId) -> impl Iterator<Item = &Findings> {
    std::iter::once(&lower_signature(db, def).1).chain(has_body(db, def).then(|| &lower_body(db, def).1))
}

/// Whether [`body`] may be asked of `def`, which may be of any kind.
pub fn has_body(db: &dyn Db, def: DefId) -> bool {
    match def.kind(db) {
        DefKind::Function => function_data(db, def).has_body,
        DefKind::Const | DefKind::Static => const_data(db, def).has_body,
        _ => false,
    }
}

pub fn body(db: &dyn Db, def: DefId) -> &Body {
    &lower_body(db, def).0
}

fn syntax_of(db: &dyn Db, def: DefId) -> &ItemKind {
    &source(db, def).syntax.node.kind
}

macro_rules! signature_queries {
    ($($(#[$doc:meta])* $name:ident: $variant:ident $data:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(db: &dyn Db, def: DefId) -> &$data {
            match &lower_signature(db, def).0 {
                Signature::$variant(data) => data,
                _ => panic!("`{}` has no {}", def.path(db), stringify!($data)),
            }
        }
    )*};
}

signature_queries! {
    function_data: Function FunctionData;
    adt_data: Adt AdtData;
    trait_data: Trait TraitData;
    impl_data: Impl ImplData;
    /// Also the data of a `static`.
    const_data: Const ConstData;
    alias_data: Alias AliasData;
}
