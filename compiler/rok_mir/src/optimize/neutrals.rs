//! Finds the neutral element of each `linalg` reduction with a written body, to fill an omitted destination with.
//!
//! It reads the body and the functions that this calls before any is inlined, so the answer is the same at every level.

use rok_ir::{
    BinaryOp, BlockId, Body, Comparison, Edge, HatchOp, Instruction, Neutral, Op, OverflowingOp, Program,
    Terminator, Value,
};
use rustc_hash::FxHashMap;

/// The blocks that are followed for one destination. It ends loops and recursion.
const MAX_BLOCKS: usize = 64;

pub(super) fn find(program: &mut Program) {
    for index in 0..program.functions.len() {
        let Some(body) = program.functions[index].body.as_ref().filter(|body| body.has_hatch()) else {
            continue;
        };
        let mut found = FxHashMap::default();
        body.walk(|instruction| {
            if let (Op::Hatch(op), Some(result)) = (&instruction.op, instruction.results.first()) {
                found.extend(neutrals(program, op).map(|neutrals| (*result, neutrals)));
            }
        });
        program.functions[index].body.iter_mut().for_each(|body| {
            body.walk_mut(|instruction| {
                if let (Op::Hatch(op), Some(result)) = (&mut instruction.op, instruction.results.first()) {
                    op.neutrals = found.remove(result).unwrap_or_default();
                }
            });
        });
    }
}

fn neutrals(program: &Program, op: &HatchOp) -> Option<Vec<Neutral>> {
    let reduces = attribute(op, "iterator_types").is_some_and(|text| text.contains("reduction"));
    if op.name != "linalg.reduce" && !(op.name == "linalg.generic" && reduces) {
        return None;
    }
    let region = op.regions.as_ref()?.first()?;
    let (end, instructions) = region.instructions.split_last()?;
    let yielded = operands(&end.op);
    let accumulators = &region.params[region.params.len().checked_sub(yielded.len())?..];
    let neutral = |(accumulator, yielded): (&rok_ir::HatchValue, &Value)| {
        let mut reader = Reader { program, blocks_left: MAX_BLOCKS, names: 0 };
        let mut terms = Terms::from_iter([(accumulator.value, Term::Accumulator)]);
        reader.run(instructions, &mut terms);
        match terms.get(yielded) {
            Some(Term::Combined(neutral)) => *neutral,
            _ => Neutral::Zero,
        }
    };
    Some(accumulators.iter().zip(&yielded).map(neutral).collect())
}

/// How a value depends on the accumulator.
#[derive(Clone, Copy, PartialEq)]
enum Term {
    Accumulator,
    /// It does not depend on the accumulator. Equal numbers are one value.
    Independent(usize),
    /// Whether the accumulator is less than an independent value, or else greater.
    Compared {
        other: usize,
        is_less: bool,
        is_unsigned: bool,
    },
    /// The accumulator and an independent value, combined by an operation with this neutral element.
    Combined(Neutral),
    Unknown,
}

type Terms = FxHashMap<Value, Term>;

struct Reader<'p> {
    program: &'p Program,
    blocks_left: usize,
    names: usize,
}

