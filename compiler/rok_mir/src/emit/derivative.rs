//! The intrinsics of the `autodiff` package, which its `primitives.rok` describes.

use rok_autodiff::TapeFunctions;
use rok_hir::{DefId, Name, PathRoot};
use rok_ir::{AutodiffOp, Op, Type, Values};
use rok_types::{Instance, Ty, Tys};

use super::{Argument, Emitter, Operand, Pointer};
use crate::session::Job;
use crate::ssa::Flow;

impl Emitter<'_, '_> {
    pub(super) fn autodiff_intrinsic(
        &mut self,
        name: &str,
        instance: Instance,
        arguments: &[Argument],
    ) -> Flow<Operand> {
        let op = match name {
            "is_differentiated" if !self.session.layouts.keeps_floats_apart => {
                return Ok(Operand::of(&[self.code.boolean(false)]));
            }
            "require_leaves" => return self.require_leaves(instance.args[0]),
            "zip" => return self.zip_intrinsic(instance.def, arguments),
            "record" => {
                self.declare_tape(instance.def)?;
                AutodiffOp::Record
            }
            "root_channel" => AutodiffOp::RootChannel,
            "channel" => AutodiffOp::Channel,
            "input" => AutodiffOp::Input,
            "output" => AutodiffOp::Output,
            "on_reverse" => AutodiffOp::OnReverse,
            "undifferentiated" => AutodiffOp::Undifferentiated,
            "require_constant" => AutodiffOp::RequireConstant,
            "stop" => AutodiffOp::Stop,
            "is_differentiated" => AutodiffOp::IsDifferentiated,
            "splat" => AutodiffOp::Splat,
            _ => return Err(self.bug(format!("there is no intrinsic `autodiff_{name}`"))),
        };
        let arguments = arguments.iter().flat_map(|argument| argument.operand.scalars()).copied().collect();
        let result = self.layout(rok_types::instance_signature(self.db, instance).result)?;
        let types: Vec<Type> = result.scalar_types().collect();
        Ok(Operand::Scalars(self.code.values(Op::Autodiff { op, arguments }, types)))
    }

    /// Tells a derivative that it cannot follow floats through this memory.
    pub(super) fn note_transmute(&mut self, storage: Pointer, from: Ty, to: Ty) {
        if self.session.layouts.keeps_floats_apart && (self.has_leaves(from) || self.has_leaves(to)) {
            let arguments = Values::from_slice(&[storage.base]);
            self.code.effect(Op::Autodiff { op: AutodiffOp::Transmute, arguments });
        }
    }

    /// The function that `name` means where `beside` is declared.
    pub(super) fn library_function(&mut self, beside: DefId, name: &str, args: &[Ty]) -> Flow<Instance> {
        match rok_hir::browse::resolve_path(self.db, beside.name_site(self.db), &[Name::new(name)]) {
            Some(PathRoot::Def(def)) => Ok(Instance { def, args: Tys::new(args) }),
            _ => Err(self.bug(format!("the `autodiff` package has no `{name}`"))),
        }
    }

    fn declare_tape(&mut self, beside: DefId) -> Flow {
        let tape = TapeFunctions::by_name(|name| {
            let job = Job::Instance(self.library_function(beside, name, &[])?);
            self.attempt(|session, request| session.function(job, request))
        })?;
        self.session.tape = Some(tape);
        Ok(())
    }
}
