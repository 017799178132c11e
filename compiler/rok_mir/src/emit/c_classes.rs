//! The classification of section 3.2.3 of the System V ABI for x86-64: which registers carry a value.

use rok_ir::Type;
use rok_types::c_types::Scalar;

use crate::layout::{Layout, Layouts, Leaf, Problem, Shape};

pub const EIGHTBYTE: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Padding, or past the end.
    None,
    Integer,
    Sse,
    /// The upper half of a vector register.
    SseUp,
    X87,
    X87Up,
    Memory,
}

/// Of the two eightbytes of a value that is small enough for registers.
pub type Classes = [Class; 2];

const IN_MEMORY: Classes = [Class::Memory; 2];

pub fn classify(layouts: &mut Layouts<'_>, layout: &Layout) -> Result<Classes, Problem> {
    if layout.size > 2 * EIGHTBYTE { Ok(IN_MEMORY) } else { of_part(layouts, layout, 0) }
}

fn of_part(layouts: &mut Layouts<'_>, layout: &Layout, offset: u64) -> Result<Classes, Problem> {
    let (leaves, parts) = match &layout.shape {
        _ if layout.size == 0 => (&[][..], vec![]),
        Shape::Opaque => (layout.leaves(), vec![]),
        Shape::Fields(fields) => (&[][..], fields.iter().map(|it| (it.offset, it.layout.clone())).collect()),
        Shape::Array { element, length } => {
            (&[][..], (0..*length).map(|index| (index * element.size, element.clone())).collect())
        }
        Shape::Variants { tag, variants } => {
            let payloads = variants.iter().map(|variant| Ok((variant.offset, layouts.of(variant.payload)?)));
            (tag.as_slice(), payloads.collect::<Result<_, Problem>>()?)
        }
    };
    let mut classes = [Class::None; 2];
    let mut add = |more: Classes| classes = [merge(classes[0], more[0]), merge(classes[1], more[1])];
    for leaf in leaves {
        add(of_leaf(layouts, leaf.shifted(offset)));
    }
    for (inner_offset, part) in parts {
        add(of_part(layouts, &part, offset + inner_offset)?);
    }
    Ok(match classes {
        [Class::Memory, _] | [_, Class::Memory] => IN_MEMORY,
        [low, Class::X87Up] if low != Class::X87 => IN_MEMORY,
        [low, Class::SseUp] if low != Class::Sse => [low, Class::Sse],
        _ => classes,
    })
}

fn of_leaf(layouts: &Layouts<'_>, leaf: Leaf) -> Classes {
    let [low, high] = match leaf.ty {
        Type::F32 | Type::F64 => [Class::Sse, Class::SseUp],
        Type::Mlir(id) => match Scalar::of(&layouts.mlir_types[id.index()]) {
            Some(Scalar { name: Scalar::LONG_DOUBLE, .. }) => [Class::X87, Class::X87Up],
            Some(scalar) if scalar.is_float || scalar.is_vector => [Class::Sse, Class::SseUp],
            Some(_) => [Class::Integer; 2],
            None => IN_MEMORY,
        },
        _ => [Class::Integer; 2],
    };
    match () {
        // As in a packed struct.
        _ if !leaf.offset.is_multiple_of(leaf.size) => IN_MEMORY,
        _ if leaf.size > EIGHTBYTE => [low, high],
        _ if leaf.offset < EIGHTBYTE => [low, Class::None],
        _ => [Class::None, low],
    }
}

/// The class of an eightbyte that two fields share.
fn merge(left: Class, right: Class) -> Class {
    match (left, right) {
        _ if left == right => left,
        (Class::None, other) | (other, Class::None) => other,
        (Class::Memory, _) | (_, Class::Memory) => Class::Memory,
        (Class::Integer, _) | (_, Class::Integer) => Class::Integer,
        (Class::X87 | Class::X87Up, _) | (_, Class::X87 | Class::X87Up) => Class::Memory,
        _ => Class::Sse,
    }
}
