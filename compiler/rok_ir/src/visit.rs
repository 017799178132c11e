//! Walks over the operands, edges and nested instructions of MIR.

use smallvec::{SmallVec, smallvec};

use crate::{Body, Edge, HatchArgument, Instruction, Op, Terminator, Value};

/// Writes each walk once for shared and once for mutable references.
macro_rules! walks {
    ($operands:ident, $nested:ident, $edges:ident, $walk:ident, $iter:ident $(, $mutable:tt)?) => {
        impl Op {
            /// The values that this op reads, with those that the arms of an `If` yield.
            pub fn $operands(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Value)) {
                match self {
                    Op::Constant(_) | Op::Undefined | Op::AddressOf(_) | Op::SlotAddress(_) => {}
                    Op::Unary(_, only)
                    | Op::Cast(_, only)
                    | Op::Load { address: only, .. }
                    | Op::Allocate { size: only, .. }
                    | Op::KeepAlive(only)
                    | Op::Opaque(only)
                    | Op::Assert { condition: only, .. } => visit(only),
                    Op::Binary(_, first, second)
                    | Op::Overflowing(_, first, second)
                    | Op::Compare(_, first, second)
                    | Op::ElementAddress { base: first, index: second, .. }
                    | Op::Store { address: first, value: second, .. } => {
                        [first, second].into_iter().for_each(visit)
                    }
                    Op::Select { condition: first, then: second, otherwise: third }
                    | Op::Copy { to: first, from: second, size: third, .. }
                    | Op::Fill { to: first, byte: second, size: third } => {
                        [first, second, third].into_iter().for_each(visit)
                    }
                    Op::LlvmIntrinsic { arguments, .. }
                    | Op::Atomic { operands: arguments, .. }
                    | Op::Call { arguments, .. }
                    | Op::Autodiff { arguments, .. } => {
                        arguments.$iter().for_each(visit)
                    }
                    Op::CallIndirect { callee: first, arguments: rest, .. }
                    | Op::MemRefFromRaw { pointer: first, extents: rest } => {
                        std::iter::once(first).chain(rest).for_each(visit)
                    }
                    Op::Variable { values, .. } => values.$iter().for_each(visit),
                    Op::If { condition, then, otherwise } => {
                        visit(condition);
                        then.yields.$iter().chain(otherwise.yields.$iter()).flatten().for_each(visit);
                    }
                    Op::Hatch(hatch) => {
                        for argument in hatch.arguments.$iter() {
                            match argument {
                                HatchArgument::Single(only) => visit(&$($mutable)? only.value),
                                HatchArgument::Group(group, _) => {
                                    group.$iter().for_each(|each| visit(&$($mutable)? each.value))
                                }
                            }
                        }
                    }
                }
            }

            /// The instructions of each arm or region.
            pub fn $nested(&$($mutable)? self) -> SmallVec<[&$($mutable)? Vec<Instruction>; 2]> {
                match self {
                    Op::If { then, otherwise, .. } => {
                        smallvec![&$($mutable)? then.instructions, &$($mutable)? otherwise.instructions]
                    }
                    Op::Hatch(hatch) => {
                        hatch.regions.$iter().flatten().map(|region| &$($mutable)? region.instructions).collect()
                    }
                    _ => SmallVec::new(),
                }
            }
        }

        impl Instruction {
            /// Visits this instruction, then those nested in it.
            pub fn $walk(&$($mutable)? self, visit: &mut impl FnMut(&$($mutable)? Instruction)) {
                visit(self);
                self.op.$nested().into_iter().flatten().for_each(|nested| nested.$walk(visit));
            }
        }

        impl Terminator {
            pub fn $edges(&$($mutable)? self) -> SmallVec<[&$($mutable)? Edge; 2]> {
                match self {
                    Terminator::Jump(edge) => smallvec![edge],
                    Terminator::Branch { then, otherwise, .. } => smallvec![then, otherwise],
                    Terminator::Switch { cases, otherwise, .. } => {
                        cases.$iter().map(|(_, edge)| edge).chain([otherwise]).collect()
                    }
                    Terminator::Return(_) | Terminator::Unreachable => SmallVec::new(),
                }
            }

            /// The values that it reads, with the arguments of its edges.
            pub fn $operands(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Value)) {
                match self {
                    Terminator::Branch { condition: only, .. } | Terminator::Switch { value: only, .. } => {
                        visit(only)
                    }
                    Terminator::Return(values) => values.$iter().for_each(&mut visit),
                    Terminator::Jump(_) | Terminator::Unreachable => {}
                }
                self.$edges().into_iter().flat_map(|edge| edge.arguments.$iter()).for_each(visit);
            }
        }

        impl Body {
            /// Visits every instruction, nested ones too.
            pub fn $walk(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Instruction)) {
                for instruction in self.blocks.$iter().flat_map(|block| block.instructions.$iter()) {
                    instruction.$walk(&mut visit);
                }
            }
        }
    };
}

walks!(for_each_operand, nested, edges, walk, iter);
walks!(for_each_operand_mut, nested_mut, edges_mut, walk_mut, iter_mut, mut);
