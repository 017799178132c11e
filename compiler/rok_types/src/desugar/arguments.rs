//! Named, spread, variadic, defaulted and `ref` arguments, which become one value for each parameter (4.2).

use rok_hir::{self as hir, BinaryOp, Diagnostic, LangItem, Site};

use super::Desugarer;
use crate::check::const_type;
use crate::inference::{Call, CallKind, Callee, Resolution, Spread};
use crate::lang::{as_lang_type, is_address_of};
use crate::typed::*;
use crate::{Db, Ty, TyKind, codes};

#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub value: ExprId,
    pub site: Site,
    pub is_receiver: bool,
    /// A spread collection, whose length is not known.
    pub is_collection: bool,
    /// The statement that evaluates what this is spread from.
    pub setup: Option<ExprId>,
}

pub(super) struct Expanded {
    pub args: Vec<Argument>,
    /// Evaluates the spreads after the last argument, which had no elements.
    pub trailing: Option<ExprId>,
}

pub(super) struct Arguments {
    /// What runs before the call, in the order written.
    pub setup: Vec<ExprId>,
    pub values: Vec<ExprId>,
    pub write_backs: Vec<ExprId>,
}

/// A call, and the parameter that each of its arguments is for, unless they are in order.
type Binding<'a> = (Call, Option<&'a [usize]>);

/// A function value, a constructor and the variadic part of a C function have no declared parameters.
fn declared_params(db: &dyn Db, call: Call) -> &[hir::Param] {
    let Callee::Function(function) = call.callee else { return &[] };
    &hir::function_data(db, function.def).params
}

