//! Matching arguments to parameters: by position, by name, spread, variadic, defaulted and `ref` (4.2).

use rok_hir::{self as hir, Diagnostic, LangItem, Name, Site};

use super::queries::const_type;
use super::report::{counted, did_you_mean};
use super::{Checker, Expected};
use crate::typed::*;
use crate::{Ty, Tys, codes};

pub(super) struct Callee {
    /// As a message names it.
    pub name: String,
    pub slots: Vec<Slot>,
    pub has_receiver: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub name: Option<Name>,
    pub ty: Ty,
    pub is_ref: bool,
    pub is_variadic: bool,
    pub default: Option<Instance>,
}

impl Callee {
    pub fn positional(name: String, types: Tys) -> Callee {
        let slots =
            types.iter().map(|ty| Slot { name: None, ty, is_ref: false, is_variadic: false, default: None });
        Callee { name, slots: slots.collect(), has_receiver: false }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Written(hir::ExprId),
    Checked(ExprId),
}

#[derive(Clone, Copy)]
pub(super) struct Given {
    pub operand: Operand,
    pub site: Site,
    pub name: Option<(Name, Site)>,
    pub is_ref: bool,
    /// It needs no `ref` of its own.
    pub is_receiver: bool,
    pub is_trailing: bool,
    /// A spread collection, whose length is not known.
    pub is_collection: bool,
    /// The statement that keeps the tuple which this is spread from.
    pub setup: Option<ExprId>,
}

impl Given {
    fn new(operand: Operand, site: Site) -> Given {
        Given {
            operand,
            site,
            name: None,
            is_ref: false,
            is_receiver: false,
            is_trailing: false,
            is_collection: false,
            setup: None,
        }
    }

    pub fn positional(body: &hir::Body, value: hir::ExprId) -> Given {
        Given::new(Operand::Written(value), body.exprs[value].site)
    }

    pub fn written(body: &hir::Body, args: &[hir::Argument]) -> Vec<Given> {
        let given = |it: &hir::Argument| Given {
            name: it.name,
            is_ref: it.is_ref,
            is_trailing: it.is_trailing,
            ..Given::positional(body, it.value)
        };
        args.iter().map(given).collect()
    }
}

pub(super) struct Arguments {
    /// What runs before the call, in the order written.
    pub setup: Vec<ExprId>,
    pub values: Vec<ExprId>,
    pub write_backs: Vec<ExprId>,
}

impl Checker<'_> {
    pub(super) fn given(&self, value: ExprId) -> Given {
        Given::new(Operand::Checked(value), self.site(value))
    }

    /// Checks the arguments of a call that is already in error, for errors of their own.
    pub(super) fn abandon_call(&mut self, args: &[Given]) -> ExprId {
        for arg in args {
            if let Operand::Written(source) = arg.operand {
                let source = if let hir::ExprKind::Spread(inner) = self.source.exprs[source].kind {
                    inner
                } else {
                    source
                };
                self.infer(source, Expected::Type(Ty::error()));
            }
        }
        self.build.error()
    }

    pub(super) fn check_argument(&mut self, arg: &mut Given, ty: Ty) -> ExprId {
        let value = match arg.operand {
            Operand::Written(source) if arg.is_ref => self.value(source),
            Operand::Written(source) => self.infer(source, Expected::Type(ty)),
            Operand::Checked(value) => value,
        };
        let value = if !arg.is_ref {
            // An earlier argument may have settled an associated type, which can then be widened to.
            let ty = self.progress_on(ty);
            self.coerce(value, ty)
        } else if self.unify(self.build.ty(value), ty) {
            value
        } else {
            let mismatch = self.mismatch(arg.site, ty, self.build.ty(value));
            self.fail(mismatch)
        };
        arg.operand = Operand::Checked(value);
        value
    }

    pub(super) fn arguments(&mut self, callee: &Callee, args: Vec<Given>) -> Option<Arguments> {
        let args = self.expand_spreads(args);
        let mut args = self.expand_collection(callee, args);
        let targets = match self.match_arguments(callee, &args) {
            Ok(targets) => targets,
            Err(error) => {
                self.diagnostics.extend(error.map(|error| *error));
                self.abandon_call(&args);
                return None;
            }
        };
        // `none` alone would fix a parameter too early, as the start of a `fold` does.
        if args.iter().any(|arg| self.is_none_literal(arg)) {
            for (arg, target) in args.iter().zip(&targets) {
                if let Operand::Written(source) = arg.operand
                    && let hir::ExprKind::Closure(closure) = &self.source.exprs[source].kind
                {
                    self.anticipate_closure(closure, callee.slots[*target].ty);
                }
            }
        }
        let mut values: Vec<Option<ExprId>> = vec![None; args.len()];
        // Closures go last, since the other arguments tell them their parameter types.
        for is_closure_turn in [false, true] {
            for (position, arg) in args.iter_mut().enumerate() {
                if values[position].is_none() && (is_closure_turn || !self.is_closure(arg)) {
                    values[position] =
                        Some(self.check_in_slot(arg, &callee.slots[targets[position]], &callee.name));
                }
            }
        }
        let values: Vec<ExprId> = values.into_iter().flatten().collect();
        let is_ref = |position: usize| callee.slots[targets[position]].is_ref;
        self.check_exclusivity(&args, &values, &is_ref);
        Some(self.arrange(callee, &args, &targets, values))
    }

