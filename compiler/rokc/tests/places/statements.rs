//! Random statements. Each is run on the model as it is written.

use fastrand::Rng;

use crate::model::{Location, Memory, Panic, Value};
use crate::place::Place;
use crate::types::{Container, Type};

/// Its source, and whether it panics.
pub type Statement = (String, Result<(), Panic>);

pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    pub memory: Memory,
    pub variables: &'a [Place],
}

/// What a closure does while a place is lent, through a copy of a handle.
#[derive(Default)]
struct Effect {
    /// Declares the copy.
    setup: String,
    body: String,
    change: Option<Change>,
}

enum Change {
    Set(Location, Value),
    Push(usize, Value, usize),
    Pop(usize),
}

impl Writer<'_> {
    /// Gives nothing where the places that it drew do not suit the kind of statement.
    pub fn statement(&mut self) -> Option<Statement> {
        match self.rng.u32(..12) {
            0 => self.copy(),
            1 | 2 => self.compound_assignment(),
            3..=6 => self.lend_one(),
            7 => self.for_ref(),
            _ => self.lend_two(),
        }
    }

    fn descent(&mut self) -> Vec<Place> {
        self.variables[self.rng.usize(..self.variables.len())].descent(self.rng, &mut self.memory)
    }

    /// The deeper ones are likelier.
    fn pick(&mut self, descent: &[Place]) -> Place {
        descent[self.rng.usize(..descent.len()).max(self.rng.usize(..descent.len()))].clone()
    }

    /// A descent that often shares its start with `descent`.
    fn nearby(&mut self, descent: &[Place]) -> Vec<Place> {
        match self.rng.u32(..3) {
            0 => self.descent(),
            _ => descent[self.rng.usize(..descent.len())].descent(self.rng, &mut self.memory),
        }
    }

    /// Also makes the aliases of handles.
    fn copy(&mut self) -> Option<Statement> {
        let (descent, sources) = (self.descent(), self.descent());
        let target = self.pick(&descent);
        let source = sources.iter().find(|source| source.ty == target.ty)?;
        *self.memory.at(&target.location).ok()? = self.memory.at(&source.location).ok()?.clone();
        Some((format!("{} = {};", target.text(), source.text()), Ok(())))
    }

    fn compound_assignment(&mut self) -> Option<Statement> {
        let descent = self.descent();
        let target = descent.last().filter(|place| place.ty == Type::Int)?;
        let (effect, amount) = (self.effect(&descent), self.rng.i32(1..10));
        let text =
            format!("{} {} += after(|| {{ {} }}, {amount});", effect.setup, target.text(), effect.body);
        let old = *self.memory.at(&target.location).ok()?.int();
        Some((text, self.finish(effect, vec![(target.location.clone(), Value::Int(old + amount))])))
    }

    fn lend_one(&mut self) -> Option<Statement> {
        let descent = self.descent();
        let (target, effect) = (self.pick(&descent), self.effect(&descent));
        let (place, closure) = (target.text(), format!("|| {{ {} }}", effect.body));
        let (mut value, literal) = self.memory.random_value(self.rng, &target.ty);
        let location = self.memory.fixed(&target.location).ok()?;
        let call = match (&target.ty, self.rng.u32(..3)) {
            (_, 0) => format!("_ = try? put_and_fail(ref {place}, {literal}, {closure});"),
            (Type::Int, _) => {
                *value.int() += *self.memory.at(&location).ok()?.int();
                format!("add(ref {place}, {literal}, {closure});")
            }
            (Type::Struct(..), _) => format!("{place}.put({literal}, {closure});"),
            _ => format!("put(ref {place}, {literal}, {closure});"),
        };
        Some((format!("{} {call}", effect.setup), self.finish(effect, vec![(location, value)])))
    }

    fn lend_two(&mut self) -> Option<Statement> {
        let descent = self.descent();
        let others = self.nearby(&descent);
        let (first, second) = (self.pick(&descent), self.pick(&others));
        if first.visibly_overlaps(&second) {
            return None;
        }
        let places = format!("ref {}, ref {}", first.text(), second.text());
        let (text, effect, values) = if first.ty == second.ty && self.rng.bool() {
            let old = [
                self.memory.at(&second.location).ok()?.clone(),
                self.memory.at(&first.location).ok()?.clone(),
            ];
            (format!("swap({places});"), Effect::default(), old)
        } else {
            let effect = self.effect(&descent);
            let [(one, one_text), (two, two_text)] =
                [&first, &second].map(|place| self.memory.random_value(self.rng, &place.ty));
            let call = format!("put_both({places}, ({one_text}, {two_text}), || {{ {} }});", effect.body);
            (format!("{} {call}", effect.setup), effect, [one, two])
        };
        let locations = first.apart_from(&second, &mut self.memory);
        Some((
            text,
            locations.and_then(|locations| self.finish(effect, locations.into_iter().zip(values).collect())),
        ))
    }

    /// Each round changes its element, and copies the same place to a neighbour, which shows a stale value.
    fn for_ref(&mut self) -> Option<Statement> {
        let descent = self.descent();
        let is_looped = |place: &&Place| matches!(place.ty, Type::Of(Container::Array | Container::List, _));
        let looped = descent.iter().rfind(is_looped)?;
        let element = looped.step(self.rng, &mut self.memory)?;
        let mut first = self.memory.fixed(&element.location).ok()?;
        let depth = first.steps.len() - 1;
        first.steps[depth] = 0;
        let within = Place::variable("item".to_owned(), element.ty, first.clone());
        let is_inline = |place: &Place| place.ty == Type::Int && place.handles.is_empty();
        let inner = within.descent(self.rng, &mut self.memory).pop().filter(is_inline)?;
        let [source, target] = [self.nearby(&descent).pop()?, self.nearby(&descent).pop()?];
        if source.ty != Type::Int || target.ty != Type::Int {
            return None;
        }
        first.steps.pop();
        for round in 0..self.memory.at(&first).ok()?.parts().len() {
            let mut item = inner.location.clone();
            item.steps[depth] = round as isize;
            *self.memory.at(&item).ok()?.int() += 1;
            *self.memory.at(&target.location).ok()?.int() = *self.memory.at(&source.location).ok()?.int() + 2;
        }
        let [looped, inner, target, source] = [looped, &inner, &target, &source].map(Place::text);
        Some((format!("for ref item in {looped} {{ {inner} += 1; {target} = {source} + 2; }}"), Ok(())))
    }

    /// A change to one of the collections on the way to a place.
    fn effect(&mut self, descent: &[Place]) -> Effect {
        let is_handle = |place: &&Place| matches!(place.ty, Type::Of(container, _) if container.is_handle());
        let handles: Vec<_> = descent.iter().filter(is_handle).collect();
        let Some(handle) = self.rng.choice(handles) else { return Effect::default() };
        let (Type::Of(container, element), Ok(&mut Value::Handle(block))) =
            (&handle.ty, self.memory.at(&handle.location))
        else {
            unreachable!("a descent holds only places that exist")
        };
        let end = match container {
            Container::List => Some(""),
            Container::Deque => Some("_back"),
            _ => None,
        };
        let (body, change) = match (end, self.rng.u32(..6)) {
            (Some(end), 0) => (format!("_ = alias.pop{end}();"), Change::Pop(block)),
            (Some(end), 1) => {
                let ((value, literal), count) =
                    (self.memory.random_value(self.rng, element), self.rng.usize(1..4));
                let pushes = format!("for _ in 0..{count} {{ alias.push{end}(new); }}");
                (format!("let new: {element} = {literal}; {pushes}"), Change::Push(block, value, count))
            }
            _ => {
                let alias = Place::variable("alias".to_owned(), handle.ty.clone(), handle.location.clone());
                let parts = alias.descent(self.rng, &mut self.memory);
                if parts.len() == 1 {
                    return Effect::default();
                }
                let target = self.pick(&parts[1..]);
                let (value, literal) = self.memory.random_value(self.rng, &target.ty);
                (format!("{} = {literal};", target.text()), Change::Set(target.location, value))
            }
        };
        Effect { setup: format!("let alias = {};", handle.text()), body, change: Some(change) }
    }

    /// Runs the effect, and then writes each value to its location and nowhere else.
    fn finish(&mut self, effect: Effect, writes: Vec<(Location, Value)>) -> Result<(), Panic> {
        match effect.change {
            None => {}
            Some(Change::Set(location, value)) => *self.memory.at(&location)? = value,
            Some(Change::Push(block, value, count)) => {
                self.memory.at(&Location::whole(block))?.parts().extend(vec![value; count])
            }
            Some(Change::Pop(block)) => _ = self.memory.at(&Location::whole(block))?.parts().pop(),
        }
        for (location, value) in writes {
            *self.memory.at(&location)? = value;
        }
        Ok(())
    }
}
