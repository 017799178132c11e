//! Gets a program ready for `rok_autodiff`, and runs that.

use rok_autodiff::{Host, TapeFunctions};
use rok_diagnostics::Diagnostic;
use rok_ir::{FunctionId, Program};
use rok_types::Db;
use rustc_hash::FxHashSet;

use crate::alias::{IMMUTABLE_CLASS, VALUES_CLASS};
use crate::optimize::{self, Goal, Observer};
use crate::session::Session;

pub struct Differentiation<'db> {
    db: &'db dyn Db,
    goal: Goal,
    tape: Option<TapeFunctions>,
    foreign_imports: FxHashSet<FunctionId>,
}

impl<'db> Differentiation<'db> {
    /// Absent for a program that does not use the `autodiff` package.
    pub fn of(session: &Session<'db>) -> Option<Self> {
        session.layouts.keeps_floats_apart.then(|| Differentiation {
            db: session.db,
            goal: Goal { is_speed: true, local_files: session.local_files.clone() },
            tape: session.tape,
            foreign_imports: session.foreign_imports.clone(),
        })
    }

    /// Closures and tensor ops are inlined first, at every level, so that all levels accept the same programs.
    /// `to_verify` only loses its markers.
    pub fn run(
        self,
        [program, to_verify]: [&mut Program; 2],
        roots: &[FunctionId],
        observer: Observer,
    ) -> Vec<Diagnostic> {
        if program.functions.is_empty() {
            return vec![];
        }
        if let Some(tape) = self.tape {
            optimize::simplify_from(program, &[roots, &tape.all()].concat(), &self.goal, observer);
        }
        let host = Host {
            resolve_type: &|text| self.db.oracle().resolve_type(text).ok(),
            fold: &|program, body| optimize::folded(program, body, &self.goal),
            local_files: &self.goal.local_files,
            foreign_imports: &self.foreign_imports,
            immutable_class: IMMUTABLE_CLASS,
            values_class: VALUES_CLASS,
        };
        let all: Vec<_> = (0..to_verify.functions.len() as u32).map(FunctionId).collect();
        rok_autodiff::differentiate(to_verify, &all, None, &host);
        let (live, first_new) = (optimize::callees_first(program, roots), program.functions.len());
        let diagnostics = rok_autodiff::differentiate(program, &live, self.tape, &host);
        for (id, function) in (0..).map(FunctionId).zip(&program.functions).skip(first_new) {
            function.body.iter().for_each(|body| observer("differentiation", program, id, body));
        }
        diagnostics
    }
}
