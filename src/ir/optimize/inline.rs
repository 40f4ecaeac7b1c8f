//! Copying a function's body into the frame of its caller.

use rdd_core::data::FunctionId;

use super::Optimizer;
use crate::{Expr, Form, Slot};

const MAX_DEPTH: usize = 8;

impl Optimizer<'_> {
    /// The slots of a function's parameters in this frame, and its body. `captured` reads what it captured.
    fn copy_body(&mut self, id: FunctionId, captured: &[Expr]) -> Option<(Vec<Slot>, Expr)> {
        let function = self.code.get(id);
        if self.depth == MAX_DEPTH || function.body.contains(|form| matches!(form, Form::Return(_) | Form::TailCall(_)))
        {
            return None;
        }
        let first = self.slots.len() as Slot;
        let mut renamed: Vec<Slot> = (first..).take(function.slots.len()).collect();
        for (slot, read) in renamed[function.params..].iter_mut().zip(captured) {
            *slot = read.as_read()?;
        }
        self.slots.extend(function.slots.iter().cloned());

        let mut body = function.body.clone();
        body.rename_slots(&|slot| renamed[slot as usize]);
        renamed.truncate(function.params);
        Some((renamed, body))
    }

    /// A closure as a lambda, whose body `convert_body` makes of the closure's.
    pub(super) fn inline_closure(
        &mut self,
        closure: &Expr,
        convert_body: impl FnOnce(&mut Self, Expr) -> Option<Expr>,
    ) -> Option<Expr> {
        let Form::Closure(id, captured) = &closure.form else { return None };
        let (params, body) = self.copy_body(*id, captured)?;
        let body = self.enter_inlined(|optimizer| convert_body(optimizer, body))?;
        Some(Expr::new(Form::Lambda(params, Box::new(body)), closure.ty.clone()))
    }

    /// A call of a `def`, as a block that defines its parameters.
    pub(super) fn inline_call(&mut self, id: FunctionId, args: &[Expr]) -> Option<Expr> {
        let (args, captured) = args.split_at(self.code.get(id).params);
        let (params, body) = self.copy_body(id, captured)?;
        Some(Expr::after(
            params.into_iter().zip(args).map(|(slot, arg)| Expr::define(slot, arg.clone())).collect(),
            body,
        ))
    }

    pub(super) fn enter_inlined<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}
