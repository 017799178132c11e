//! Inference variables, and unification.

use rok_hir::{DefId, LangItem};
use rustc_hash::FxHashSet;

use crate::shape::{self, is_spread};
use crate::sum::{self, Terms};
use crate::{Db, Ty, TyKind, Tys};

/// What a variable may become. Each kind admits less than the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum VariableKind {
    General,
    /// The type of `1`: any integer or float type.
    Integer,
    /// The type of `1.0`.
    Float,
}

#[derive(Clone, Copy)]
struct Variable {
    kind: VariableKind,
    value: Option<Ty>,
}

#[derive(Default)]
pub(crate) struct Table {
    /// How much work the current unification has done.
    parts_compared: u32,
    variables: Vec<Variable>,
    /// The variables in the order that they were bound, so that an attempt can be undone.
    bound: Vec<u32>,
    /// The generic types whose bounds let a literal have them, with the narrowest kind of literal.
    numeric_params: Vec<(Ty, VariableKind)>,
    /// The structs `int` and `float`, which a literal may have too, if the program uses them.
    pub big_int: Option<DefId>,
    pub big_float: Option<DefId>,
    /// The pairs of generic shapes and extents that were taken to be equal. Present only while a body is inferred,
    /// whose instances then check them.
    presumed: Option<Vec<[Ty; 2]>>,
}

#[derive(Clone, Copy, Default, Eq)]
pub(crate) struct Snapshot {
    bound: usize,
    presumed: usize,
}

/// Two are equal if no variable was bound between them.
impl PartialEq for Snapshot {
    fn eq(&self, other: &Snapshot) -> bool {
        self.bound == other.bound
    }
}

impl Table {
    pub fn new(db: &dyn Db) -> Table {
        let [big_int, big_float] =
            [LangItem::BigInt, LangItem::BigFloat].map(|it| rok_hir::lang_item(db, it));
        Table { big_int, big_float, ..Table::default() }
    }

    pub fn fresh(&mut self) -> Ty {
        self.fresh_of(VariableKind::General)
    }

    pub fn fresh_of(&mut self, kind: VariableKind) -> Ty {
        self.variables.push(Variable { kind, value: None });
        Ty::new(TyKind::Variable(self.variables.len() as u32 - 1))
    }

    pub fn add_numeric_param(&mut self, param: Ty, narrowest: VariableKind) {
        self.numeric_params.push((param, narrowest));
    }

    pub fn is_numeric_param(&self, ty: Ty) -> bool {
        self.numeric_params.iter().any(|(param, _)| *param == ty)
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot { bound: self.bound.len(), presumed: self.presumed().len() }
    }

    pub fn roll_back(&mut self, to: Snapshot) {
        self.presumed.iter_mut().for_each(|pairs| pairs.truncate(to.presumed));
        for index in self.bound.drain(to.bound..) {
            self.variables[index as usize].value = None;
        }
    }

    pub fn bound_since(&self, since: Snapshot) -> &[u32] {
        &self.bound[since.bound.min(self.bound.len())..]
    }

    pub fn allow_presumptions(&mut self) {
        self.presumed.get_or_insert_default();
    }

    pub fn presumed(&self) -> &[[Ty; 2]] {
        self.presumed.as_deref().unwrap_or_default()
    }

    /// Leaves it to each instance to check that the two are equal. False if there will be no such check.
    pub fn presume(&mut self, left: Ty, right: Ty) -> bool {
        self.presumed.as_mut().map(|pairs| pairs.push([left, right])).is_some()
    }

    /// The kind of `ty`, if it is a variable that is still open.
    pub fn open_kind(&self, ty: Ty) -> Option<VariableKind> {
        match self.shallow(ty).kind() {
            TyKind::Variable(index) => Some(self.kind_of(index)),
            _ => None,
        }
    }

    pub fn kind_of(&self, index: u32) -> VariableKind {
        self.variables.get(index as usize).map_or(VariableKind::General, |variable| variable.kind)
    }

    pub fn is_literal(&self, ty: Ty) -> bool {
        self.open_kind(ty) > Some(VariableKind::General)
    }

    pub fn is_unknown(&self, ty: Ty) -> bool {
        self.open_kind(ty) == Some(VariableKind::General)
    }

