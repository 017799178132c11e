//! The signatures of functions, with the special rules for `main`, coroutines and tests.

use rok_hir::{FunctionData, LangItem, Primitive, Site, Throws};

use super::{Checker, codes};
use crate::items::declared_signature;
use crate::{Ty, is_generic};

impl Checker<'_> {
    pub(super) fn function(&mut self) {
        let (db, def) = (self.db, self.def);
        let data = rok_hir::function_data(db, def);
        let written =
            data.params.iter().filter(|param| param.ty.as_ref().is_none_or(|ty| ty.site != param.site));
        written
            .filter_map(|param| param.ty.as_ref())
            .chain(&data.result)
            .for_each(|ty| self.written_type(ty));
        self.written_throws(&data.throws);
        let attributes = def.attributes(db);
        if rok_hir::entry_point(db) == Some(def) && !data.is_implicit_main {
            self.entry_point(data);
        } else if attributes.is_test || attributes.is_bench {
            self.test_or_benchmark(data, attributes.is_test);
        }
        if data.coroutine().is_some() {
            self.coroutine(data);
        }
        if data.symbol.is_some() || data.is_c {
            self.foreign_function(data);
        }
    }

    fn test_or_benchmark(&mut self, data: &FunctionData, is_test: bool) {
        let signature = &declared_signature(self.db, self.def).value;
        let bench = crate::lang::lang_type(self.db, LangItem::Bench, &[]);
        let takes_bench =
            !is_test && matches!(&signature.params[..], [only] if only.ty == bench && !only.is_ref);
        if !(data.params.is_empty() || takes_bench) || is_generic(self.db, self.def) {
            let help = if is_test { "remove them" } else { "remove them, or take only a `Bench`" };
            self.malformed(data.site, "a test or a benchmark cannot take parameters", help);
        } else if data.is_generator {
            self.malformed(data.site, "a test or a benchmark cannot be a generator", "remove `yield`");
        } else if is_test && signature.result == Ty::bool() {
            self.malformed(
                data.site,
                "a test passes whatever it returns",
                "use `assert`, and return nothing",
            );
        }
    }

    fn malformed(&mut self, site: Site, message: &str, help: &str) {
        self.error(codes::SIGNATURE, site, message, help);
    }

    fn entry_point(&mut self, data: &FunctionData) {
        let result = declared_signature(self.db, self.def).value.result;
        let gives_code = result == Ty::primitive(Primitive::I32);
        let result_site = data.result.as_ref().map_or(data.site, |result| result.site);
        if let Some(param) = data.params.first() {
            self.malformed(
                param.site,
                "`main` takes no parameters",
                "the arguments are in `rok::std::env::args()`",
            );
        } else if let Some(param) = data.generics.params.first() {
            self.malformed(param.site, "`main` cannot be generic", "remove its generic parameters");
        } else if data.is_unsafe || data.is_generator {
            self.malformed(
                data.site,
                "`main` cannot be `unsafe` or `yield`",
                "use a block of that kind in its body",
            );
        } else if data.tracks_caller {
            self.malformed(
                data.site,
                "`main` cannot have `#[track_caller]`",
                "remove it: nothing calls `main`",
            );
        } else if !(gives_code || result == Ty::unit() || result.is_never() || result.has_error()) {
            let help = "return nothing or an `i32` exit code; to let errors out, write `fn main() throws`";
            self.malformed(result_site, &format!("`main` cannot return `{}`", result.display(self.db)), help);
        } else if gives_code && data.throws != Throws::Nothing {
            let help = "catch the error, or set the code with `rok::std::env::exit`";
            self.malformed(result_site, "`main` cannot both throw and return an exit code", help);
        }
    }

    fn coroutine(&mut self, data: &FunctionData) {
        if let Some(param) = data.params.iter().find(|param| param.is_ref) {
            let help = "it runs after the call has returned, so take the value, or a handle such as a `List`";
            let kind = if data.is_async { "an `async` function" } else { "a generator" };
            self.malformed(param.site, &format!("{kind} cannot take a `ref` parameter"), help);
        }
        if data.is_generator && data.result.is_none() {
            self.malformed(
                data.site,
                "a generator needs `-> T`, the type of what it yields",
                "write it after the parameters",
            );
        }
    }
}
