//! Answers each `Record` op with a derivative.

use indexmap::IndexSet;
use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{Address, AutodiffOp, Body, Function, FunctionId, Op, Program, Type, Values};
use rustc_hash::FxHashMap;

use crate::closures::{self, Known, KnownValues};
use crate::copier::Copier;
use crate::derive::{self, Sweeps};
use crate::rule::Scope;
use crate::types::Types;
use crate::{Host, TapeFunctions, activity};

/// How deeply derivatives may nest within a cycle of calls. Each level multiplies the code.
const MAX_ORDER: usize = 5;

/// A closure, what is known of its captures, and how many derivatives are being taken around it.
type Request = (FunctionId, Option<Known>, usize);

pub struct Context<'a> {
    pub program: &'a mut Program,
    pub types: &'a Types<'a>,
    pub host: &'a Host<'a>,
    pub tape: TapeFunctions,
    /// The functions that a call of an unknown function value may reach.
    pub escaping: Vec<FunctionId>,
    pub diagnostics: IndexSet<Diagnostic>,
    answers: FxHashMap<Request, Sweeps>,
    order: usize,
}

pub fn answer_all<'a>(
    program: &'a mut Program,
    live: &[FunctionId],
    types: &'a Types<'a>,
    tape: TapeFunctions,
    host: &'a Host<'a>,
) -> Vec<Diagnostic> {
    let (escaping, diagnostics, answers) =
        (closures::escaping(program, live), IndexSet::new(), Default::default());
    let mut context = Context { program, types, host, tape, escaping, diagnostics, answers, order: 0 };
    for id in live {
        if let Some(body) = context.program.functions[id.index()].body.clone().filter(records) {
            let body = context.without_requests(body, &[]);
            context.program.functions[id.index()].body = Some(body);
        }
    }
    context.diagnostics.into_iter().collect()
}

fn is_record(op: &Op) -> bool {
    matches!(op, Op::Autodiff { op: AutodiffOp::Record, .. })
}

fn records(body: &Body) -> bool {
    body.blocks.iter().flat_map(|block| &block.instructions).any(|instruction| is_record(&instruction.op))
}

impl Context<'_> {
    pub fn scope(&self) -> Scope<'_> {
        Scope { program: self.program, types: self.types, host: self.host }
    }

    pub fn folded(&self, body: &Body) -> Body {
        (self.host.fold)(self.program, body)
    }

    /// Adds a function with no body, named after the one that it is made from.
    pub fn declare(&mut self, function: Function, role: &str) -> FunctionId {
        let id = FunctionId(self.program.functions.len() as u32);
        let symbol = format!("{}::{{{role} {}}}", function.symbol, id.0);
        self.program.functions.push(Function { symbol, body: None, ..function });
        id
    }

    /// Answers them in order, since one may differentiate the pullback that an earlier one gave.
    pub fn without_requests(&mut self, mut body: Body, params: &[Option<Known>]) -> Body {
        while records(&body) {
            let (known, mut must_wait) = (KnownValues::of(&body, params, self.host.immutable_class), false);
            body = Copier::new(&body, self.types).rewrite(|copier, _, instruction| {
                let Op::Autodiff { op: AutodiffOp::Record, arguments } = &instruction.op else { return None };
                if std::mem::replace(&mut must_wait, true) {
                    return None;
                }
                let request =
                    known.code(arguments[0]).map(|code| (code, known.get(arguments[1]), self.order));
                let Some(sweeps) = request.and_then(|request| self.answer(request, instruction.span)) else {
                    let message = format!("derivatives are nested more than {MAX_ORDER} deep");
                    return Some(copier.out.panic(&message, &[Type::Ptr; 2]));
                };
                let tape = copier.out.call(self.tape.new_tape, &[], &[Type::Ptr])[0];
                copier.out.call(sweeps.forward, &[copier.values.get(arguments[1]), tape], &[]);
                Some(Values::from_slice(&[copier.out.address_of(Address::Function(sweeps.reverse)), tape]))
            });
        }
        body
    }

    fn answer(&mut self, request: Request, span: Span) -> Option<Sweeps> {
        if self.order == MAX_ORDER {
            return None;
        }
        if let Some(sweeps) = self.answers.get(&request) {
            return Some(*sweeps);
        }
        self.order += 1;
        let analysis = activity::analyze(self, request.0, request.1.clone(), span);
        let sweeps = derive::derive_all(self, &analysis);
        self.order -= 1;
        self.escaping.push(sweeps.reverse);
        self.answers.insert(request, sweeps);
        Some(sweeps)
    }
}