    /// The open variables of the literals seen so far.
    pub fn open_literals(&self) -> Vec<Ty> {
        let is_open = |(_, variable): &(usize, &Variable)| {
            variable.value.is_none() && variable.kind != VariableKind::General
        };
        self.variables
            .iter()
            .enumerate()
            .filter(is_open)
            .map(|(index, _)| Ty::new(TyKind::Variable(index as u32)))
            .collect()
    }

    /// Settles the outermost constructor. That of a sum depends on all its terms.
    pub fn shallow(&self, mut ty: Ty) -> Ty {
        while let TyKind::Variable(index) = ty.kind()
            && let Some(value) = self.variables.get(index as usize).and_then(|variable| variable.value)
        {
            ty = value;
        }
        if ty.is_sum() && ty.has_variables() { ty.map_children(&mut |term| self.resolve(term)) } else { ty }
    }

    /// Replaces every bound variable.
    pub fn resolve(&self, ty: Ty) -> Ty {
        if !ty.has_variables() {
            return ty;
        }
        let ty = self.shallow(ty);
        if ty.is_sum() || !ty.has_variables() {
            ty
        } else {
            ty.map_children(&mut |child| self.resolve(child))
        }
    }

    /// The final form of a type, which is the error type if any of its variables is still open.
    pub fn resolve_fully(&self, ty: Ty) -> Ty {
        Some(self.resolve(ty)).filter(|ty| !ty.has_variables()).unwrap_or_else(Ty::error)
    }

    fn collect_open(&self, ty: Ty, seen: &mut FxHashSet<Ty>, found: &mut Vec<u32>) {
        let value = self.shallow(ty);
        match value.kind() {
            _ if !value.has_variables() => {}
            TyKind::Variable(index) => found.push(index),
            // Variables that each hold the next one twice would double the work with each.
            _ if ty.is_variable() && !seen.insert(value) => {}
            kind => kind.for_each_child(|child| self.collect_open(child, seen, found)),
        }
    }

    /// The open variables within `ty`.
    pub fn variables_in(&self, ty: Ty) -> Vec<u32> {
        let mut found = Vec::new();
        self.collect_open(ty, &mut FxHashSet::default(), &mut found);
        found
    }

    /// Makes the two types one, or changes nothing.
    pub fn unify(&mut self, left: Ty, right: Ty) -> bool {
        self.parts_compared = 0;
        self.or_roll_back(|table| table.equate(left, right))
    }

    pub fn unify_all(&mut self, left: Tys, right: Tys) -> bool {
        let pairs = || left.iter().zip(right.iter());
        left.len() == right.len()
            && self.or_roll_back(|table| pairs().all(|(left, right)| table.unify(left, right)))
    }

    pub fn can_unify(&mut self, left: Ty, right: Ty) -> bool {
        let snapshot = self.snapshot();
        let is_unified = self.unify(left, right);
        self.roll_back(snapshot);
        is_unified
    }

    fn or_roll_back(&mut self, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        let snapshot = self.snapshot();
        let is_unified = attempt(self);
        if !is_unified {
            self.roll_back(snapshot);
        }
        is_unified
    }

    fn equate(&mut self, left: Ty, right: Ty) -> bool {
        use TyKind::*;
        let (left, right) = (self.shallow(left), self.shallow(right));
        let is_open =
            |ty: Ty| ty.has_variables() || ty.has_error() || (ty.has_params() && ty.needs_normalizing());
        match (left.kind(), right.kind()) {
            _ if left == right => true,
            (Variable(first), Variable(second)) => {
                // The younger one points at the older, which keeps chains short.
                let is_first_kept = (self.kind_of(first), second) > (self.kind_of(second), first);
                if is_first_kept { self.bind(second, left) } else { self.bind(first, right) }
            }
            (Variable(index), _) => self.bind(index, right),
            (_, Variable(index)) => self.bind(index, left),
            (Error, _) => self.poison(right),
            (_, Error) => self.poison(left),
            _ if let Some(extents) = shape::unpacked(left, right) => {
                self.presume(left, extents) && self.equate(extents, right)
            }
            _ if shape::unpacked(right, left).is_some() => self.equate(right, left),
            _ if shape::has_spread(left) || shape::has_spread(right) => self.equate_spreads(left, right),
            _ if shape::may_be_equal(left, right) => self.presume(left, right),
            _ if ![left, right].into_iter().any(is_open) => false,
            (Sum(_), _) | (_, Sum(_)) => self.equate_sums(sum::terms(left), sum::terms(right)),
            _ => self.equate_children(left, right),
        }
    }

