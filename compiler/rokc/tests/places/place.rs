//! Random places, each as rok source and as a location in the model.

use fastrand::Rng;

use crate::model::{Location, Memory, Panic, Value};
use crate::types::{Container, Type};

#[derive(Clone)]
pub struct Place {
    /// The variable, and then each field or index.
    words: Vec<String>,
    pub ty: Type,
    pub location: Location,
    /// Where each handle on the way was read.
    pub handles: Vec<Location>,
}

impl Place {
    pub fn variable(name: String, ty: Type, location: Location) -> Place {
        Place { words: vec![name], ty, location, handles: vec![] }
    }

    pub fn text(&self) -> String {
        self.words.concat()
    }

    /// The place of a random field or element. An integer and an empty collection have none.
    pub fn step(&self, rng: &mut Rng, memory: &mut Memory) -> Option<Place> {
        let mut next = self.clone();
        let (word, step, ty) = match &self.ty {
            Type::Int => return None,
            Type::Tuple(fields) | Type::Struct(_, fields) => {
                let index = rng.usize(..fields.len());
                let prefix = if matches!(self.ty, Type::Tuple(_)) { "" } else { "f" };
                (format!(".{prefix}{index}"), index as isize, fields[index].clone())
            }
            Type::Of(container, element) => {
                if let Value::Handle(block) = *memory.at(&self.location).ok()? {
                    next.handles.push(memory.fixed(&self.location).ok()?);
                    next.location = Location::whole(block);
                }
                let length = memory.at(&next.location).ok()?.parts().len() as isize;
                let from_end = if container.counts_from_end() && rng.u32(..3) == 0 { length } else { 0 };
                let index = rng.choice(0..length)? - from_end;
                (format!("[{}]", index_text(rng, *container, index)), index, (**element).clone())
            }
        };
        next.words.push(word);
        next.location.steps.push(step);
        Some(Place { ty, ..next })
    }

    /// This place and some within it, each a part of the one before, down to an integer if there is one.
    pub fn descent(&self, rng: &mut Rng, memory: &mut Memory) -> Vec<Place> {
        std::iter::successors(Some(self.clone()), |place| place.step(rng, memory)).collect()
    }

    /// Whether the compiler may refuse to lend both, since their text shows that one holds the other.
    pub fn visibly_overlaps(&self, other: &Place) -> bool {
        self.words.iter().zip(&other.words).all(|(mine, theirs)| mine == theirs && !mine.contains('('))
    }

    /// The locations of both, unless one holds the other, or holds a handle through which the other is reached.
    pub fn apart_from(&self, other: &Place, memory: &mut Memory) -> Result<[Location; 2], Panic> {
        let (mine, theirs) = (memory.fixed(&self.location)?, memory.fixed(&other.location)?);
        let holds = |outer: &Location, inner, handles: &[Location]| {
            outer.holds(inner) || handles.iter().any(|handle| outer.holds(handle))
        };
        match holds(&mine, &theirs, &other.handles) || holds(&theirs, &mine, &self.handles) {
            true => Err(Panic("overlap")),
            false => Ok([mine, theirs]),
        }
    }
}

fn index_text(rng: &mut Rng, container: Container, index: isize) -> String {
    let suffix = match container {
        Container::Dict if rng.bool() => return format!("key({index})"),
        Container::Dict => return format!("\"k{index}\""),
        _ if rng.u32(..3) == 0 => return index.to_string(),
        Container::Grid | Container::Shelf => "usize",
        _ if index >= 0 && rng.bool() => rng.choice(["usize", "u8"]).unwrap(),
        _ => rng.choice(["i32", "i64", "i8"]).unwrap(),
    };
    format!("black_box({index}{suffix})")
}
