//! The rok side of `__mlir_op`. `rok_ops` checks each op's own rules later.

use rok_hir::{self as hir, DefId, Diagnostic, ExprId, ExprKind as Source, LangItem, TypeRefKind};

use super::arguments::Argument;
use super::scopes::FrameKind;
use super::{Expected, InferenceContext};
use crate::inference::{HatchCall, Resolution};
use crate::typed::{HatchAttribute, Template};
use crate::{Ty, TyKind, codes};

const CALL_FORM: &str =
    "write `__mlir_op::<\"dialect.op\", Result>(operands.., attributes = {..}, regions = [..])`";
const ATTRIBUTE_FORM: &str = "write `attributes = { \"name\": __mlir_attr::<\"MLIR text\"> }`";

impl InferenceContext<'_> {
    pub(super) fn hatch_name(&self, path: &hir::Path) -> Option<LangItem> {
        match path.root {
            hir::PathRoot::Def(def) if path.members.is_empty() => hir::lang_item_of(self.db, def),
            _ => None,
        }
    }

    pub(super) fn misplaced_hatch_name(&self, def: DefId) -> Diagnostic {
        let name = def.name(self.db);
        match hir::lang_item_of(self.db, def) {
            Some(LangItem::MlirAttr) => self
                .error(codes::HATCH_CALL, format!("`{name}` stands only in the attributes of an op"))
                .help(ATTRIBUTE_FORM),
            _ => self.error(codes::HATCH_CALL, format!("`{name}` is not a value: it can only be called")),
        }
    }

    fn malformed(&mut self, site: hir::Site, message: &str, help: &str) {
        self.report(Diagnostic::error(codes::HATCH_CALL, site, message).help(help));
    }

    fn template(&mut self, written: &hir::TypeRef, what: &str) -> Option<Template> {
        let TypeRefKind::Template(parts) = &written.kind else {
            if written.kind != TypeRefKind::Error {
                self.malformed(
                    written.site,
                    &format!("{what} must be a string or an f-string"),
                    "a constant goes in a hole: `f\"{NAME}\"`",
                );
            }
            return None;
        };
        let parts = self.with_lowerer(|lowerer| lowerer.template(parts));
        let parts = self.at(written.site, |this| parts.map(|part| this.own(part)));
        Some(Template { parts, site: written.site })
    }

    /// The written result type, where `_` is the expected one.
    fn hatch_result(&mut self, written: &hir::TypeRef, expected: Expected) -> Ty {
        let ty = self.lower(written);
        match expected {
            Expected::Type(wanted) if written.kind == TypeRefKind::Infer => _ = self.unify(ty, wanted),
            _ if written.kind == TypeRefKind::Infer => {
                let error = Diagnostic::error(
                    codes::ANNOTATION_NEEDED,
                    written.site,
                    "cannot infer the result type of this op: nothing here expects one",
                );
                self.report(error.help("write the type in place of `_`, or `()` for an op with no result"));
                return Ty::error();
            }
            _ => self.anticipate(ty, expected),
        }
        ty
    }

    pub(super) fn hatch(
        &mut self,
        id: ExprId,
        path: &hir::Path,
        args: &[hir::Argument],
        expected: Expected,
    ) -> Ty {
        self.require_unsafe("`__mlir_op`");
        let [name, result] = &path.args.positional[..] else {
            self.malformed(
                path.site,
                "`__mlir_op` takes two generic arguments: the op's name and its result type",
                CALL_FORM,
            );
            return Ty::error();
        };
        let (name, ty) = (self.template(name, "the name of an op"), self.hatch_result(result, expected));
        let (mut operands, mut attributes, mut regions) = (Vec::new(), None, None);
        for arg in args {
            let site = arg.name.map_or(self.source.exprs[arg.value].site, |(_, site)| site);
            match arg.name.map(|(name, _)| name.as_str()) {
                None if arg.is_ref => self.malformed(
                    site,
                    "an operand cannot be `ref`",
                    "an op gives new values and changes no variable",
                ),
                None if attributes.is_some() || regions.is_some() => {
                    self.malformed(site, "operands come before `attributes` and `regions`", CALL_FORM)
                }
                None => {
                    self.hatch_operand(arg.value);
                    operands.push(arg.value)
                }
                Some("attributes") if attributes.is_none() => attributes = Some(self.attributes(arg.value)),
                Some("regions") if regions.is_none() => regions = Some(self.regions(arg.value)),
                Some(name @ ("attributes" | "regions")) => {
                    self.malformed(site, &format!("`{name}` is given twice"), CALL_FORM)
                }
                Some(name) => {
                    self.malformed(site, &format!("`__mlir_op` has no argument `{name}`"), CALL_FORM)
                }
            }
        }
        let (result_site, attributes) = (result.site, attributes.unwrap_or_default());
        self.out
            .hatches
            .extend(name.map(|name| (id, HatchCall { name, result_site, operands, attributes, regions })));
        ty
    }

    fn hatch_operand(&mut self, source: ExprId) {
        let (source, is_spread) = match self.source.exprs[source].kind {
            Source::Spread(inner) => (inner, true),
            _ => (source, false),
        };
        let is_list = is_spread && matches!(self.source.exprs[source].kind, Source::List(_));
        let expected = if is_list {
            Expected::Type(Ty::new(TyKind::Array { element: self.fresh(), length: self.fresh() }))
        } else {
            Expected::Nothing
        };
        let ty = self.infer(source, expected);
        self.default_direct_literals(ty);
    }

    fn attributes(&mut self, source: ExprId) -> Vec<HatchAttribute> {
        let body = self.source;
        let entries = match &body.exprs[source].kind {
            Source::Dict(entries) => &entries[..],
            Source::Block(hir::Block { statements, tail: None, .. }) if statements.is_empty() => &[],
            _ => {
                self.malformed(
                    body.exprs[source].site,
                    "the attributes of an op are written in braces",
                    ATTRIBUTE_FORM,
                );
                &[]
            }
        };
        let mut attributes: Vec<HatchAttribute> = Vec::new();
        for (key, value) in entries {
            let hir::Expr { kind: Source::Literal(hir::Literal::Str(name)), site: name_site } =
                body.exprs[*key]
            else {
                self.malformed(
                    body.exprs[*key].site,
                    "the name of an attribute is a string literal",
                    ATTRIBUTE_FORM,
                );
                continue;
            };
            if let Some(first) = attributes.iter().find(|it| it.name == name) {
                let error = Diagnostic::error(
                    codes::HATCH_CALL,
                    name_site,
                    format!("the attribute `{name}` is given twice"),
                );
                self.report(error.also(first.name_site, "first given here").help("remove one"));
            }
            attributes.extend(self.attribute_text(*value).map(|text| HatchAttribute {
                name,
                name_site,
                text,
            }));
        }
        attributes
    }

    fn attribute_text(&mut self, source: ExprId) -> Option<Template> {
        let body = self.source;
        let named = match &body.exprs[source].kind {
            Source::Call { callee, args } if args.is_empty() => *callee,
            _ => source,
        };
        match &body.exprs[named].kind {
            Source::Path(path)
                if let (Some(LangItem::MlirAttr), [text]) =
                    (self.hatch_name(path), &path.args.positional[..]) =>
            {
                return self.template(text, "the text of an attribute");
            }
            Source::Error | Source::Path(hir::Path { root: hir::PathRoot::Error, .. }) => {}
            _ => self.malformed(
                body.exprs[source].site,
                "the value of an attribute is an `__mlir_attr`",
                ATTRIBUTE_FORM,
            ),
        }
        None
    }

    fn regions(&mut self, source: ExprId) -> Vec<ExprId> {
        const FORM: &str = "write `regions = [|argument: Type| { .. }]`";
        let body = self.source;
        let Source::List(closures) = &body.exprs[source].kind else {
            self.malformed(
                body.exprs[source].site,
                "the regions of an op are a list of closure literals",
                FORM,
            );
            return vec![];
        };

        for hir::Expr { kind, site } in closures.iter().map(|closure| &body.exprs[*closure]) {
            match kind {
                Source::Closure(closure) => self.at(*site, |this| this.region(closure)),
                _ => self.malformed(
                    *site,
                    "a region is a closure literal",
                    "to use a function value, call it within one",
                ),
            }
        }
        closures.clone()
    }

    fn region(&mut self, closure: &hir::Closure) {
        if let Some((_, site)) = closure.ref_captures.first() {
            self.report(
                Diagnostic::error(codes::HATCH_REGION, *site, "a region captures nothing with `ref`")
                    .help("yield the new value, and assign the op's result"),
            );
        }
        self.scopes.enter_frame(FrameKind::Region, Ty::error(), Some(Ty::error()));
        for (pattern, written) in &closure.params {
            if written.is_none() {
                let error = Diagnostic::error(
                    codes::HATCH_REGION,
                    self.source.patterns[*pattern].site,
                    "a parameter of a region needs a written type",
                );
                self.report(error.help("it is a block argument: write `|name: Type|`"));
            }
            let ty = written.as_ref().map_or_else(Ty::error, |written| self.lower(written));
            self.pattern(*pattern, ty);
        }
        self.statement(closure.body);
        self.scopes.leave_frame(&self.solver.table);
    }

    pub(super) fn require_straight_line(&mut self, kind: &Source) {
        let what = match kind {
            Source::If { .. } => "`if`",
            Source::Match { .. } => "`match`",
            Source::Loop { .. } | Source::While { .. } | Source::For { .. } => "a loop",
            Source::Block(hir::Block { label: Some(_), .. }) => "a labelled block",
            Source::Block(block)
                if block
                    .statements
                    .iter()
                    .any(|it| matches!(it, hir::Statement::Let { otherwise: Some(_), .. })) =>
            {
                "`let .. else`"
            }
            Source::Return(_) => "`return`",
            Source::Break { .. } => "`break`",
            Source::Continue { .. } => "`continue`",
            Source::Throw(_) => "`throw`",
            Source::Await(_) => "`await`",
            Source::Try(..) | Source::Catch { .. } => "`try`",
            Source::Using { .. } => "`using`",
            Source::Binary(hir::BinaryOp::And, ..) => "`&&`",
            Source::Binary(hir::BinaryOp::Or, ..) => "`||`",
            Source::ReturnNone(_) => "`?`",
            Source::OptionalChain(_) => "`?.`",
            Source::Coalesce(..) => "`??`",
            _ => return,
        };
        self.not_straight_line(what);
    }

    pub(super) fn forbid_panic_in_region(&mut self, callee: DefId) {
        if self.scopes.kind() == FrameKind::Region
            && hir::lang_item_of(self.db, callee) == Some(LangItem::Panic)
        {
            self.not_straight_line("`panic`");
        }
    }

    fn not_straight_line(&mut self, what: &str) {
        let error = self
            .error(codes::HATCH_REGION, format!("a region is straight-line code, so it cannot hold {what}"));
        self.report(error.help(
            "move this into a function and call that, or use an op such as `scf.if` or `arith.select`",
        ));
    }

    pub(super) fn memref_from_raw(
        &mut self,
        id: ExprId,
        path: &hir::Path,
        args: &[hir::Argument],
        expected: Expected,
    ) -> Ty {
        const FORM: &str = "write `memref_from_raw::<M>(pointer, extents..)`";
        self.require_unsafe("`memref_from_raw`");
        let ([written], [_, ..]) = (&path.args.positional[..], args) else {
            self.malformed(self.site, "`memref_from_raw` takes a memref type and a pointer", FORM);
            return Ty::error();
        };
        let ty = self.hatch_result(written, expected);
        for mut arg in self.expand_spreads(Argument::written(self.source, args)) {
            let operand = self.fresh();
            self.check_argument(&mut arg, operand);
        }
        self.resolved(id, Resolution::MemRefFromRaw, ty)
    }
}
