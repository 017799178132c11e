//! Random statements, each with its effect.

use crate::machine::{Exit, Frame, Statement, Type, Value, Variables};
use crate::program::Generator;

const EXPRESSION_DEPTH: u32 = 2;

impl Generator {
    pub fn block(&mut self, length: usize, depth: u32) -> Statement {
        let statements: Vec<Statement> =
            self.with(&[], |generator| (0..length).map(|_| generator.statement(depth)).collect());
        let text = statements.iter().map(|statement| &statement.text[..]).collect::<Vec<_>>().join("\n");
        Statement::new(text, move |frame| statements.iter().try_for_each(|statement| statement.run(frame)))
    }

    fn statement(&mut self, depth: u32) -> Statement {
        let ty = Type::ALL[self.random.usize(..Type::ALL.len())];
        match (self.random.u8(..16), self.variable(ty)) {
            (0..=3, Some(name)) => print(name, ty),
            (4..=5, Some(name)) => self.assignment(name, ty, false),
            (6..=7, Some(name)) if ty == Type::List => self.push(name),
            (6..=7, Some(name)) if ty == Type::Pair => self.add_to_field(name),
            (8, _) if depth > 0 => self.branch(depth - 1),
            (9, _) if depth > 0 => self.repeat(depth - 1),
            (10, _) if depth > 0 => self.guard(depth - 1),
            (11, _) if let Some(exit) = self.exit() => exit,
            (12..=13, _) if let Some(call) = self.call() => call,
            _ => {
                let name = self.name();
                self.assignment(name, ty, true)
            }
        }
    }

    fn assignment(&mut self, name: String, ty: Type, is_new: bool) -> Statement {
        let value = self.expression(ty, EXPRESSION_DEPTH);
        let target = if is_new { format!("let {name}: {}", ty.written()) } else { name.clone() };
        self.scope.extend(is_new.then(|| (name.clone(), ty)));
        Statement::new(format!("{target} = {};", value.text), move |frame| {
            frame.variables.insert(name.clone(), value.of(&frame.variables));
            Ok(())
        })
    }

    fn push(&mut self, name: String) -> Statement {
        let value = self.expression(Type::Int, EXPRESSION_DEPTH);
        Statement::new(format!("{name}.push({});", value.text), move |frame| {
            let value = value.of(&frame.variables).int();
            frame.variables[&name].list().borrow_mut().push(value);
            Ok(())
        })
    }

    fn add_to_field(&mut self, name: String) -> Statement {
        let value = self.expression(Type::Int, EXPRESSION_DEPTH);
        Statement::new(format!("{name}.wide += {};", value.text), move |frame| {
            let (wide, narrow) = frame.variables[&name].pair();
            let sum = wide.wrapping_add(value.of(&frame.variables).int());
            frame.variables.insert(name.clone(), Value::Pair(sum, narrow));
            Ok(())
        })
    }

    fn branch(&mut self, depth: u32) -> Statement {
        let (condition, then, otherwise) =
            (self.expression(Type::Bool, 1), self.block(4, depth), self.block(2, depth));
        let text = format!("if {} {{\n{}\n}} else {{\n{}\n}}", condition.text, then.text, otherwise.text);
        Statement::new(text, move |frame| {
            if condition.of(&frame.variables).bool() { then.run(frame) } else { otherwise.run(frame) }
        })
    }

    fn repeat(&mut self, depth: u32) -> Statement {
        let (name, last) = (self.name(), self.random.i64(0..3));
        let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
        let body = self.with(&[(&name, Type::Int)], |generator| generator.block(5, depth));
        self.is_in_loop = was_in_loop;
        Statement::new(format!("for {name} in 0i64..={last} {{\n{}\n}}", body.text), move |frame| {
            for round in 0..=last {
                frame.variables.insert(name.clone(), Value::Int(round));
                match body.run(frame) {
                    Ok(()) | Err(Exit::Continue) => {}
                    Err(Exit::Break) => break,
                    Err(exit) => return Err(exit),
                }
            }
            Ok(())
        })
    }

    fn guard(&mut self, depth: u32) -> Statement {
        let could_throw = std::mem::replace(&mut self.can_throw, true);
        let body = self.block(5, depth);
        self.can_throw = could_throw;
        let mark = self.name();
        let text = format!(
            "try {{\n{}\n}} catch e: Fault {{ println(e.code); }} finally {{ println(\"{mark}\"); }};",
            body.text
        );
        Statement::new(text, move |frame| {
            let mut outcome = body.run(frame);
            if let Err(Exit::Throw(code)) = outcome {
                *frame.output += &format!("{code}\n");
                outcome = Ok(());
            }
            *frame.output += &format!("{mark}\n");
            outcome
        })
    }

    fn exit(&mut self) -> Option<Statement> {
        let (condition, value) = (self.expression(Type::Bool, 1), self.expression(Type::Int, 1));
        let (text, exit): (String, fn(i64) -> Exit) = match self.random.u8(..4) {
            0 if self.is_in_loop => ("break".to_owned(), |_| Exit::Break),
            1 if self.is_in_loop => ("continue".to_owned(), |_| Exit::Continue),
            2 if self.can_return => (format!("return {}", value.text), Exit::Return),
            _ if self.can_throw => (format!("throw Fault {{ code: {} }}", value.text), Exit::Throw),
            _ => return None,
        };
        Some(Statement::new(format!("if {} {{ {text}; }}", condition.text), move |frame| {
            if condition.of(&frame.variables).bool() {
                Err(exit(value.of(&frame.variables).int()))
            } else {
                Ok(())
            }
        }))
    }

    /// The `ref` argument is written back whether or not the call throws.
    fn call(&mut self) -> Option<Statement> {
        let (number, pair) = (self.random.choice(0..self.functions.len())?, self.variable(Type::Pair)?);
        let (body, argument, result) =
            (self.functions[number].clone(), self.expression(Type::Int, 1), self.name());
        let is_caught = !self.can_throw || self.random.bool();
        let handler = if is_caught { " catch e { e.code }" } else { "" };
        let text = format!(
            "let {result} = {};\n{result} = try f{number}({result}, ref {pair}){handler};",
            argument.text
        );
        self.scope.push((result.clone(), Type::Int));
        Some(Statement::new(text, move |frame| {
            let arguments = [
                ("n".to_owned(), argument.of(&frame.variables)),
                ("p".to_owned(), frame.variables[&pair].clone()),
            ];
            let mut callee = Frame { variables: Variables::from(arguments), output: frame.output };
            let outcome = body.run(&mut callee);
            frame.variables.insert(pair.clone(), callee.variables["p"].clone());
            let value = match outcome {
                Ok(()) => callee.variables["n"].int(),
                Err(Exit::Return(value)) => value,
                Err(Exit::Throw(code)) if is_caught => code,
                Err(exit) => return Err(exit),
            };
            frame.variables.insert(result.clone(), Value::Int(value));
            Ok(())
        }))
    }
}

fn print(name: String, ty: Type) -> Statement {
    let shown = if ty == Type::Function { format!("{name}(3)") } else { name.clone() };
    Statement::new(format!("println(f\"{{{shown}:?}}\");"), move |frame| {
        *frame.output += &format!("{}\n", frame.variables[&name].shown());
        Ok(())
    })
}
