//! Respells affine maps and sets so that MLIR's parser reads them right.
//!
//! It simplifies as it reads, and takes `e + (e floordiv q * q - 1)` for `e mod q`: llvm#181613. That needs a sum
//! as the right operand of a sum, so the expressions are built here with none, and printed again.

use crate::ir::{AffineExpr, AffineForm, AffineOperator, Context};

/// For the text of an attribute that MLIR has accepted. Absent where it can stay as it is.
pub fn flatten_affine_sums(context: Context, text: &str) -> Option<String> {
    if !text.contains("floordiv") {
        return None;
    }
    let mut reader = Reader { context, rest: text, dimensions: Vec::new(), symbols: Vec::new() };
    let mut respelt = String::new();
    while !reader.rest.is_empty() {
        let start = reader.rest;
        match reader.next() {
            "affine_map" => respelt += &format!("affine_map<{}>", reader.body("->", Reader::result)?),
            "affine_set" => respelt += &format!("affine_set<{}>", reader.body(":", Reader::constraint)?),
            _ => respelt += &start[..start.len() - reader.rest.len()],
        }
    }
    Some(respelt)
}

struct Reader<'a> {
    context: Context,
    rest: &'a str,
    dimensions: Vec<&'a str>,
    symbols: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    /// A word, a string or one mark. Empty at the end.
    fn next(&mut self) -> &'a str {
        let mut text = self.rest.trim_start();
        while text.starts_with("//") {
            text = text.trim_start_matches(|letter| !matches!(letter, '\n' | '\r')).trim_start();
        }
        let is_digit = |letter: char| letter.is_ascii_digit();
        let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "_$.".contains(letter);
        let after = match text.chars().next() {
            Some('"') => after_string(&text[1..]),
            _ if text.starts_with("0x") => {
                text[2..].trim_start_matches(|letter: char| letter.is_ascii_hexdigit())
            }
            Some(first) if is_digit(first) => text.trim_start_matches(is_digit),
            Some(first) if is_in_word(first) => text.trim_start_matches(is_in_word),
            _ if text.starts_with("->") => &text[2..],
            first => &text[first.map_or(0, char::len_utf8)..],
        };
        self.rest = after;
        &text[..text.len() - after.len()]
    }

    fn accept(&mut self, token: &str) -> bool {
        let start = self.rest;
        let is_next = self.next() == token;
        if !is_next {
            self.rest = start;
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.accept(token).then_some(())
    }

    /// Up to `close`, separated by commas.
    fn list<T>(&mut self, close: &str, mut entry: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut entries = Vec::new();
        while !self.accept(close) {
            if !entries.is_empty() {
                self.expect(",")?;
            }
            entries.push(entry(self)?);
        }
        Some(entries)
    }

    /// What a map or a set has between its angle brackets.
    fn body(&mut self, separator: &str, entry: fn(&mut Self) -> Option<String>) -> Option<String> {
        self.expect("<").and(self.expect("("))?;
        self.dimensions = self.list(")", |reader| Some(reader.next()))?;
        self.symbols =
            if self.accept("[") { self.list("]", |reader| Some(reader.next()))? } else { Vec::new() };
        self.expect(separator).and(self.expect("("))?;
        let entries = self.list(")", entry)?.join(", ");
        self.expect(">")?;
        let names = |letter, count| {
            (0..count).map(|number| format!("{letter}{number}")).collect::<Vec<_>>().join(", ")
        };
        let (dimensions, symbols) = (names('d', self.dimensions.len()), names('s', self.symbols.len()));
        Some(format!("({dimensions})[{symbols}] {separator} ({entries})"))
    }

    fn result(&mut self) -> Option<String> {
        Some(self.sum()?.to_string())
    }

    fn constraint(&mut self) -> Option<String> {
        let (left, relation) = (self.sum()?, self.next());
        self.expect("=")?;
        let right = self.sum()?;
        Some(format!("{} {relation}= 0", add(left, self.negate(right))))
    }

    fn sum(&mut self) -> Option<AffineExpr> {
        let mut total = self.product()?;
        loop {
            if self.accept("+") {
                total = add(total, self.product()?);
            } else if self.accept("-") {
                let term = self.product()?;
                total = add(total, self.negate(term));
            } else {
                return Some(total);
            }
        }
    }

    fn product(&mut self) -> Option<AffineExpr> {
        use AffineOperator::{CeilDiv, FloorDiv, Mod, Mul};
        let operators = [("*", Mul), ("floordiv", FloorDiv), ("ceildiv", CeilDiv), ("mod", Mod)];
        let mut left = self.operand()?;
        while let Some((_, operator)) = operators.into_iter().find(|(word, _)| self.accept(word)) {
            let right = self.operand()?;
            left = if operator == Mul {
                multiply(left, right)
            } else {
                AffineExpr::binary(operator, left, right)
            };
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<AffineExpr> {
        let token = self.next();
        let place_in = |names: &[&str]| names.iter().position(|name| *name == token);
        match (token, place_in(&self.dimensions), place_in(&self.symbols)) {
            (_, Some(number), _) => Some(AffineExpr::dimension(self.context, number)),
            (_, _, Some(number)) => Some(AffineExpr::symbol(self.context, number)),
            ("-", ..) => self.operand().map(|operand| self.negate(operand)),
            ("(", ..) => self.sum().filter(|_| self.accept(")")),
            _ => {
                let value =
                    token.strip_prefix("0x").map_or(token.parse(), |digits| i64::from_str_radix(digits, 16));
                Some(AffineExpr::number(self.context, value.ok()?))
            }
        }
    }

    fn negate(&self, expression: AffineExpr) -> AffineExpr {
        multiply(expression, AffineExpr::number(self.context, -1))
    }
}

fn after_string(mut text: &str) -> &str {
    while let Some(place) = text.find(['"', '\\']) {
        let mut rest = text[place..].chars();
        if rest.next() == Some('"') {
            return rest.as_str();
        }
        rest.next();
        text = rest.as_str();
    }
    ""
}

fn add(left: AffineExpr, right: AffineExpr) -> AffineExpr {
    match right.form() {
        AffineForm::Binary(AffineOperator::Add, first, second) => add(add(left, first), second),
        _ => AffineExpr::binary(AffineOperator::Add, left, right),
    }
}

/// Multiplies out a sum by a constant, which a later step could cancel to leave the sum as a term.
fn multiply(left: AffineExpr, right: AffineExpr) -> AffineExpr {
    match (left.form(), right.form()) {
        (AffineForm::Binary(AffineOperator::Add, first, second), AffineForm::Constant(_)) => {
            add(multiply(first, right), multiply(second, right))
        }
        (AffineForm::Constant(_), AffineForm::Binary(AffineOperator::Add, ..)) => multiply(right, left),
        _ => AffineExpr::binary(AffineOperator::Mul, left, right),
    }
}
