//! Random chains of tensor ops, with shared and stored values, give at every level what plain loops give.
//!
//! `ROK_CHAIN_SEEDS=200` tries more programs than the default.

use super::reference::{Matrix, mix};
use super::rokc;

const CHAINS_PER_PROGRAM: usize = 6;
const STEPS_PER_CHAIN: usize = 16;

#[test]
fn random_chains_agree_with_plain_loops() {
    let seeds = std::env::var("ROK_CHAIN_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (source, expected) = program(&mut Random(seed));
        for level in ["-O0", "-O2"] {
            let (printed, _) = rokc(&["run", "-q", level], &source);
            assert_eq!(printed, expected, "seed {seed} at {level}:\n{source}");
        }
    }
}

/// A program, and what it should print.
fn program(random: &mut Random) -> (String, String) {
    let (mut source, mut calls, mut expected) =
        (include_str!("prelude.rok").to_string(), String::new(), String::new());
    for number in 0..CHAINS_PER_PROGRAM {
        let mut chain = Chain::start(random, [3, 5, 17, 35][number % 4], number % 3 == 2);
        (0..STEPS_PER_CHAIN).for_each(|_| chain.step());
        chain.finish();
        source += &format!("\nfn chain{number}() {{\n    {}\n}}\n", chain.statements.join("\n    "));
        calls += &format!("    chain{number}();\n");
        expected.extend(chain.printed.iter().map(|value| format!("{value}\n")));
    }
    (format!("{source}\nfn main() {{\n{calls}}}\n"), expected)
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let first = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let second = (first ^ (first >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (second ^ (second >> 31)) as usize % limit
    }
}

/// One function, written and evaluated a step at a time.
struct Chain<'r> {
    random: &'r mut Random,
    size: usize,
    statements: Vec<String>,
    /// `t0`, `t1` and so on.
    values: Vec<Matrix>,
    stored: Vec<Matrix>,
    /// The hash of every element that a closure with a side effect has seen.
    trace: i64,
    printed: Vec<i64>,
}

/// A value's name, and its elements.
type Operand = (String, Matrix);

impl<'r> Chain<'r> {
    fn start(random: &'r mut Random, size: usize, is_dynamic: bool) -> Self {
        let (shape, extent) = match is_dynamic {
            true => ("(Dyn, Dyn)".to_string(), format!("idx(black_box({size})), ").repeat(2)),
            false => (format!("({size}, {size})"), String::new()),
        };
        let statements =
            vec![format!("let stored: List<Tensor<i64, {shape}>> = []; let trace: List<i64> = [0];")];
        let mut chain =
            Chain { random, size, statements, values: vec![], stored: vec![], trace: 0, printed: vec![] };
        for scale in [7, 11] {
            let text = format!(
                "unsafe {{ __mlir_op::<\"tensor.generate\", Tensor<i64, {shape}>>({extent}regions = [|i: Idx, j: Idx| \
                 {{ __mlir_op::<\"tensor.yield\", ()>({scale} * int(i) - int(j)); }}]) }}"
            );
            chain.define(text, Matrix::new(size, |row, column| scale * row as i64 - column as i64));
        }
        chain
    }

    fn define(&mut self, expression: String, value: Matrix) {
        self.statements.push(format!("let t{} = {expression};", self.values.len()));
        self.values.push(value);
    }

    /// Often the latest, so that there are chains to fuse.
    fn operand(&mut self) -> Operand {
        let count = self.values.len();
        let index = if self.random.below(3) == 0 { count - 1 } else { self.random.below(count) };
        (format!("t{index}"), self.values[index].clone())
    }

    fn step(&mut self) {
        let operands = [self.operand(), self.operand(), self.operand()];
        let (expression, value) =
            if self.random.below(5) < 3 { self.compute(operands) } else { self.travel(operands) };
        self.define(expression, value);
    }

    fn compute(&mut self, [(a, x), (b, y), (c, z)]: [Operand; 3]) -> (String, Matrix) {
        let (number, place) = (self.random.below(100) as i64, self.random.below(self.size));
        match self.random.below(9) {
            0 => (format!("add({a}, {b}, {c})"), x.plus(&y)),
            1 => (
                format!("subtract_from({a}, {b})"),
                y.map(|row, column, old| old.wrapping_sub(x.at(column, row))),
            ),
            2 => (format!("matmul({a}, {b}, {c})"), z.plus_product(&x, &y)),
            3 => (format!("transpose({a}, {b})"), x.map(|row, column, _| x.at(column, row))),
            4 => (format!("fill({number}, {a})"), x.map(|_, _, _| number)),
            5 => (format!("insert(at({a}, 1, 2), {b}, {place}, 0)"), y.with((place, 0), x.at(1, 2))),
            6 => {
                let is_inside = |index| (1..3).contains(&index);
                let shifted = |row, column, old| {
                    if is_inside(row) && is_inside(column) { x.at(row - 1, column - 1) } else { old }
                };
                (format!("shift_block({a}, {b})"), y.map(shifted))
            }
            7 => (
                format!("map({a}, |x| if x < 0 {{ x ^ {number} }} else {{ x / 2 }})"),
                x.map(|_, _, x| if x < 0 { x ^ number } else { x / 2 }),
            ),
            _ => {
                let traced = x.map(|_, _, x| {
                    self.trace = mix(self.trace, x);
                    self.trace
                });
                (
                    format!(
                        "map({a}, |x| {{ trace[0] = trace[0].wrapping_mul(31).wrapping_add(x); trace[0] }})"
                    ),
                    traced,
                )
            }
        }
    }

    /// Sends a value through a call, a list, a branch or a loop.
    fn travel(&mut self, [(a, x), (b, y), _]: [Operand; 3]) -> (String, Matrix) {
        match self.random.below(7) {
            0 => (format!("opaque({a})"), x),
            1 => {
                self.stored.push(x);
                let index = self.random.below(self.stored.len());
                (format!("{{ stored.push({a}); stored[{index}] }}"), self.stored[index].clone())
            }
            2 => {
                let text = format!("if at({a}, 0, 1) % 2 == 0 {{ insert(1, {a}, 0, 0) }} else {{ {b} }}");
                (text, if x.at(0, 1) % 2 == 0 { x.with((0, 0), 1) } else { y })
            }
            3 => {
                (format!("{{ let t = {a}; for _ in 0..2 {{ t = add(t, {b}, t); }} t }}"), x.plus(&y).plus(&y))
            }
            4 => (format!("carry({a}, |t, _| add(t, {b}, t))"), x.plus(&y).plus(&y).plus(&y)),
            5 => {
                let stepped = (0..3).fold(x, |t, trip| {
                    self.stored.push(t.clone());
                    t.with((trip, 1), trip as i64)
                });
                (format!("carry({a}, |t, trip| {{ stored.push(t); insert(trip, t, trip, 1) }})"), stepped)
            }
            _ => (
                format!("carry({a}, |t, trip| if trip == 1 {{ {b} }} else {{ insert(5, t, trip, 2) }})"),
                y.with((2, 2), 5),
            ),
        }
    }

    /// Prints only some of the values, so that the others may be fused away or overwritten.
    fn finish(&mut self) {
        for index in 0..self.values.len() {
            if index + 1 == self.values.len() || self.random.below(3) == 0 {
                self.statements.push(format!("println(digest(t{index}, {}));", self.size));
                self.printed.push(self.values[index].digest());
            }
        }
        self.statements
            .push(format!("for t in stored {{ println(digest(t, {})); }} println(trace[0]);", self.size));
        self.printed.extend(self.stored.iter().map(Matrix::digest).chain([self.trace]));
    }
}