impl Reader<'_> {
    fn fresh(&mut self) -> Term {
        self.names += 1;
        Term::Independent(self.names)
    }

    fn terms_of(&mut self, values: &[Value], terms: &mut Terms) -> Vec<Term> {
        values.iter().map(|value| *terms.entry(*value).or_insert_with(|| self.fresh())).collect()
    }

    fn run(&mut self, instructions: &[Instruction], terms: &mut Terms) {
        for Instruction { op, results, .. } in instructions {
            let given = self.terms_of(&operands(op), terms);
            if given.iter().any(|term| !matches!(term, Term::Independent(_))) {
                let first = self.first_result(op, &given).unwrap_or(Term::Unknown);
                terms.extend(
                    results.iter().copied().zip([first].into_iter().chain(std::iter::repeat(Term::Unknown))),
                );
            }
        }
    }

    fn first_result(&mut self, op: &Op, given: &[Term]) -> Option<Term> {
        use Comparison::{
            FloatLess, FloatLessOrEqual, LessOrEqualSigned, LessOrEqualUnsigned, LessSigned, LessUnsigned,
        };
        match op {
            Op::Call { callee, .. } => {
                let body = self.program.functions[callee.index()].body.as_ref()?;
                self.follow(body, BlockId(0), given, Terms::default())
            }
            Op::Select { .. } => Some(chosen(given)),
            Op::Compare(LessUnsigned | LessOrEqualUnsigned, ..) => compared(given, true, true),
            Op::Compare(LessSigned | LessOrEqualSigned | FloatLess | FloatLessOrEqual, ..) => {
                compared(given, true, false)
            }
            Op::Binary(BinaryOp::Multiply | BinaryOp::FloatMultiply, ..)
            | Op::Overflowing(OverflowingOp::MultiplySigned | OverflowingOp::MultiplyUnsigned, ..) => {
                combined("mul", given)
            }
            Op::Binary(BinaryOp::And, ..) => combined("and", given),
            Op::LlvmIntrinsic { name, .. } => combined(name, given),
            Op::Hatch(hatch) => match hatch.name.as_str() {
                "arith.select" => Some(chosen(given)),
                "arith.cmpi" | "arith.cmpf" => {
                    let predicate = attribute(hatch, "predicate")?.trim_end_matches(['>', '"', ' ']);
                    let (start, order) = predicate.split_at_checked(predicate.len().checked_sub(2)?)?;
                    let is_less = ["lt", "le", "gt", "ge"].iter().position(|known| *known == order)? < 2;
                    compared(given, is_less, hatch.name == "arith.cmpi" && start.ends_with('u'))
                }
                name => combined(name, given),
            },
            _ => None,
        }
    }

    /// The first value that the function returns from this block on. Absent where it never returns.
    fn follow(&mut self, body: &Body, block: BlockId, arguments: &[Term], mut terms: Terms) -> Option<Term> {
        let Some(blocks_left) = self.blocks_left.checked_sub(1) else { return Some(Term::Unknown) };
        self.blocks_left = blocks_left;
        let block = &body.blocks[block.index()];
        terms.extend(block.params.iter().copied().zip(arguments.iter().copied()));
        self.run(&block.instructions, &mut terms);
        let mut take = |reader: &mut Self, edge: &Edge| {
            let arguments = reader.terms_of(&edge.arguments, &mut terms);
            reader.follow(body, edge.target, &arguments, terms.clone())
        };
        match &block.terminator {
            Terminator::Jump(edge) => take(self, edge),
            Terminator::Branch { condition, then, otherwise } => {
                match (take(self, then), take(self, otherwise)) {
                    (Some(then), Some(otherwise)) => {
                        Some(chosen(&[self.terms_of(&[*condition], &mut terms)[0], then, otherwise]))
                    }
                    (then, otherwise) => then.or(otherwise),
                }
            }
            Terminator::Return(values) => self.terms_of(values, &mut terms).first().copied(),
            Terminator::Switch { .. } => Some(Term::Unknown),
            Terminator::Unreachable => None,
        }
    }
}

/// `name` is that of an MLIR op or an LLVM intrinsic.
fn combined(name: &str, given: &[Term]) -> Option<Term> {
    use Term::{Accumulator, Combined, Independent};
    let neutral = match name.rsplit('.').next()? {
        "mul" | "muli" | "mulf" | "fmul" => Neutral::One,
        "and" | "andi" | "minui" | "minu" | "umin" => Neutral::AllOnes,
        "maximumf" | "maxnumf" | "maxsi" | "maxs" | "maximum" | "maxnum" | "smax" => Neutral::Least,
        "minimumf" | "minnumf" | "minsi" | "mins" | "minimum" | "minnum" | "smin" => Neutral::Greatest,
        _ => return None,
    };
    match given {
        [so_far, Independent(_)] | [Independent(_), so_far] => {
            [Accumulator, Combined(neutral)].contains(so_far).then_some(Combined(neutral))
        }
        _ => None,
    }
}

fn compared(given: &[Term], is_less: bool, is_unsigned: bool) -> Option<Term> {
    match *given {
        [Term::Accumulator, Term::Independent(other)] => Some(Term::Compared { other, is_less, is_unsigned }),
        [Term::Independent(other), Term::Accumulator] => {
            Some(Term::Compared { other, is_less: !is_less, is_unsigned })
        }
        _ => None,
    }
}

/// Given a condition, and the values for where it holds and where it does not.
fn chosen(given: &[Term]) -> Term {
    use Term::{Accumulator, Combined, Compared, Independent};
    let (is_maximum, is_unsigned) = match *given {
        [Compared { other, is_less, is_unsigned }, Independent(taken), Accumulator] if taken == other => {
            (is_less, is_unsigned)
        }
        [Compared { other, is_less, is_unsigned }, Accumulator, Independent(taken)] if taken == other => {
            (!is_less, is_unsigned)
        }
        // A term that is left out by a mask.
        [Independent(_), Combined(neutral), Accumulator]
        | [Independent(_), Accumulator, Combined(neutral)] => {
            return Combined(neutral);
        }
        _ => return Term::Unknown,
    };
    Combined(match (is_maximum, is_unsigned) {
        (true, true) => Neutral::Zero,
        (true, false) => Neutral::Least,
        (false, true) => Neutral::AllOnes,
        (false, false) => Neutral::Greatest,
    })
}

fn attribute<'a>(op: &'a HatchOp, name: &str) -> Option<&'a str> {
    op.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.text.as_str())
}

fn operands(op: &Op) -> Vec<Value> {
    let mut values = Vec::new();
    op.for_each_operand(|value| values.push(*value));
    values
}
