//! Verifies a package again and again, as an editor does, and lowers only what an edit touched.

use rok_diagnostics::Diagnostic;
use rok_hir::{DefId, Revision};
use rok_ir::Program;
use rok_target::Target;
use rok_types::{Db, Instance};
use rustc_hash::FxHashSet;

use crate::session::{Job, Session, blame_callers};
use crate::{Lowered, optimize, roots, screen};

type Verify<'a> = &'a dyn Fn(&Program) -> Vec<Diagnostic>;

/// A new one starts with the whole package.
#[derive(Default)]
pub struct Rechecker {
    /// The last revision with nothing to report, and its instances.
    faultless: Option<(Revision, FxHashSet<Instance>)>,
}

impl Rechecker {
    /// The diagnostics of lowering, and those that `verify` gives. The package must have no errors.
    pub fn check(&mut self, db: &dyn Db, target: &Target, verify: Verify) -> Vec<Diagnostic> {
        let revision = Revision::now(db);
        let (found, instances) = match self.check_edits(db, target, &revision, verify) {
            Some(outcome) => outcome,
            None if !screen::may_have_instance_errors(db) => return vec![],
            None => {
                let mut session = Session::new(db, target, false);
                roots::add_every_plain_function(&mut session);
                lower_and_verify(session, verify)
            }
        };
        if found.is_empty() {
            self.faultless = Some((revision, instances));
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
        let (earlier, instances) = self.faultless.as_ref()?;
        let edited = revision.bodies_edited_since(earlier)?;
        if edited.iter().any(|&def| body_affects_callers(db, def)) {
            return None;
        }
        let (changed, unchanged): (FxHashSet<_>, _) =
            instances.iter().partition(|it: &&Instance| edited.contains(&it.def));
        let mut session = Session::new(db, target, false);
        session.left_undefined = unchanged;
        changed.into_iter().for_each(|instance| session.add_root(Job::Instance(instance)));
        let (found, instances) = lower_and_verify(session, verify);
        // A fault in a generic function is told with the calls that lead to it.
        let is_whole_story =
            found.is_empty() || matches!(edited[..], [def] if !rok_types::is_generic(db, def));
        is_whole_story.then_some((found, instances))
    }
}

fn body_affects_callers(db: &dyn Db, function: DefId) -> bool {
    let data = rok_hir::function_data(db, function);
    data.is_const || data.infers_result
}

fn lower_and_verify(mut session: Session, verify: Verify) -> (Vec<Diagnostic>, FxHashSet<Instance>) {
    session.lower_all();
    let (db, instances) = (session.db, session.instances().collect());
    let Lowered { program, mut diagnostics } = session.finish();
    let program = optimize::only_hatch_functions(&program);
    if !program.functions.is_empty() {
        diagnostics.extend(blame_callers(db, verify(&program)));
    }
    (diagnostics, instances)
}
