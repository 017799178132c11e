//! A whole program: functions that throw and change a `ref` argument, each calling the ones before it.

use fastrand::Rng;

use crate::machine::{DECLARATIONS, Frame, Statement, Type, Variables};

pub struct Generator {
    pub random: Rng,
    /// The variables in scope.
    pub scope: Vec<(String, Type)>,
    /// The bodies of `f0`, `f1` and so on.
    pub functions: Vec<Statement>,
    pub is_in_loop: bool,
    pub can_throw: bool,
    pub can_return: bool,
    names_made: usize,
}

impl Generator {
    pub fn name(&mut self) -> String {
        self.names_made += 1;
        format!("v{}", self.names_made)
    }

    pub fn variable(&mut self, ty: Type) -> Option<String> {
        let names: Vec<&String> =
            self.scope.iter().filter(|(_, each)| *each == ty).map(|(name, _)| name).collect();
        self.random.choice(names).cloned()
    }

    /// Runs `generate` with more variables in scope.
    pub fn with<T>(&mut self, more: &[(&str, Type)], generate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        self.scope.extend(more.iter().map(|(name, ty)| (name.to_string(), *ty)));
        let generated = generate(self);
        self.scope.truncate(outer);
        generated
    }
}

/// The source, and what it must print.
pub fn generate(seed: u64) -> (String, String) {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        scope: vec![],
        functions: vec![],
        is_in_loop: false,
        can_throw: true,
        can_return: true,
        names_made: 0,
    };
    let mut source = DECLARATIONS.to_owned();
    for number in 0..3 {
        let body = generator.with(&[("n", Type::Int), ("p", Type::Pair)], |generator| generator.block(8, 2));
        source +=
            &format!("fn f{number}(n: i64, ref p: Pair) throws (Fault) -> i64 {{\n{}\nn\n}}\n", body.text);
        generator.functions.push(body);
    }
    (generator.can_throw, generator.can_return) = (false, false);
    let main = generator.block(40, 2);
    source += &format!("fn main() {{\n{}\n}}\n", main.text);
    let mut output = String::new();
    assert!(main.run(&mut Frame { variables: Variables::new(), output: &mut output }).is_ok());
    (source, output)
}
