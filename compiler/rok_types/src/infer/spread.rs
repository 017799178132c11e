//! `..values` among arguments and elements (4.2.6).

use rok_hir::{self as hir, Diagnostic, ExprId, LangItem};

use super::InferenceContext;
use super::arguments::{Argument, Callee, Operand, Param};
use crate::inference::{Resolution, Spread};
use crate::{Ty, TyKind, codes};

impl InferenceContext<'_> {
    /// Replaces each spread tuple or array with its elements.
    pub(super) fn expand_spreads(&mut self, args: Vec<Argument>) -> Vec<Argument> {
        let mut expanded = Vec::with_capacity(args.len());
        for arg in args {
            match arg.operand {
                Operand::Unchecked(source)
                    if let hir::ExprKind::Spread(inner) = self.source.exprs[source].kind =>
                {
                    self.at(arg.site, |this| this.spread(source, inner, &mut expanded))
                }
                _ => expanded.push(arg),
            }
        }
        expanded
    }

    /// Gives a variadic C function one more parameter, of any type, for each argument after its own.
    pub(super) fn extend_to_arguments(&mut self, callee: &mut Callee, args: Vec<Argument>) -> Vec<Argument> {
        let mut args = self.expand_spreads(args);
        for arg in args.iter_mut().filter(|arg| arg.spread.is_some()) {
            let message = "a call of a variadic C function needs a fixed number of arguments";
            let error = Diagnostic::error(codes::ARGUMENTS, arg.site, message).help("spread a tuple instead");
            if let Operand::Checked(collection) = arg.operand {
                self.reject(collection, error);
            }
            *arg = self.implicit(Ty::error());
        }
        let types = (callee.params.len()..args.len()).map(|_| self.fresh()).collect();
        callee.params.extend(Callee::positional(String::new(), types).params);
        args
    }

    fn spread(&mut self, id: ExprId, value: ExprId, into: &mut Vec<Argument>) {
        const MAX_ELEMENTS: i128 = 256;
        self.value(value);
        let elements = match self.known_type(value).kind() {
            TyKind::Tuple(elements) => elements.to_vec(),
            TyKind::Array { element, length }
                if let TyKind::Integer(length @ 0..=MAX_ELEMENTS) = self.shallow(length).kind() =>
            {
                vec![element; length as usize]
            }
            _ => {
                self.out.resolutions.insert(id, Resolution::Spread(Spread::Variadic));
                return into.push(Argument { spread: Some(id), ..self.checked(value) });
            }
        };
        self.out.resolutions.insert(id, Resolution::Spread(Spread::Elements(elements.len())));
        into.extend(elements.into_iter().map(|element| self.implicit(element)));
    }

    /// Spreads one list over the positions that are left, or one dictionary over the names that are left.
    /// Whether it fits is checked when the program runs.
    pub(super) fn expand_collection(&mut self, callee: &Callee, mut args: Vec<Argument>) -> Vec<Argument> {
        let Some((position, id)) =
            args.iter().enumerate().find_map(|(position, arg)| Some((position, arg.spread?)))
        else {
            return args;
        };
        let collection = self.operand_type(args[position].operand);
        let is = |item| self.as_lang_type(collection, item).is_some();
        let (is_dict, is_list) = (is(LangItem::Dict), is(LangItem::List) || is(LangItem::Slice));
        let later = args[position + 1..].iter().filter(|arg| arg.name.is_none()).count();
        let mut open: Vec<Param> = callee.params.iter().skip(position).copied().collect();
        open.retain(|param| {
            !args.iter().any(|arg| arg.name.is_some_and(|(name, _)| Some(name) == param.name))
        });
        open.truncate(open.len().saturating_sub(later));
        if !(is_dict || is_list) || callee.params.iter().any(|param| param.is_variadic) || open.is_empty() {
            return args;
        }
        let elements = self.at(args[position].site, |this| {
            let key = if is_dict && open[0].name.is_some() { Ty::str() } else { Ty::usize() };
            let element = this.call_index(id, this.implicit(collection), this.implicit(key));
            let unpack = |param: &Param| {
                this.coerce_type(element, param.ty, this.site);
                param.default.into_iter().for_each(|default| _ = this.check_default(default, param.ty));
                this.implicit(param.ty)
            };
            open.iter().map(unpack).collect::<Vec<_>>()
        });
        self.out.resolutions.insert(id, Resolution::Spread(Spread::Unpacked(open.len())));
        args.splice(position..=position, elements);
        args
    }

    pub(super) fn bad_spread(&self, arg: &Argument) -> Option<Diagnostic> {
        let ty = Some(self.operand_type(arg.operand)).filter(|ty| !self.has_error(*ty))?;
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
