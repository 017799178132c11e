//! `..values` among arguments and elements (4.2.6).

use rok_hir::{self as hir, BinaryOp, Diagnostic, LangItem, Name};

use super::Checker;
use super::arguments::{Callee, Given, Operand, Slot};
use crate::typed::*;
use crate::{Ty, TyKind, codes};

impl Checker<'_> {
    /// Replaces each spread tuple or array with its elements.
    pub(super) fn expand_spreads(&mut self, args: Vec<Given>) -> Vec<Given> {
        let mut expanded = Vec::with_capacity(args.len());
        for arg in args {
            match arg.operand {
                Operand::Written(source)
                    if let hir::ExprKind::Spread(inner) = self.source.exprs[source].kind =>
                {
                    self.at(arg.site, |checker| checker.spread(inner, &mut expanded))
                }
                _ => expanded.push(arg),
            }
        }
        expanded
    }

    /// Gives a variadic C function one more parameter, of any type, for each argument after its own.
    pub(super) fn extend_to_arguments(&mut self, callee: &mut Callee, args: Vec<Given>) -> Vec<Given> {
        let mut args = self.expand_spreads(args);
        for arg in args.iter_mut().filter(|arg| arg.is_collection) {
            let message = "a call of a variadic C function needs a fixed number of arguments";
            self.report(
                Diagnostic::error(codes::ARGUMENTS, arg.site, message).help("spread a tuple instead"),
            );
            let error = self.build.error();
            *arg = self.given(error);
        }
        let types = (callee.slots.len()..args.len()).map(|_| self.fresh()).collect();
        callee.slots.extend(Callee::positional(String::new(), types).slots);
        args
    }

    fn spread(&mut self, source: hir::ExprId, into: &mut Vec<Given>) {
        const MOST_ELEMENTS: i128 = 256;
        let value = self.value(source);
        let ty = self.known_type(value);
        let count = match ty.kind() {
            TyKind::Tuple(elements) => elements.len(),
            TyKind::Array { length, .. }
                if let TyKind::Integer(length @ 0..=MOST_ELEMENTS) = self.shallow(length).kind() =>
            {
                length as usize
            }
            _ => return into.push(Given { is_collection: true, ..self.given(value) }),
        };
        let mut statements = Vec::new();
        let whole = self.build.store(value, &mut statements);
        for position in 0..count {
            let base = self.build.read(whole);
            let element = match ty.kind() {
                TyKind::Array { element, .. } => {
                    let index = self.build.integer(position as i128, Ty::usize());
                    self.build.expr(ExprKind::Element { base, index }, element)
                }
                _ => self.field_of(base, Name::new(&position.to_string()), self.build.site),
            };
            into.push(Given { setup: statements.pop(), ..self.given(element) });
        }
    }

    /// Spreads one list over the positions that are left, or one dictionary over the names that are left.
    /// Whether it fits is checked when the program runs.
    pub(super) fn expand_collection(&mut self, callee: &Callee, mut args: Vec<Given>) -> Vec<Given> {
        let Some(position) = args.iter().position(|arg| arg.is_collection) else { return args };
        let Operand::Checked(collection) = args[position].operand else { return args };
        let is = |item| self.as_lang_type(self.build.ty(collection), item).is_some();
        let (is_dict, is_list) = (is(LangItem::Dict), is(LangItem::List) || is(LangItem::Slice));
        let later = args[position + 1..].iter().filter(|arg| arg.name.is_none()).count();
        let mut open: Vec<Slot> = callee.slots.iter().skip(position).copied().collect();
        open.retain(|slot| !args.iter().any(|arg| arg.name.is_some_and(|(name, _)| Some(name) == slot.name)));
        open.truncate(open.len().saturating_sub(later));
        if !(is_dict || is_list) || callee.slots.iter().any(|slot| slot.is_variadic) || open.is_empty() {
            return args;
        }
        let elements = self.at(args[position].site, |checker| {
            checker.collection_elements(collection, &open, is_dict, &callee.name)
        });
        args.splice(position..=position, elements);
        args
    }

    fn collection_elements(
        &mut self,
        collection: ExprId,
        slots: &[Slot],
        is_dict: bool,
        callee: &str,
    ) -> Vec<Given> {
        let mut setup = Vec::new();
        let collection = self.keep(collection, &mut setup);
        let length = self.call_named_method(collection, "len", vec![]);
        let mut used = self.build.integer(0, Ty::usize());
        let mut elements = Vec::new();
        for (position, slot) in slots.iter().enumerate() {
            let (key, is_present) = match slot.name.filter(|_| is_dict) {
                Some(name) => {
                    let key = self.build.string(name.as_str());
                    (key, self.call_named_method(collection, "contains_key", vec![key]))
                }
                None => {
                    let key = self.build.integer(position as i128, Ty::usize());
                    (key, self.build.binary(BinaryOp::Less, key, length))
                }
            };
            let count = self.build.expr(ExprKind::Cast(is_present), Ty::usize());
            used = self.build.binary(BinaryOp::Add, used, count);
            let element = self.element(collection, key);
            let element = self.coerce(element, slot.ty);
            let absent = match slot.default {
                Some(_) => self.default_value(slot.default, slot.ty),
                None => self.spread_panic(&format!("this spread has too few arguments for {callee}")),
            };
            let value = self.build.if_else(is_present, element, Some(absent), slot.ty);
            elements.push(self.given(value));
        }
        let is_too_long = self.build.binary(BinaryOp::NotEqual, used, length);
        let panic = self.spread_panic(&format!("this spread has arguments that {callee} does not take"));
        setup.push(self.build.if_else(is_too_long, panic, None, Ty::unit()));
        elements[0].setup = Some(self.build.statements(setup));
        elements
    }

    fn spread_panic(&mut self, message: &str) -> ExprId {
        let message = self.build.string(message);
        self.call_lang(LangItem::Panic, vec![message])
    }

    pub(super) fn bad_spread(&self, arg: &Given) -> Option<Diagnostic> {
        let Operand::Checked(value) = arg.operand else { return None };
        let ty = Some(self.build.ty(value)).filter(|ty| !self.has_error(*ty))?;
        let error = Diagnostic::error(
            codes::ARGUMENTS,
            arg.site,
            format!(
                "a spread needs a tuple, an array, a List or a Slice, and `{}` cannot be spread here",
                self.show(ty)
            ),
        );
        Some(error.help("a collection spreads over a variadic parameter, or once in a call over the parameters that are left"))
    }
}