    /// The argument of `addr_of`, which needs no `ref` and may be a place that cannot be written.
    pub(super) fn addressed(&mut self, arg: Given, callee: &Callee) -> Arguments {
        let ty = callee.slots.first().map_or_else(Ty::error, |slot| slot.ty);
        let value = self.check_argument(&mut Given { is_ref: true, ..arg }, ty);
        let place = self.place(value);
        if (place.is_temporary && !arg.is_receiver) || !place.loads.is_empty() {
            let message = format!(
                "{} needs a variable or a static, or a field or an array element of one",
                callee.name
            );
            self.report(
                Diagnostic::error(codes::REF, arg.site, message)
                    .help("reach the elements of a `List` with `rok::bare::gc::pin`"),
            );
        }
        Arguments { setup: place.setup, values: vec![self.build.by_ref(place.expr)], write_backs: vec![] }
    }

    pub(super) fn is_none_literal(&self, arg: &Given) -> bool {
        matches!(arg.operand, Operand::Written(source) if self.source.exprs[source].kind == hir::ExprKind::Literal(hir::Literal::None))
    }

    fn is_closure(&self, arg: &Given) -> bool {
        matches!(arg.operand, Operand::Written(source) if matches!(self.source.exprs[source].kind, hir::ExprKind::Closure(_)))
    }

    fn check_in_slot(&mut self, arg: &mut Given, slot: &Slot, callee: &str) -> ExprId {
        if slot.is_ref != arg.is_ref && !arg.is_receiver {
            let name =
                slot.name.map_or("this parameter".to_owned(), |name| format!("the parameter `{name}`"));
            let (is, fix) = if slot.is_ref {
                ("is", "write `ref` before the argument")
            } else {
                ("is not", "remove `ref`")
            };
            self.report(
                Diagnostic::error(codes::REF, arg.site, format!("{name} of {callee} {is} `ref`")).help(fix),
            );
        }
        match (self.variadic_element(slot), arg.operand) {
            (Some(_), Operand::Checked(collection)) if arg.is_collection => {
                let ty = self.ty(collection);
                if self.is_scalar(ty) || ty == Ty::str() {
                    self.diagnostics.extend(self.bad_spread(arg));
                    return self.build.error();
                }
                collection
            }
            (Some(element), _) => self.check_argument(arg, element),
            (None, _) => self.check_argument(arg, slot.ty),
        }
    }

    fn variadic_element(&self, slot: &Slot) -> Option<Ty> {
        slot.is_variadic
            .then(|| self.as_lang_type(slot.ty, LangItem::Slice).map_or_else(Ty::error, |args| args[0]))
    }

    /// The parameter that each argument is for.
    fn match_arguments(
        &self,
        callee: &Callee,
        args: &[Given],
    ) -> Result<Vec<usize>, Option<Box<Diagnostic>>> {
        let error =
            |site, message: String| Some(Box::new(Diagnostic::error(codes::ARGUMENTS, site, message)));
        let slots = &callee.slots;
        let is_variadic = |index: usize| slots.get(index).is_some_and(|slot| slot.is_variadic);
        let (mut targets, mut next, mut has_named) = (Vec::with_capacity(args.len()), 0, false);
        for arg in args {
            let target = match arg.name {
                Some((name, site)) => {
                    self.named_slot(callee, name, site).map_err(|error| Some(Box::new(error)))?
                }
                None if arg.is_trailing && next < slots.len() => slots.len() - 1,
                None if has_named => {
                    return Err(error(
                        arg.site,
                        "a positional argument cannot follow a named one".to_owned(),
                    ));
                }
                None => next,
            };
            has_named |= arg.name.is_some();
            next += usize::from(target == next && arg.name.is_none() && !is_variadic(target));
            if arg.is_collection && !is_variadic(target) {
                return Err(self.bad_spread(arg).map(Box::new));
            }
            if let Some(name) = slots
                .get(target)
                .and_then(|slot| slot.name)
                .filter(|_| has_named && !is_variadic(target) && targets.contains(&target))
            {
                return Err(error(arg.site, format!("the argument `{name}` is given twice")));
            }
            targets.push(target);
        }
        let missing = slots
            .iter()
            .enumerate()
            .find(|(index, slot)| !slot.is_variadic && slot.default.is_none() && !targets.contains(index));
        if missing.is_none() && targets.iter().all(|target| *target < slots.len()) {
            return Ok(targets);
        }
        let hidden = usize::from(callee.has_receiver);
        let (taken, given) = (slots.len().saturating_sub(hidden), args.len() - hidden);
        let message = match missing.and_then(|(_, slot)| slot.name) {
            Some(name) => format!("this call of {} is missing the argument `{name}`", callee.name),
            None => format!(
                "{} takes {}, but {given} {} given",
                callee.name,
                counted(taken, "argument"),
                if given == 1 { "was" } else { "were" }
            ),
        };
        let is_printing =
            given > 1 && ["`print`", "`println`", "`eprint`", "`eprintln`"].contains(&&callee.name[..]);
        let help = is_printing.then(|| "put the values in an f-string: `f\"{first} {second}\"`".to_owned());
        Err(Some(Box::new(Diagnostic::error(codes::ARGUMENTS, self.build.site, message).maybe_help(help))))
    }

