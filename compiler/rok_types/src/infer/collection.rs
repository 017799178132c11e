//! List, array, dictionary and set literals.

use rok_hir::{self as hir, ExprId, LangItem, Primitive};

use super::arguments::Argument;
use super::obligations::Reason;
use super::{Expected, InferenceContext};
use crate::inference::Resolution;
use crate::lower::Wanted;
use crate::{Ty, TyKind, Tys, codes};

impl InferenceContext<'_> {
    pub(super) fn expected_arguments(&mut self, expected: Expected, item: LangItem) -> Option<Tys> {
        self.expected_member(expected, |this, ty| this.as_lang_type(ty, item))
    }

    pub(super) fn expected_array(&mut self, expected: Expected) -> Option<(Ty, Ty)> {
        self.expected_member(expected, |_, ty| match ty.kind() {
            TyKind::Array { element, length } => Some((element, length)),
            _ => None,
        })
    }

    /// An element type that is in error spares the elements errors of their own.
    fn open_element(&mut self, expected: Expected) -> Ty {
        if self.expected_type(expected).is_some_and(Ty::has_error) { Ty::error() } else { self.fresh() }
    }

    pub(super) fn list(&mut self, sources: &[ExprId], expected: Expected) -> Ty {
        let wanted = self.expected_arguments(expected, LangItem::List).map(|args| args[0]);
        if let Some((element, _)) = self.expected_array(expected).filter(|_| wanted.is_none()) {
            return self.array(sources, element);
        }
        let element =
            wanted.or_else(|| self.required_item(expected)).unwrap_or_else(|| self.open_element(expected));
        let mut spreads = Vec::new();
        for &source in sources {
            match self.source.exprs[source].kind {
                hir::ExprKind::Spread(collection) => spreads.push((collection, self.value(collection))),
                _ => _ = self.check(source, element),
            }
        }
        for (collection, ty) in spreads {
            self.at(self.site_of(collection), |this| {
                this.require_lang(LangItem::ListExtend, &[element, ty], Reason::Iteration)
            });
        }
        self.lang_type(LangItem::List, &[element])
    }

    /// An array, but a `Slice` or a `List` where only that is expected.
    pub(super) fn byte_string(&mut self, bytes: &[u8], expected: Expected) -> Ty {
        let byte = Ty::primitive(Primitive::U8);
        let array = Ty::array(byte, bytes.len());
        if let Some(slice) = self.expected_type(expected).and_then(|ty| self.as_byte_slice(array, ty)) {
            return slice;
        }
        let is_list = self.expected_array(expected).is_none()
            && self.expected_arguments(expected, LangItem::List).is_some();
        if is_list { self.lang_type(LangItem::List, &[byte]) } else { array }
    }

    fn array(&mut self, sources: &[ExprId], element: Ty) -> Ty {
        let given = sources.iter().map(|source| Argument::positional(self.source, *source)).collect();
        let mut given = self.expand_spreads(given);
        if let Some(spread) = given.iter().find(|it| it.spread.is_some()) {
            return self.fail(hir::Diagnostic::error(
                codes::ARGUMENTS,
                spread.site,
                "only a tuple or a fixed array can be spread into a fixed array",
            ));
        }
        given.iter_mut().for_each(|it| _ = self.check_argument(it, element));
        Ty::array(element, given.len())
    }

    pub(super) fn repeat(
        &mut self,
        id: ExprId,
        source: ExprId,
        length: &hir::TypeRef,
        expected: Expected,
    ) -> Ty {
        let as_list = self.expected_arguments(expected, LangItem::List).map(|args| args[0]);
        let element = self
            .expected_array(expected)
            .map(|(element, _)| element)
            .or(as_list)
            .unwrap_or_else(|| self.fresh());
        self.check(source, element);
        let written = self.with_lowerer(|lowerer| lowerer.term(length, Wanted::Constant));
        let count = self.at(length.site, |this| this.own(written));
        if matches!(count.kind(), TyKind::Integer(..0) | TyKind::Bool(_) | TyKind::Char(_) | TyKind::Text(_))
        {
            return self.fail(hir::Diagnostic::error(
                codes::MISMATCH,
                length.site,
                "the length of an array is a `usize`",
            ));
        }
        let array = Ty::new(TyKind::Array { element, length: count });
        let ty = if as_list.is_some() { self.lang_type(LangItem::List, &[element]) } else { array };
        self.resolved(id, Resolution::TypeConstant(count), ty)
    }

    pub(super) fn dict(&mut self, entries: &[(ExprId, ExprId)], expected: Expected) -> Ty {
        let wanted = self.expected_arguments(expected, LangItem::Dict);
        if entries.is_empty() && wanted.is_none() {
            if self.expected_arguments(expected, LangItem::Set).is_some() {
                return self.set(&[], expected);
            }
            if expected == Expected::Unused || self.expected_type(expected) == Some(Ty::unit()) {
                return Ty::unit();
            }
        }
        let (key, value) = wanted
            .map(|args| (args[0], args[1]))
            .unwrap_or_else(|| (self.open_element(expected), self.open_element(expected)));
        for &(written_key, written_value) in entries {
            self.check(written_key, key);
            self.check(written_value, value);
        }
        self.require_lang(
            LangItem::DictFromArray,
            &[key, value, Ty::integer(entries.len() as i128)],
            Reason::Unstated,
        );
        self.lang_type(LangItem::Dict, &[key, value])
    }

    pub(super) fn set(&mut self, sources: &[ExprId], expected: Expected) -> Ty {
        let element = self
            .expected_arguments(expected, LangItem::Set)
            .map(|args| args[0])
            .unwrap_or_else(|| self.open_element(expected));
        let TyKind::Array { length, .. } = self.array(sources, element).kind() else { return Ty::error() };
        self.require_lang(LangItem::SetFromArray, &[element, length], Reason::Unstated);
        self.lang_type(LangItem::Set, &[element])
    }

    /// `{}` is a block to the parser, and an empty collection where one is expected.
    pub(super) fn braces_as_collection(&mut self, block: &hir::Block, expected: Expected) -> Option<Ty> {
        if !block.is_empty_braces() {
            return None;
        }
        let is_wanted = self
            .expected_arguments(expected, LangItem::Dict)
            .or_else(|| self.expected_arguments(expected, LangItem::Set))
            .is_some();
        is_wanted.then(|| self.dict(&[], expected))
    }
}
