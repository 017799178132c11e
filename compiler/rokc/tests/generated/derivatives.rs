//! Seeded functions with branches, loops, calls and lists. A central difference checks `vjp`, and that checks `jvp`.

use std::fmt::Write;

use fastrand::Rng;

const VARIABLES: [&str; 7] = ["a", "b", "c", "pair.0", "pair.1", "row[at % 3]", "list[at % list.len()]"];

/// Conditions are on integers, so that no difference reaches across a jump.
const HARNESS: &str = "
use autodiff::{jvp, vjp};

fn nudge(ref value: f64, by: f64) { value = (value + by).sin(); }

fn check(f: fn((f64, f64), usize) -> (f64, f64)) {
    let (point, way, weights) = ((0.4, -0.7), (0.6, 0.9), (1.3, -0.5));
    let dot = |u: (f64, f64), v: (f64, f64)| u.0 * v.0 + u.1 * v.1;
    for at in 0..4usize {
        let along = |step: f64| dot(f((point.0 + step * way.0, point.1 + step * way.1), at), weights);
        let estimate = (along(1e-6) - along(-1e-6)) / 2e-6;
        let backward = dot(vjp(point, |p| f(p, at)).1(weights), way);
        let forward = dot(jvp(point, way, |p| f(p, at)).1, weights);
        let scale = 1.0 + estimate.abs();
        let is_right = (backward - estimate).abs() < 1e-5 * scale && (backward - forward).abs() < 1e-10 * scale;
        println(if is_right { \"right\" } else { f\"{backward} and {forward}, not {estimate}\" });
    }
}
";

struct Writer {
    random: Rng,
    /// How many functions there are before this one.
    earlier: usize,
}

impl Writer {
    fn variable(&mut self) -> &'static str {
        VARIABLES[self.random.usize(..VARIABLES.len())]
    }

    fn condition(&mut self) -> String {
        format!("at % {} == {}", self.random.u8(2..4), self.random.u8(0..2))
    }

    /// Its value stays small, however often it is fed back.
    fn expression(&mut self, depth: u8) -> String {
        if depth == 0 {
            return if self.random.u8(..6) == 0 { "0.75f64".to_owned() } else { self.variable().to_owned() };
        }
        let [left, right] = [(); 2].map(|()| self.expression(depth - 1));
        match self.random.u8(..7) {
            0 => format!("({left} * {right}).sin()"),
            1 => format!("({left} - {right}).atan()"),
            2 => format!("({left} / (2.0 + {right}.cos())).tanh()"),
            3 => format!("(if {} {{ {left} }} else {{ {right} }})", self.condition()),
            4 if self.earlier > 0 => {
                format!("f{}(({left}, {right}), at).0.sin()", self.random.usize(..self.earlier))
            }
            5 => format!("list.iter().fold({left}, |sum, x| (sum + x).cos())"),
            _ => format!("(({left} + {right}) / 2.0)"),
        }
    }

    fn block(&mut self, depth: u8, is_in_loop: bool) -> String {
        (0..self.random.u8(1..5)).map(|_| self.statement(depth, is_in_loop) + "\n").collect()
    }

    fn statement(&mut self, depth: u8, is_in_loop: bool) -> String {
        let (size, condition) = (self.random.u8(..3), self.condition());
        let value = self.expression(size);
        match self.random.u8(..if depth == 0 { 7 } else { 11 }) {
            0 => {
                format!("at += 1; if list.len() < 6 {{ list.push({value}); }} else {{ c = list.remove(1); }}")
            }
            1 => format!("{{ let by = {value}; nudge(ref {}, by); }}", self.variable()),
            2 if is_in_loop => {
                format!("if {condition} {{ {}; }}", ["break", "continue"][self.random.usize(..2)])
            }
            3 if self.random.bool() => format!("if at % 7 == 6 {{ return ({value}, a); }}"),
            7 | 8 => format!(
                "if {condition} {{\n{}}} else {{\n{}}}",
                self.block(depth - 1, is_in_loop),
                self.block(depth - 1, is_in_loop)
            ),
            9 | 10 => format!("for _ in 0..at % 3 + 1 {{\nat += 1;\n{}}}", self.block(depth - 1, true)),
            _ => format!("{} = {value};", self.variable()),
        }
    }
}

/// A program, and what it should print.
pub fn generate(seed: u64) -> (String, String) {
    const FUNCTIONS: usize = 3;
    let (mut writer, mut source) = (Writer { random: Rng::with_seed(seed), earlier: 0 }, HARNESS.to_owned());
    for number in 0..FUNCTIONS {
        writer.earlier = number;
        let body = writer.block(2, false) + &writer.block(2, false);
        _ = writeln!(
            source,
            "fn f{number}(pair: (f64, f64), at: usize) -> (f64, f64) {{
let (a, b, c) = (pair.0, pair.1, 0.5f64);
let (row, list): ([f64; 3], List<f64>) = ([a, 0.25, b], [b, a]);
{body}(a + b * c + pair.0 * row[1], list.iter().sum::<f64>() + row[0] * row[2] + pair.1)
}}
check(f{number});"
        );
    }
    (source, "right\n".repeat(4 * FUNCTIONS))
}
