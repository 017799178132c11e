//! `cfg!`, `include_str!` and `include_bytes!`, which all become literals.

use rok_diagnostics::Code;
use rok_syntax::ast;

use super::Lowerer;
use crate::attributes::string;
use crate::collect::{beside_source, bytes_at, condition_holds, malformed_condition};
use crate::{ExprKind, Literal, Name, codes};

/// Each byte becomes an element of an array literal.
const MAX_INCLUDED_BYTES: usize = 1 << 20;

impl Lowerer<'_> {
    pub fn builtin_macro(&mut self, call: &ast::Attribute) -> ExprKind {
        if call.name.text != "cfg" {
            return self.include(call).unwrap_or_else(|(code, message, help)| {
                self.error(code, call.span, message, help);
                ExprKind::Error
            });
        }
        let holds = condition_holds(self.db, self.def, call);
        if holds.is_none() {
            self.report(malformed_condition(self.site(call.span)));
        }
        ExprKind::Literal(Literal::Bool(holds == Some(true)))
    }

    fn include(&self, call: &ast::Attribute) -> Result<ExprKind, (Code, String, &'static str)> {
        let name = &call.name.text;
        let written = string(&call.input).ok_or_else(|| {
            (
                codes::INCLUDED_FILE,
                format!("`{name}!` takes one string literal"),
                "write the path, as in `\"data.txt\"`",
            )
        })?;
        let path = beside_source(self.db, self.item, written);
        let shown = path.display().to_string();
        let bytes = bytes_at(self.db, path).map_err(|error| {
            (
                codes::INCLUDED_FILE,
                format!("cannot read `{shown}`: {error}"),
                "the path starts from this file's folder",
            )
        })?;
        if name == "include_str" {
            let text = str::from_utf8(bytes).map_err(|_| {
                (
                    codes::INCLUDED_FILE,
                    format!("`{shown}` is not UTF-8"),
                    "convert it, or use `include_bytes!`",
                )
            })?;
            return Ok(ExprKind::Literal(Literal::Str(Name::new(text))));
        }
        if bytes.len() > MAX_INCLUDED_BYTES {
            return Err((
                Code::LIMIT,
                format!("`{shown}` is larger than 1 MiB"),
                "read it when the program runs, with `fs::read`",
            ));
        }
        Ok(ExprKind::Bytes(bytes.to_vec()))
    }
}