impl Desugarer<'_> {
    pub(super) fn argument(&self, value: ExprId) -> Argument {
        Argument { value, site: self.site(value), is_receiver: false, is_collection: false, setup: None }
    }

    /// The elements of a tuple or an array, with spreads expanded.
    pub(super) fn elements(&mut self, sources: impl IntoIterator<Item = hir::ExprId>) -> Expanded {
        self.expand(Vec::new(), sources, None)
    }

    /// Adds to `args` what each source stands for: one argument, unless it is a spread.
    pub(super) fn expand(
        &mut self,
        mut args: Vec<Argument>,
        sources: impl IntoIterator<Item = hir::ExprId>,
        call: Option<Binding<'_>>,
    ) -> Expanded {
        let mut setup = Vec::new();
        for source in sources {
            let first = args.len();
            self.add_argument(source, call, &mut args, &mut setup);
            if let Some(arg) = args.get_mut(first).filter(|_| !setup.is_empty()) {
                arg.setup = Some(self.build.statements(std::mem::take(&mut setup)));
            }
        }
        Expanded { args, trailing: (!setup.is_empty()).then(|| self.build.statements(setup)) }
    }

    fn add_argument(
        &mut self,
        source: hir::ExprId,
        call: Option<Binding<'_>>,
        args: &mut Vec<Argument>,
        setup: &mut Vec<ExprId>,
    ) {
        let hir::Expr { ref kind, site } = self.source.exprs[source];
        let (hir::ExprKind::Spread(inner), Some(Resolution::Spread(spread))) =
            (kind, self.inference.resolution(source))
        else {
            let value = self.expr(source);
            return args.push(Argument { site, ..self.argument(value) });
        };
        let value = self.expr(*inner);
        self.at(site, |this| match (spread, call) {
            (Spread::Elements(count), _) => {
                let whole = this.build.store(value, setup);
                for position in 0..count {
                    let base = this.build.read(whole);
                    let element = this.element_at(base, position);
                    args.push(this.argument(element));
                }
            }
            (Spread::Unpacked(count), Some(call)) => {
                setup.extend(this.at(this.site(value), |this| this.unpack(source, value, count, call, args)))
            }
            _ => args.push(Argument { is_collection: true, ..this.argument(value) }),
        })
    }

    /// `base` is a tuple or an array.
    fn element_at(&mut self, base: ExprId, position: usize) -> ExprId {
        if let TyKind::Tuple(elements) = self.ty(base).kind() {
            return self.build.field(base, position as u32, elements[position]);
        }
        let index = self.build.integer(position as i128, Ty::usize());
        self.array_element(base, index)
    }

    /// Takes `count` arguments from a list by position, or from a dictionary by name. Gives the statements to run
    /// first, which panic unless all fit.
    fn unpack(
        &mut self,
        spread: hir::ExprId,
        collection: ExprId,
        count: usize,
        (call, targets): Binding<'_>,
        args: &mut Vec<Argument>,
    ) -> Vec<ExprId> {
        let name = match (call.callee, call.result.kind()) {
            (Callee::Function(function), _) => format!("`{}`", function.def.name(self.db)),
            (Callee::Constructor(variant), TyKind::Adt(def, _)) => {
                format!("`{}`", hir::adt_data(self.db, def).variants[variant as usize].name)
            }
            _ => "this function".to_owned(),
        };
        let is_dict = self.as_lang_type(self.ty(collection), LangItem::Dict).is_some();
        let (first, mut setup) = (args.len(), Vec::new());
        let collection = self.keep(collection, &mut setup);
        let length = self.call_collection_method("len", &[collection]);
        let mut used = self.build.integer(0, Ty::usize());
        for position in 0..count {
            let target = targets.map_or(first + position, |targets| targets[first + position]);
            let (key, is_present) = match declared_params(self.db, call).get(target).filter(|_| is_dict) {
                Some(param) => {
                    let key = self.build.string(param.name.as_str());
                    (key, self.call_collection_method("contains_key", &[collection, key]))
                }
                None => {
                    let key = self.build.integer(position as i128, Ty::usize());
                    (key, self.build.binary(BinaryOp::Less, key, length))
                }
            };
            let one_if_present = self.build.expr(ExprKind::Cast(is_present), Ty::usize());
            used = self.build.binary(BinaryOp::Add, used, one_if_present);
            let element = self.implicit_call((spread, CallKind::Index), &[collection, key]);
            let element = self.coerce(element, call.params[target]);
            let absent = self
                .default_argument(call, target)
                .unwrap_or_else(|| self.panic(&format!("this spread has too few arguments for {name}")));
            let value = self.build.if_else(is_present, element, Some(absent), call.params[target]);
            args.push(self.argument(value));
        }
        let is_too_long = self.build.binary(BinaryOp::NotEqual, used, length);
        let panic = self.panic(&format!("this spread has arguments that {name} does not take"));
        setup.push(self.build.if_else(is_too_long, panic, None, Ty::unit()));
        setup
    }

    /// Evaluates the arguments now, in order.
    pub(super) fn keep_all(&mut self, all: &Expanded, statements: &mut Vec<ExprId>) -> Vec<ExprId> {
        let keep = |arg: &Argument| {
            statements.extend(arg.setup);
            self.keep(arg.value, statements)
        };
        let values = all.args.iter().map(keep).collect();
        statements.extend(all.trailing);
        values
    }

    /// Puts the values in the order of the parameters, while they are still evaluated as written (4.2.8).
    pub(super) fn arguments(
        &mut self,
        call: Call,
        Expanded { mut args, trailing }: Expanded,
        targets: Option<&[usize]>,
    ) -> Arguments {
        let (db, declared) = (self.db, declared_params(self.db, call));
        if let (Callee::Function(function), [place]) = (call.callee, &args[..])
            && is_address_of(db, function.def)
        {
            let mut arranged = self.addressed(function, *place);
            arranged.setup.extend(place.setup.into_iter().chain(trailing));
            return arranged;
        }
        let target = |position: usize| targets.map_or(position, |targets| targets[position]);
        let is_ref = |position| declared.get(target(position)).is_some_and(|param| param.is_ref);
        let variadic_element = |index: usize| {
            declared.get(index).filter(|param| param.is_variadic)?;
            Some(as_lang_type(db, call.params[index], LangItem::Slice).map_or_else(Ty::error, |args| args[0]))
        };
        for (position, arg) in args.iter_mut().enumerate() {
            if !arg.is_collection
                && !is_ref(position)
                && let Some(&param) = call.params.get(target(position))
            {
                let ty = variadic_element(target(position)).unwrap_or(param);
                arg.value = self.coerce(arg.value, ty);
            }
        }
        let mut arranged = self.evaluate(&args, trailing, &is_ref, targets.is_none_or(<[usize]>::is_sorted));
        let mut values = Vec::with_capacity(call.params.len());
        for index in 0..call.params.len() {
            let mut mine = (0..args.len())
                .filter(|position| target(*position) == index)
                .map(|position| (arranged.values[position], args[position].is_collection));
            let value = match variadic_element(index) {
                Some(element) => Some(self.pack_variadic(mine.collect(), element, call.params[index])),
                None => mine.next().map(|(value, _)| value).or_else(|| self.default_argument(call, index)),
            };
            values.push(value.unwrap_or_else(|| self.build.error()));
        }
        arranged.values = values;
        arranged
    }

    /// Lends the `ref` arguments, and evaluates the others beforehand if their order could be observed.
    fn evaluate(
        &mut self,
        args: &[Argument],
        trailing: Option<ExprId>,
        is_ref: &dyn Fn(usize) -> bool,
        is_in_order: bool,
    ) -> Arguments {
        self.check_exclusivity(args, is_ref);
        let mut pinned = Vec::new();
        let lend = |(position, arg): (usize, &Argument)| {
            let (place, path) = is_ref(position).then(|| self.lend(arg.value))?;
            pinned.extend(path);
            Some(self.checked_for_ref(place, arg.value, arg.is_receiver))
        };
        let places: Vec<_> = args.iter().enumerate().map(lend).collect();
        let checks = self.overlap_checks(&pinned);
        // A receiver that a later argument changes is passed as it is afterwards.
        let needs_no_setup = is_in_order
            && trailing.is_none()
            && args.iter().all(|arg| arg.setup.is_none())
            && places.iter().flatten().all(|place| place.setup.is_empty() && place.loads.is_empty())
            && !(places.iter().any(Option::is_some)
                && args[1..].iter().any(|arg| self.has_ref_within(arg.value)));
        let (mut setup, mut values, mut loads, mut write_backs) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (arg, place) in args.iter().zip(places) {
            setup.extend(arg.setup);
            values.push(match place {
                Some(place) => {
                    setup.extend(place.setup);
                    loads.extend(place.loads);
                    write_backs.extend(place.write_backs);
                    self.at(arg.site, |this| this.build.by_ref(place.expr))
                }
                None if needs_no_setup => arg.value,
                None => self.keep(arg.value, &mut setup),
            });
        }
        setup.extend(trailing.into_iter().chain(loads).chain(checks));
        Arguments { setup, values, write_backs }
    }

    /// The argument of `addr_of`, which may be a place that cannot be written.
    fn addressed(&mut self, function: Instance, arg: Argument) -> Arguments {
        let place = self.place(arg.value);
        if (place.is_temporary && !arg.is_receiver) || !place.loads.is_empty() {
            let name = function.def.name(self.db);
            let message =
                format!("`{name}` needs a variable or a static, or a field or an array element of one");
            self.diagnostics.push(
                Diagnostic::error(codes::REF, arg.site, message)
                    .help("reach the elements of a `List` with `rok::bare::gc::pin`"),
            );
        }
        Arguments { setup: place.setup, values: vec![self.build.by_ref(place.expr)], write_backs: vec![] }
    }

    fn pack_variadic(&mut self, parts: Vec<(ExprId, bool)>, element: Ty, slice: Ty) -> ExprId {
        if let [(only, true)] = parts[..]
            && self.ty(only) == slice
        {
            return only;
        }
        let list = self.list_of(parts, element);
        self.call_lang(LangItem::ListAsSlice, &[element], &[list])
    }

    fn default_argument(&mut self, call: Call, index: usize) -> Option<ExprId> {
        let Callee::Function(Instance { args, .. }) = call.callee else { return None };
        let def = declared_params(self.db, call).get(index)?.default?;
        Some(self.default_value(Instance { def, args }, call.params[index]))
    }

    /// The default of a parameter or a field of type `ty`.
    pub(super) fn default_value(&mut self, default: Instance, ty: Ty) -> ExprId {
        let own_type = self.instantiate(const_type(self.db, default.def), default.args);
        let value = self.build.expr(ExprKind::Const(default), own_type);
        self.coerce(value, ty)
    }
}
