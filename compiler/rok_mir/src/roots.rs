//! The functions from which lowering starts.

use rok_diagnostics::Diagnostic;
use rok_hir::{DefId, DefKind};

use rok_types::{Db, Instance, Tys};

use crate::session::{Job, Session};

/// What a program exports, beside the functions that ask to be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Entry {
    /// `rok_main`, which runs `main`.
    #[default]
    Main,
    Library,
    /// `rok_entry.0` and so on, which do for these functions what `rok_main` does for `main`.
    Functions(Vec<DefId>),
}

pub fn local_functions(db: &dyn Db) -> impl Iterator<Item = DefId> {
    let has_body =
        move |def: &DefId| def.kind(db) == DefKind::Function && rok_hir::function_data(db, *def).has_body;
    rok_hir::local_defs(db).iter().copied().filter(has_body)
}

fn plain_functions(db: &dyn Db) -> impl Iterator<Item = Instance> {
    let plain = local_functions(db).filter(move |def| !rok_types::is_generic(db, *def));
    plain.map(|def| Instance { def, args: Tys::EMPTY })
}

/// A `const fn` is lowered only if it is called, as it may work on shapes, which the running program does not have.
pub fn add_every_plain_function(session: &mut Session<'_>) {
    let db = session.db;
    for instance in plain_functions(db).filter(|it| !rok_hir::function_data(db, it.def).is_const) {
        session.add_root(Job::Instance(instance));
    }
}

pub fn add_exports(session: &mut Session<'_>, entry: &Entry) {
    let db = session.db;
    for instance in plain_functions(db) {
        if rok_hir::function_data(db, instance.def).symbol.is_some() {
            session.add_root(Job::CEntry(instance));
        }
    }
    match (entry, rok_types::entry_instance(db)) {
        (Entry::Library, _) => {}
        (Entry::Main, Some(main)) => session.add_root(Job::Start(main, None)),
        (Entry::Main, None) => session.report_as_is(Diagnostic::bug("the program has no implicit `main`")),
        (Entry::Functions(functions), _) => {
            for (index, &def) in functions.iter().enumerate() {
                session.add_root(Job::Start(Instance { def, args: Tys::EMPTY }, Some(index)));
            }
        }
    }
}
