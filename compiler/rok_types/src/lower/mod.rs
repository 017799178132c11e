//! Written types to interned ones. Associated types and computed constants are left for the solver.

mod application;
mod arguments;
mod member;
mod path;

pub(crate) use arguments::{Omitted, inherited_member, is_extent, projection_through};
use rok_hir::{DefId, Diagnostic, FunctionTypeRef, Path, Site, TemplatePart, Throws, TypeRef, TypeRefKind};

use crate::generics::identity_args;
use crate::lang::any_error;
use crate::solve::Table;
use crate::{Db, FunctionType, Sharing, Ty, TyKind, Tys, codes, shape, sum};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lowered<T> {
    pub value: T,
    pub diagnostics: Vec<Diagnostic>,
}

/// What may stand where a type is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Type,
    Constant,
    Shape,
    /// A hole of an MLIR template takes any kind.
    Anything,
}

pub(crate) struct Lowerer<'a> {
    db: &'a dyn Db,
    /// The item whose generic parameters and bounds are in scope.
    owner: DefId,
    /// Present in a body, where `_` and left-out arguments are inferred.
    table: Option<&'a mut Table>,
    /// How deeply other declarations are being lowered. It ends a cycle of bounds that mention each other.
    member_depth: u32,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Lowerer<'a> {
    pub fn new(db: &'a dyn Db, owner: DefId) -> Self {
        Lowerer { db, owner, table: None, member_depth: 0, diagnostics: Vec::new() }
    }

    pub fn in_body(db: &'a dyn Db, owner: DefId, table: &'a mut Table) -> Self {
        Lowerer { table: Some(table), ..Lowerer::new(db, owner) }
    }

    pub fn finish<T>(self, value: T) -> Lowered<T> {
        Lowered { value, diagnostics: self.diagnostics }
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Ty {
        self.diagnostics.push(diagnostic);
        Ty::error()
    }

    pub fn ty(&mut self, written: &TypeRef) -> Ty {
        self.term(written, Wanted::Type)
    }

    pub fn term(&mut self, written: &TypeRef, wanted: Wanted) -> Ty {
        let ty = self.unlimited_term(written, wanted);
        let (message, help) = match ty.kind() {
            TyKind::Sum(terms) if terms.len() > sum::MAX_TERMS => {
                (format!("this sum has more than {} terms", sum::MAX_TERMS), "use an enum")
            }
            _ if ty.is_oversized() => (
                format!("this type has more than {} parts", Ty::MAX_SIZE),
                "give a part of it a name, with a struct",
            ),
            _ => return ty,
        };
        self.report(Diagnostic::error(rok_diagnostics::Code::LIMIT, written.site, message).help(help))
    }

    fn unlimited_term(&mut self, written: &TypeRef, wanted: Wanted) -> Ty {
        use TypeRefKind as Written;
        let is_constant = matches!(
            written.kind,
            Written::Integer(_)
                | Written::Bool(_)
                | Written::Char(_)
                | Written::Arithmetic(..)
                | Written::Computed(_)
        );
        match &written.kind {
            Written::Error => Ty::error(),
            Written::Infer => self.placeholder(written.site),
            Written::Path(path) => self.path(path, wanted),
            Written::Tuple(extents) if wanted == Wanted::Shape => {
                shape::join(extents.iter().map(|part| self.shape_part(part)).collect::<Vec<_>>())
            }
            Written::Apply(function, args) => self.application(*function, args, wanted, written.site),
            Written::Spread(_) => self.report(
                Diagnostic::error(
                    codes::WRONG_KIND,
                    written.site,
                    "`..` stands only among the extents of a shape",
                )
                .help("write a shape such as `(..B, N)`"),
            ),
            Written::Template(parts) if wanted == Wanted::Anything => match parts[..] {
                [TemplatePart::Text(text)] => Ty::new(TyKind::Text(text)),
                _ => self.report(Diagnostic::error(
                    codes::HATCH_TEXT,
                    written.site,
                    "write this text outside the hole",
                )),
            },
            Written::Template(_) => self.wrong_kind(written.site, wanted, "a string"),
            _ if is_constant && matches!(wanted, Wanted::Constant | Wanted::Anything) => {
                self.constant(written)
            }
            _ if is_constant => self.wrong_kind(written.site, wanted, "a constant"),
            _ if matches!(wanted, Wanted::Constant | Wanted::Shape) => {
                self.wrong_kind(written.site, wanted, "a type")
            }
            _ => self.compound(written, wanted),
        }
    }

    fn compound(&mut self, written: &TypeRef, wanted: Wanted) -> Ty {
        match &written.kind {
            TypeRefKind::Tuple(parts) if parts.iter().any(|it| matches!(it.kind, TypeRefKind::Spread(_))) => {
                match wanted {
                    Wanted::Anything => self.term(written, Wanted::Shape),
                    _ => self.wrong_kind(written.site, wanted, "a shape"),
                }
            }
            TypeRefKind::Tuple(elements) => {
                Ty::tuple(elements.iter().map(|it| self.term(it, wanted)).collect::<Vec<_>>())
            }
            TypeRefKind::Array { element, length } => {
                let (element, site) = (self.ty(element), length.site);
                let length = self.term(length, Wanted::Constant);
                Ty::new(TyKind::Array {
                    element,
                    length: self.fitting(length, rok_hir::Primitive::Usize, site),
                })
            }
            TypeRefKind::Sum(terms) => sum::sum_of(terms.iter().map(|term| self.ty(term))),
            TypeRefKind::Optional(inner) => sum::optional(self.ty(inner)),
            TypeRefKind::Function(function) => self.function(function),
            TypeRefKind::Any(bounds) => self.any(bounds),
            TypeRefKind::None => Ty::none(),
            TypeRefKind::Never => Ty::never(),
            _ => Ty::error(),
        }
    }

    fn constant(&mut self, written: &TypeRef) -> Ty {
        Ty::new(match &written.kind {
            TypeRefKind::Integer(value) => TyKind::Integer(*value),
            TypeRefKind::Bool(value) => TyKind::Bool(*value),
            TypeRefKind::Char(value) => TyKind::Char(*value),
            TypeRefKind::Arithmetic(op, left, right) => {
                TyKind::Arithmetic(*op, self.term(left, Wanted::Constant), self.term(right, Wanted::Constant))
            }
            TypeRefKind::Computed(def) => TyKind::Unevaluated(*def, identity_args(self.db, *def)),
            _ => TyKind::Error,
        })
    }

    fn shape_part(&mut self, written: &TypeRef) -> Ty {
        match &written.kind {
            TypeRefKind::Spread(inner) => Ty::new(TyKind::Spread(self.term(inner, Wanted::Shape))),
            _ => self.extent(written),
        }
    }

    fn extent(&mut self, written: &TypeRef) -> Ty {
        if let TypeRefKind::Path(Path { root: rok_hir::PathRoot::Def(def), .. }) = written.kind
            && rok_hir::lang_item_of(self.db, def) == Some(rok_hir::LangItem::Dyn)
        {
            return self.ty(written);
        }
        let extent = self.term(written, Wanted::Constant);
        self.fitting(extent, rok_hir::Primitive::Usize, written.site)
    }

    fn placeholder(&mut self, site: Site) -> Ty {
        match &mut self.table {
            Some(table) => table.fresh(),
            None => self.report(
                Diagnostic::error(
                    codes::ANNOTATION_NEEDED,
                    site,
                    "`_` cannot stand for a type in a declaration",
                )
                .help("write the type"),
            ),
        }
    }

    fn wrong_kind(&mut self, site: Site, wanted: Wanted, found: &str) -> Ty {
        let (expected, help) = match wanted {
            Wanted::Constant => ("a constant", None),
            Wanted::Shape => {
                ("a shape", Some("a shape is a tuple of extents, such as `(2, 3)` or `(8,)`".to_owned()))
            }
            Wanted::Type | Wanted::Anything => ("a type", None),
        };
        self.report(
            Diagnostic::error(codes::WRONG_KIND, site, format!("expected {expected}, found {found}"))
                .maybe_help(help),
        )
    }

    fn function(&mut self, written: &FunctionTypeRef) -> Ty {
        Ty::new(TyKind::Function(FunctionType {
            params: written.params.iter().map(|param| self.ty(param)).collect(),
            result: written.result.as_ref().map_or_else(Ty::unit, |result| self.ty(result)),
            throws: self.throws(&written.throws),
            is_unsafe: written.is_unsafe,
            is_c: written.is_c,
            sharing: written.bounds.iter().map(|bound| self.sharing(bound)).max().unwrap_or(Sharing::None),
        }))
    }

    fn sharing(&mut self, bound: &Path) -> Sharing {
        let rok_hir::PathRoot::Def(def) = bound.root else { return Sharing::None };
        match rok_hir::lang_item_of(self.db, def) {
            Some(rok_hir::LangItem::Send) => Sharing::Send,
            Some(rok_hir::LangItem::Sync) => Sharing::Sync,
            _ => {
                let message = "a function type takes only the bounds `Send` and `Sync`";
                self.report(
                    Diagnostic::error(codes::WRONG_KIND, bound.site, message).help("remove this one"),
                );
                Sharing::None
            }
        }
    }

    pub fn throws(&mut self, written: &Throws) -> Ty {
        match written {
            Throws::Nothing => Ty::never(),
            Throws::AnyError | Throws::Rethrows => any_error(self.db),
            Throws::Typed(ty) => self.ty(ty),
        }
    }

    fn any(&mut self, written: &[Path]) -> Ty {
        let mut bounds: Vec<Ty> = written.iter().map(|path| self.any_bound(path)).collect();
        bounds.sort_by_key(|bound| bound.serial());
        bounds.dedup();
        if bounds.contains(&Ty::error()) { Ty::error() } else { Ty::new(TyKind::Any(Tys::new(&bounds))) }
    }

    pub fn template(&mut self, parts: &[TemplatePart]) -> Tys {
        let lower = |part: &TemplatePart| match part {
            TemplatePart::Text(text) => Ty::new(TyKind::Text(*text)),
            TemplatePart::Hole(hole) => self.term(hole, Wanted::Anything),
        };
        // A one-part template means text that MLIR has already printed, so a written one is padded.
        parts.iter().map(lower).chain([Ty::text(""), Ty::text("")]).collect()
    }
}
