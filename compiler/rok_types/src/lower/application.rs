//! Calls of shape functions in types.

use rok_hir::{DefId, Diagnostic, LangItem, Path, PathRoot, Site, Throws, TypeRef, TypeRefKind};

use super::arguments::names;
use super::{Lowerer, Wanted};
use crate::{Ty, TyKind, codes, is_generic};

impl Lowerer<'_> {
    pub(super) fn application(
        &mut self,
        function: DefId,
        args: &[TypeRef],
        wanted: Wanted,
        site: Site,
    ) -> Ty {
        let (db, name) = (self.db, function.name(self.db));
        let data = rok_hir::function_data(db, function);
        let is_shape_or_extent =
            |ty: &TypeRef| names(db, ty, LangItem::Shape) || names(db, ty, LangItem::Extent);
        let is_constant_type = |ty: &&TypeRef| match &ty.kind {
            TypeRefKind::Path(Path { root: PathRoot::Primitive(primitive), .. }) => !primitive.is_float(),
            _ => is_shape_or_extent(ty),
        };
        let plain = data.params.iter().filter(|param| !param.is_ref && !param.is_variadic);
        let params: Vec<&TypeRef> =
            plain.filter_map(|param| param.ty.as_ref().filter(is_constant_type)).collect();
        let is_plain = params.len() == data.params.len() && data.throws == Throws::Nothing;
        let Some(result) = data
            .result
            .as_ref()
            .filter(|ty| is_shape_or_extent(ty) && is_plain && data.is_const && !is_generic(db, function))
        else {
            let error = Diagnostic::error(codes::TYPE_CONSTANT, site, format!("a type cannot call `{name}`"));
            return self.report(error.help(
                "a shape function is a `const fn` that is not generic and does not throw, and that takes only \
                 shapes, extents, integers, `bool`, `char` and `str`",
            ));
        };
        if args.len() != params.len() {
            let message = format!("`{name}` has {} parameters, but is given {}", params.len(), args.len());
            return self.report(Diagnostic::error(codes::GENERIC_ARGUMENTS, site, message));
        }
        match Wanted::for_constant(db, result) {
            found if wanted == found || wanted == Wanted::Anything => {
                let args = args.iter().zip(params).map(|(arg, ty)| self.constant_argument(arg, ty));
                Ty::new(TyKind::Apply(function, args.collect()))
            }
            Wanted::Shape => self.wrong_kind(site, wanted, "a shape"),
            _ => self.wrong_kind(site, wanted, "an extent"),
        }
    }
}
