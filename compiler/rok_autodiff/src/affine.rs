//! The indexing maps of structured ops.

use std::fmt;

/// The index along one axis, in terms of the loops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Affine {
    Loop(usize),
    Constant(i64),
    Binary(Operator, Box<Affine>, Box<Affine>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    FloorDivide,
    CeilDivide,
    Modulo,
}

/// By falling precedence.
const OPERATORS: [&[(&str, Operator)]; 2] = [
    &[
        ("*", Operator::Multiply),
        ("floordiv", Operator::FloorDivide),
        ("ceildiv", Operator::CeilDivide),
        ("mod", Operator::Modulo),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
];

pub type Map = Vec<Affine>;

impl Affine {
    pub fn binary(operator: Operator, left: Affine, right: Affine) -> Affine {
        Affine::Binary(operator, Box::new(left), Box::new(right))
    }

    pub fn as_loop(&self) -> Option<usize> {
        if let Affine::Loop(number) = self { Some(*number) } else { None }
    }

    /// The loops and their factors, if it is a sum of those alone.
    pub fn terms(&self) -> Option<Vec<(usize, i64)>> {
        match self {
            Affine::Loop(number) => Some(vec![(*number, 1)]),
            Affine::Constant(0) => Some(vec![]),
            Affine::Binary(Operator::Add, left, right) => Some([left.terms()?, right.terms()?].concat()),
            Affine::Binary(Operator::Multiply, left, right) => match (&**left, &**right) {
                (Affine::Loop(number), Affine::Constant(factor))
                | (Affine::Constant(factor), Affine::Loop(number)) => Some(vec![(*number, *factor)]),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn uses(&self, number: usize) -> bool {
        match self {
            Affine::Binary(_, left, right) => left.uses(number) || right.uses(number),
            other => other.as_loop() == Some(number),
        }
    }
}

impl fmt::Display for Affine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Affine::Loop(number) => write!(out, "d{number}"),
            Affine::Constant(value) => write!(out, "{value}"),
            Affine::Binary(operator, left, right) => {
                let sign = OPERATORS.into_iter().flatten().find(|(_, known)| known == operator);
                write!(out, "({left} {} {right})", sign.map_or("", |(sign, _)| sign))
            }
        }
    }
}

pub fn of_loops(loops: impl IntoIterator<Item = usize>) -> Map {
    loops.into_iter().map(Affine::Loop).collect()
}

/// The loop of each axis, if each has one of its own.
pub fn distinct_loops(map: &[Affine]) -> Option<Vec<usize>> {
    let loops: Vec<_> = map.iter().map(Affine::as_loop).collect::<Option<_>>()?;
    loops.iter().enumerate().all(|(axis, number)| !loops[..axis].contains(number)).then_some(loops)
}

pub fn text(loop_count: usize, map: &[Affine]) -> String {
    let joined = |map: &[Affine]| map.iter().map(Affine::to_string).collect::<Vec<_>>().join(", ");
    format!("affine_map<({}) -> ({})>", joined(&of_loops(0..loop_count)), joined(map))
}

/// The number of loops, and the map. Absent for a map with symbols.
pub fn parse(text: &str) -> Option<(usize, Map)> {
    let (loops, axes) = text.trim().strip_prefix("affine_map")?.split_once("->")?;
    let loops = loops.trim_matches(['<', '(', ')', ' ', '\n']).split(',').map(str::trim);
    let mut parser = Parser { loops: loops.filter(|name| !name.is_empty()).collect(), rest: axes };
    let mut map = vec![];
    parser.eat("(").then_some(())?;
    while !parser.eat(")") {
        map.push(parser.expression(OPERATORS.len())?);
        parser.eat(",");
    }
    Some((parser.loops.len(), map))
}

struct Parser<'a> {
    loops: Vec<&'a str>,
    rest: &'a str,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expression(&mut self, level: usize) -> Option<Affine> {
        let Some(tighter) = level.checked_sub(1) else { return self.operand() };
        let mut left = self.expression(tighter)?;
        while let Some((_, operator)) = OPERATORS[tighter].iter().find(|(sign, _)| self.eat(sign)) {
            left = Affine::binary(*operator, left, self.expression(tighter)?);
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Affine> {
        if self.eat("(") {
            return self.expression(OPERATORS.len()).filter(|_| self.eat(")"));
        }
        if self.eat("-") {
            return Some(Affine::binary(Operator::Subtract, Affine::Constant(0), self.operand()?));
        }
        let rest = self.rest.trim_start();
        let length = rest.find(|next: char| !next.is_ascii_alphanumeric() && next != '_')?;
        let word;
        (word, self.rest) = rest.split_at(length);
        let number = self.loops.iter().position(|name| *name == word);
        number.map(Affine::Loop).or_else(|| word.parse().ok().map(Affine::Constant))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(seed: &mut fastrand::Rng, depth: usize) -> Affine {
        let operators: Vec<_> = OPERATORS.into_iter().flatten().collect();
        match seed.usize(..if depth == 0 { 2 } else { 4 }) {
            0 => Affine::Loop(seed.usize(..3)),
            1 => Affine::Constant(seed.i64(0..9)),
            _ => Affine::binary(
                operators[seed.usize(..operators.len())].1,
                random(seed, depth - 1),
                random(seed, depth - 1),
            ),
        }
    }

    #[test]
    fn a_printed_map_reads_back() {
        let mut seed = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let map: Map = (0..seed.usize(..4)).map(|_| random(&mut seed, 3)).collect();
            assert_eq!(parse(&text(3, &map)), Some((3, map)));
        }
    }

    #[test]
    fn products_bind_tighter_and_loops_have_any_name() {
        let (count, map) = parse("affine_map<(row, k) -> (row * 2 + k - 1, k floordiv 2)>").unwrap();
        assert_eq!(text(count, &map), "affine_map<(d0, d1) -> ((((d0 * 2) + d1) - 1), (d1 floordiv 2))>");
        assert_eq!(parse("affine_map<(d0)[s0] -> (d0 + s0)>"), None);
    }
}
