//! A whole program, with what each run of it must do.
//!
//! A statement that panics ends the process, so it runs only in the trial of its own number.

use fastrand::Rng;

use crate::loops::{self, Loop};
use crate::model::{Location, Memory, Panic};
use crate::place::Place;
use crate::statements::Writer;
use crate::types::Type;

const FUNCTIONS: usize = 3;
const STATEMENTS_PER_FUNCTION: usize = 25;
const LOOPS: usize = 10;

pub enum Trial {
    Prints(String),
    Panics { after_printing: String, words: &'static str },
    Loops { may_panic: bool },
}

#[derive(Default)]
pub struct Program {
    pub source: String,
    pub statement_count: usize,
    /// By the program's argument.
    pub trials: Vec<Trial>,
    printed: String,
}

impl Program {
    pub fn generate(seed: u64) -> Program {
        let mut rng = Rng::with_seed(seed);
        let mut program = Program { source: include_str!("prelude.rok").to_owned(), ..Program::default() };
        let (mut structs, mut main) = (vec![], String::from("let trial = chosen_trial();\n"));
        for _ in 0..LOOPS {
            let Loop { text, may_panic } = loops::random(&mut rng);
            main += &format!("if trial == {} {{ {text} return; }}\n", program.trials.len());
            program.trials.push(Trial::Loops { may_panic });
        }
        for number in 0..FUNCTIONS {
            program.add_function(&mut rng, number, &mut structs);
            main += &format!("part{number}(trial);\n");
        }
        program.source += &format!("{}fn main() {{\n{main}}}\n", structs.concat());
        program.trials.push(Trial::Prints(program.printed.clone()));
        program
    }

    /// Its variables are a value, a copy of that which shares its handles, and a third of any type.
    fn add_function(&mut self, rng: &mut Rng, number: usize, structs: &mut Vec<String>) {
        let mut memory = Memory::default();
        let [ty, other_ty] = [rng.u32(2..=4), 2].map(|depth| Type::random(rng, depth, structs));
        let [(value, literal), (other, other_literal)] =
            [&ty, &other_ty].map(|ty| memory.random_value(rng, ty));
        let variables = [("a", &ty, value.clone()), ("b", &ty, value), ("c", &other_ty, other)].map(
            |(name, ty, value)| {
                Place::variable(name.into(), ty.clone(), Location::whole(memory.allocate(value)))
            },
        );
        // A variable may also be shared with a closure, or narrowed.
        let (declared, opening) = match rng.u32(..3) {
            0 => (ty.to_string(), "_ = black_box([ref b] || b); {".to_owned()),
            1 => (format!("{ty} | none"), format!("if b is {ty} {{")),
            _ => (ty.to_string(), "{".to_owned()),
        };
        self.source += &format!(
            "#[inline(never)]\nfn show{number}(a: {ty}, b: {ty}, c: {other_ty}) {{ println(f\"{{a:?}} {{b:?}} {{c:?}}\"); }}\n\
             fn part{number}(trial: i32) {{\nlet a: {ty} = {literal};\nlet b: {declared} = a;\n\
             let c: {other_ty} = {other_literal};\n{opening}\n"
        );
        let end = self.statement_count + STATEMENTS_PER_FUNCTION;
        while self.statement_count < end {
            let mut writer = Writer { rng, memory: memory.clone(), variables: &variables };
            let Some((text, outcome)) = writer.statement() else { continue };
            self.statement_count += 1;
            if let Err(Panic(words)) = outcome {
                self.source += &format!("if trial == {} {{ {text} }}\n", self.trials.len());
                self.trials.push(Trial::Panics { after_printing: self.printed.clone(), words });
                continue;
            }
            memory = writer.memory;
            self.source += &format!("{{ {text} }} show{number}(a, b, c);\n");
            let shown = variables.each_ref().map(|variable| {
                let value = memory.at(&variable.location).unwrap().clone();
                memory.show(&value, &variable.ty)
            });
            self.printed += &(shown.join(" ") + "\n");
        }
        self.source += "}\n}\n";
    }
}
