//! Lowers just enough to verify the escape-hatch ops of a package: once, or after each edit in an editor.

use rok_diagnostics::Diagnostic;
use rok_hir::{DefId, Revision};
use rok_ir::Program;
use rok_target::Target;
use rok_types::{Db, Instance};
use rustc_hash::FxHashSet;

use crate::derivatives::Differentiation;
use crate::session::{Job, Lowered, Session, blame_callers};
use crate::{lower, optimize, prescan, roots};

/// The functions that hold an escape-hatch op, as they were written. The package must have no errors.
pub fn program_to_verify(db: &dyn Db, target: &Target) -> Lowered {
    if !prescan::may_have_instance_errors(db) {
        return Lowered::default();
    }
    let mut session = Session::new(db, target, false);
    roots::add_every_plain_function(&mut session);
    lower::lower_all(&mut session);
    hatch_functions(session)
}

fn hatch_functions(session: Session) -> Lowered {
    let differentiation = Differentiation::of(&session);
    let Lowered { mut program, mut diagnostics } = session.finish();
    optimize::prepare(&mut program, &mut |_, _, _, _| {});
    let mut to_verify = optimize::only_hatch_functions(&program);
    if let Some(differentiation) = differentiation {
        let roots = optimize::uncalled(&program);
        diagnostics.extend(differentiation.run([&mut program, &mut to_verify], &roots, &mut |_, _, _, _| {}));
    }
    Lowered { program: to_verify, diagnostics }
}

type Verify<'a> = &'a dyn Fn(&Program) -> Vec<Diagnostic>;

/// Lowers the whole package the first time, and afterwards only the bodies that were edited.
#[derive(Default)]
pub struct Rechecker {
    /// The last revision with nothing to report, and its instances.
    last_clean: Option<(Revision, FxHashSet<Instance>)>,
}

impl Rechecker {
    /// The diagnostics of lowering, and those that `verify` gives. The package must have no errors.
    pub fn check(&mut self, db: &dyn Db, target: &Target, verify: Verify) -> Vec<Diagnostic> {
        let revision = Revision::now(db);
        let (found, instances) = match self.check_edits(db, target, &revision, verify) {
            Some(outcome) => outcome,
            None if !prescan::may_have_instance_errors(db) => return vec![],
            None => {
                let mut session = Session::new(db, target, false);
                roots::add_every_plain_function(&mut session);
                lower_and_verify(session, verify)
            }
        };
        if found.is_empty() {
            self.last_clean = Some((revision, instances));
        }
        found
    }

    fn check_edits(
        &self,
        db: &dyn Db,
        target: &Target,
        revision: &Revision,
        verify: Verify,
    ) -> Option<(Vec<Diagnostic>, FxHashSet<Instance>)> {
        let (earlier, instances) = self.last_clean.as_ref()?;
        let edited = revision.bodies_edited_since(earlier)?;
        // Any body may be part of a derivative.
        if rok_hir::uses_autodiff(db) || edited.iter().any(|&def| body_affects_callers(db, def)) {
            return None;
        }
        let (changed, unchanged): (FxHashSet<_>, _) =
            instances.iter().partition(|it: &&Instance| edited.contains(&it.def));
        let mut session = Session::new(db, target, false);
        session.left_undefined = unchanged;
        changed.into_iter().for_each(|instance| session.add_root(Job::Instance(instance)));
        let (found, instances) = lower_and_verify(session, verify);
        // An error in a generic function must show the calls that lead to it, which takes the whole package.
        let is_complete = found.is_empty() || matches!(edited[..], [def] if !rok_types::is_generic(db, def));
        is_complete.then_some((found, instances))
    }
}

fn body_affects_callers(db: &dyn Db, function: DefId) -> bool {
    let data = rok_hir::function_data(db, function);
    data.is_const || data.infers_result
}

fn lower_and_verify(mut session: Session, verify: Verify) -> (Vec<Diagnostic>, FxHashSet<Instance>) {
    lower::lower_all(&mut session);
    let (db, instances) = (session.db, session.instances().collect());
    let Lowered { program, mut diagnostics } = hatch_functions(session);
    if !program.functions.is_empty() {
        diagnostics.extend(blame_callers(db, verify(&program)));
    }
    (diagnostics, instances)
}