    /// Extents pair off from both ends, and a spread takes what is left between them.
    fn equate_spreads(&mut self, left: Ty, right: Ty) -> bool {
        let [left, right] = [left, right].map(|shape| shape::parts(self.resolve(shape)));
        let (mut left, mut right) = (&left[..], &right[..]);
        let pair_off =
            |first: &Ty, second: &Ty| first == second || !(is_spread(*first) || is_spread(*second));
        while let ([first, rest @ ..], [second, others @ ..]) = (left, right)
            && pair_off(first, second)
        {
            if !self.equate(*first, *second) {
                return false;
            }
            (left, right) = (rest, others);
        }
        while let ([rest @ .., first], [others @ .., second]) = (left, right)
            && pair_off(first, second)
        {
            if !self.equate(*first, *second) {
                return false;
            }
            (left, right) = (rest, others);
        }
        let [left, right] = [left, right].map(|parts| shape::join(parts.iter().copied()));
        if left.is_variable() || right.is_variable() || left == right {
            return self.equate(left, right);
        }
        left.has_error()
            || right.has_error()
            || (shape::may_be_equal(left, right) && self.presume(left, right))
    }

    /// Binds what is open in `ty`, so that an error which is already reported brings no others.
    fn poison(&mut self, ty: Ty) -> bool {
        for index in self.variables_in(ty) {
            if self.kind_of(index) == VariableKind::General {
                self.bind(index, Ty::error());
            }
        }
        true
    }

    fn equate_children(&mut self, left: Ty, right: Ty) -> bool {
        // Through variables, a type may be far larger than any that can be written out.
        const MAX_PARTS: u32 = 64 * Ty::MAX_SIZE;
        self.parts_compared += 1;
        if self.parts_compared > MAX_PARTS {
            return false;
        }
        let outline = |ty: Ty| ty.map_children(&mut |_| Ty::unit());
        let children = |ty: Ty| {
            let mut all = Terms::new();
            ty.kind().for_each_child(|child| all.push(child));
            all
        };
        let is_alike = match (left.kind(), right.kind()) {
            (TyKind::Adt(first, _), TyKind::Adt(second, _)) => first == second,
            (TyKind::Tuple(first), TyKind::Tuple(second)) => first.len() == second.len(),
            (first, second) => {
                std::mem::discriminant(&first) == std::mem::discriminant(&second)
                    && outline(left) == outline(right)
            }
        };
        is_alike
            && children(left).into_iter().zip(children(right)).all(|(left, right)| self.equate(left, right))
    }

    /// Sums are sets: terms pair off, and a bare variable takes all that is left on the other side (2.6.4).
    fn equate_sums(&mut self, mut left: Terms, mut right: Terms) -> bool {
        let shared: Terms = left.iter().copied().filter(|term| right.contains(term)).collect();
        left.retain(|term| !shared.contains(term));
        right.retain(|term| !shared.contains(term));
        left.retain(|term| {
            let partner = right.iter().position(|other| {
                !self.is_unknown(*term)
                    && !self.is_unknown(*other)
                    && self.or_roll_back(|table| table.equate(*term, *other))
            });
            partner.map(|position| right.remove(position)).is_none()
        });
        match (&left[..], &right[..]) {
            ([], []) => true,
            ([open], others) | (others, [open]) if self.is_unknown(*open) && !others.is_empty() => {
                self.equate(*open, sum::sum_of(others.iter().copied()))
            }
            _ => {
                left.len() == right.len()
                    && left.into_iter().zip(right).all(|(left, right)| self.equate(left, right))
            }
        }
    }

    fn bind(&mut self, index: u32, value: Ty) -> bool {
        let kind = self.kind_of(index);
        let is_admitted = match (kind, value.kind()) {
            (_, TyKind::Variable(_) | TyKind::Error) => true,
            (VariableKind::General, _) => !self.variables_in(value).contains(&index),
            (_, TyKind::Primitive(primitive)) => {
                primitive.is_float() || (kind == VariableKind::Integer && primitive.is_integer())
            }
            (_, TyKind::Adt(def, _)) => {
                Some(def) == self.big_float || (kind == VariableKind::Integer && Some(def) == self.big_int)
            }
            _ => self.numeric_params.iter().any(|(param, narrowest)| *param == value && kind <= *narrowest),
        };
        match self.variables.get_mut(index as usize) {
            Some(variable) if is_admitted => {
                variable.value = Some(value);
                self.bound.push(index);
                true
            }
            _ => false,
        }
    }
}