    fn named_slot(&self, callee: &Callee, name: Name, site: Site) -> Result<usize, Diagnostic> {
        callee.slots.iter().position(|slot| slot.name == Some(name)).ok_or_else(|| {
            let names: Vec<Name> = callee.slots.iter().filter_map(|slot| slot.name).collect();
            let help = if names.is_empty() {
                Some("it takes its arguments by position only".to_owned())
            } else {
                did_you_mean(name, names)
            };
            Diagnostic::error(
                codes::ARGUMENTS,
                site,
                format!("{} has no parameter named `{name}`", callee.name),
            )
            .maybe_help(help)
        })
    }

    /// Puts the values in the order of the parameters, while they are still evaluated as written (4.2.8).
    fn arrange(
        &mut self,
        callee: &Callee,
        args: &[Given],
        targets: &[usize],
        mut values: Vec<ExprId>,
    ) -> Arguments {
        let mut pinned = Vec::new();
        let mut places: Vec<_> = (0..args.len())
            .map(|position| {
                callee.slots.get(targets[position]).filter(|slot| slot.is_ref)?;
                let (place, path) = self.lend(values[position]);
                pinned.extend(path);
                Some(self.checked_for_ref(place, values[position], args[position].is_receiver))
            })
            .collect();
        let checks = self.overlap_checks(&pinned);
        // A receiver that a later argument changes is passed as it is afterwards.
        let is_in_place = targets.is_sorted()
            && args.iter().all(|arg| arg.setup.is_none())
            && places.iter().flatten().all(|place| place.setup.is_empty() && place.loads.is_empty())
            && !(places.iter().any(Option::is_some)
                && values.iter().skip(1).any(|value| self.has_ref_within(*value)));
        let (mut setup, mut loads, mut write_backs) = (Vec::new(), Vec::new(), Vec::new());
        for (position, value) in values.iter_mut().enumerate() {
            setup.extend(args[position].setup);
            if let Some(mut place) = places[position].take() {
                setup.append(&mut place.setup);
                loads.append(&mut place.loads);
                write_backs.append(&mut place.write_backs);
                *value = self.at(args[position].site, |checker| checker.build.by_ref(place.expr));
            } else if !is_in_place {
                *value = self.keep(*value, &mut setup);
            }
        }
        setup.extend(loads.into_iter().chain(checks));
        let mut ordered = Vec::with_capacity(callee.slots.len());
        for (index, slot) in callee.slots.iter().enumerate() {
            let mut mine = (0..args.len())
                .filter(|position| targets[*position] == index)
                .map(|position| (values[position], args[position].is_collection));
            ordered.push(match (self.variadic_element(slot), slot.default) {
                (Some(element), _) => self.pack_variadic(mine.collect(), element),
                (None, default) => mine
                    .next()
                    .map(|(value, _)| value)
                    .unwrap_or_else(|| self.default_value(default, slot.ty)),
            });
        }

        Arguments { setup, values: ordered, write_backs }
    }

    /// Evaluates `value` now, and gives an expression that reads it later.
    pub(super) fn keep(&mut self, value: ExprId, statements: &mut Vec<ExprId>) -> ExprId {
        if matches!(self.build.exprs[value].kind, ExprKind::Literal(_)) {
            return value;
        }
        let read = self.at(self.site(value), |checker| {
            let local = checker.build.store(value, statements);
            checker.build.read(local)
        });
        if let Some(origin @ super::place::Origin::QuietClosure) = self.origins.get(&value).copied() {
            self.origins.insert(read, origin);
        }
        read
    }

    pub(super) fn default_value(&mut self, default: Option<Instance>, ty: Ty) -> ExprId {
        let Some(default) = default else { return self.build.error() };
        let own_type = self.instantiate(const_type(self.db, default.def), default.args);
        let value = self.build.expr(ExprKind::Const(default), own_type);
        self.coerce(value, ty)
    }

    fn pack_variadic(&mut self, parts: Vec<(ExprId, bool)>, element: Ty) -> ExprId {
        if let [(only, true)] = parts[..]
            && self.unify(self.build.ty(only), self.lang_type(LangItem::Slice, &[element]))
        {
            return only;
        }
        let list = self.list_of(parts, element);
        self.call_lang(LangItem::ListAsSlice, vec![list])
    }
}
