//! List, array, dictionary and set literals.

use rok_hir::{self as hir, LangItem, Primitive};

use super::arguments::Given;
use super::pending::Reason;
use super::{Checker, Expected};
use crate::lower::Wanted;
use crate::typed::*;
use crate::{Ty, TyKind, Tys, codes};

impl Checker<'_> {
    fn expected_arguments(&mut self, expected: Expected, item: LangItem) -> Option<Tys> {
        self.expected_member(expected, |checker, ty| checker.as_lang_type(ty, item))
    }

    fn expected_array(&mut self, expected: Expected) -> Option<(Ty, Ty)> {
        self.expected_member(expected, |_, ty| match ty.kind() {
            TyKind::Array { element, length } => Some((element, length)),
            _ => None,
        })
    }

    /// An element type that is in error spares the elements errors of their own.
    fn open_element(&mut self, expected: Expected) -> Ty {
        if self.expected_type(expected).is_some_and(Ty::has_error) { Ty::error() } else { self.fresh() }
    }

    /// The checked elements, each with whether it is a spread collection.
    fn elements(&mut self, sources: &[hir::ExprId], element: Ty) -> Vec<(ExprId, bool)> {
        let check = |source: &hir::ExprId| match self.source.exprs[*source].kind {
            hir::ExprKind::Spread(collection) => (self.value(collection), true),
            _ => (self.check(*source, element), false),
        };
        sources.iter().map(check).collect()
    }

    pub(super) fn list(&mut self, sources: &[hir::ExprId], expected: Expected) -> ExprId {
        let wanted = self.expected_arguments(expected, LangItem::List).map(|args| args[0]);
        if let Some((element, _)) = self.expected_array(expected).filter(|_| wanted.is_none()) {
            return self.array(sources, element);
        }
        let element =
            wanted.or_else(|| self.required_item(expected)).unwrap_or_else(|| self.open_element(expected));
        let parts = self.elements(sources, element);
        self.list_of(parts, element)
    }

    /// An array, but a `Slice` or a `List` where only that is expected.
    pub(super) fn byte_string(&mut self, bytes: &[u8], expected: Expected) -> ExprId {
        let byte = Ty::primitive(Primitive::U8);
        let values = bytes.iter().map(|value| self.build.integer((*value).into(), byte)).collect();
        let array = self.array_of(values, byte);
        if let Some(slice) = self.expected_type(expected).and_then(|ty| self.as_byte_slice(array, ty)) {
            return slice;
        }
        let is_list = self.expected_array(expected).is_none()
            && self.expected_arguments(expected, LangItem::List).is_some();
        if is_list { self.call_lang(LangItem::ListFromArray, vec![array]) } else { array }
    }

    /// A view of a copy of `value`, if that is an array of bytes and `to` takes a slice but no array (1.7.1).
    pub(super) fn as_byte_slice(&mut self, value: ExprId, to: Ty) -> Option<ExprId> {
        let TyKind::Array { element, .. } = self.ty(value).kind() else { return None };
        if self.shallow(element) != Ty::primitive(Primitive::U8) {
            return None;
        }
        let wanted = self.expected_arguments(Expected::Type(to), LangItem::Slice)?;
        (self.expected_array(Expected::Type(to)).is_none() && self.unify(wanted[0], element)).then(|| {
            let list = self.call_lang(LangItem::ListFromArray, vec![value]);
            self.call_lang(LangItem::ListAsSlice, vec![list])
        })
    }

    fn array(&mut self, sources: &[hir::ExprId], element: Ty) -> ExprId {
        let given = sources.iter().map(|source| Given::positional(self.source, *source)).collect();
        let mut given = self.expand_spreads(given);
        if let Some(spread) = given.iter().find(|it| it.is_collection) {
            return self.fail(hir::Diagnostic::error(
                codes::ARGUMENTS,
                spread.site,
                "only a tuple or a fixed array can be spread into a fixed array",
            ));
        }
        let check = |it: &mut Given| {
            let value = self.check_argument(it, element);
            self.build.sequence(it.setup.into_iter().collect(), value)
        };
        let values = given.iter_mut().map(check).collect();
        self.array_of(values, element)
    }

    fn array_of(&mut self, values: Vec<ExprId>, element: Ty) -> ExprId {
        let ty = Ty::array(element, values.len());
        self.build.expr(ExprKind::Array(values), ty)
    }

    pub(super) fn list_of(&mut self, parts: Vec<(ExprId, bool)>, element: Ty) -> ExprId {
        let leading: Vec<ExprId> =
            parts.iter().take_while(|(_, is_spread)| !is_spread).map(|(value, _)| *value).collect();
        let rest = &parts[leading.len()..];
        let array = self.array_of(leading, element);
        let list = self.call_lang(LangItem::ListFromArray, vec![array]);
        if rest.is_empty() {
            return list;
        }
        let mut statements = Vec::new();
        let list = self.keep(list, &mut statements);
        for (value, is_spread) in rest {
            statements.push(self.at(self.site(*value), |checker| match is_spread {
                true => checker.call_lang_for(LangItem::ListExtend, vec![list, *value], Reason::Iteration),
                false => checker.call_named_method(list, "push", vec![*value]),
            }));
        }
        self.build.sequence(statements, list)
    }

    pub(super) fn repeat(
        &mut self,
        source: hir::ExprId,
        length: &hir::TypeRef,
        expected: Expected,
    ) -> ExprId {
        let as_list = self.expected_arguments(expected, LangItem::List).map(|args| args[0]);
        let element = self
            .expected_array(expected)
            .map(|(element, _)| element)
            .or(as_list)
            .unwrap_or_else(|| self.fresh());
        let value = self.check(source, element);
        let written = self.with_lowerer(|lowerer| lowerer.term(length, Wanted::Constant));
        let count = self.at(length.site, |checker| checker.own(written));
        if matches!(count.kind(), TyKind::Integer(..0) | TyKind::Bool(_) | TyKind::Char(_) | TyKind::Text(_))
        {
            return self.fail(hir::Diagnostic::error(
                codes::MISMATCH,
                length.site,
                "the length of an array is a `usize`",
            ));
        }
        let array =
            self.build.expr(ExprKind::Repeat(value), Ty::new(TyKind::Array { element, length: count }));
        if as_list.is_some() { self.call_lang(LangItem::ListFromArray, vec![array]) } else { array }
    }

    pub(super) fn dict(&mut self, entries: &[(hir::ExprId, hir::ExprId)], expected: Expected) -> ExprId {
        let wanted = self.expected_arguments(expected, LangItem::Dict);
        if entries.is_empty() && wanted.is_none() {
            if self.expected_arguments(expected, LangItem::Set).is_some() {
                return self.set(&[], expected);
            }
            if expected == Expected::Unused || self.expected_type(expected) == Some(Ty::unit()) {
                return self.build.unit();
            }
        }
        let (key, value) = wanted
            .map(|args| (args[0], args[1]))
            .unwrap_or_else(|| (self.open_element(expected), self.open_element(expected)));
        let entry = Ty::tuple([key, value]);
        let check = |(written_key, written_value): &(hir::ExprId, hir::ExprId)| {
            let fields = [self.check(*written_key, key), self.check(*written_value, value)];
            self.build.construct(entry, 0, fields)
        };
        let entries = entries.iter().map(check).collect();
        let array = self.array_of(entries, entry);
        self.call_lang(LangItem::DictFromArray, vec![array])
    }

    pub(super) fn set(&mut self, sources: &[hir::ExprId], expected: Expected) -> ExprId {
        let element = self
            .expected_arguments(expected, LangItem::Set)
            .map(|args| args[0])
            .unwrap_or_else(|| self.open_element(expected));
        let array = self.array(sources, element);
        self.call_lang(LangItem::SetFromArray, vec![array])
    }

    /// `{}` is a block to the parser, and an empty collection where one is expected.
    pub(super) fn braces_as_collection(&mut self, block: &hir::Block, expected: Expected) -> Option<ExprId> {
        if !block.statements.is_empty() || block.tail.is_some() || block.label.is_some() || block.is_unsafe {
            return None;
        }
        let is_wanted = self
            .expected_arguments(expected, LangItem::Dict)
            .or_else(|| self.expected_arguments(expected, LangItem::Set))
            .is_some();
        is_wanted.then(|| self.dict(&[], expected))
    }
}
