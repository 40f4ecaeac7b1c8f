//! What a `def` does last. A call of itself there becomes a loop, and a `return` there is just the result.

use rdd_core::data::FunctionId;
use rdd_ir::{Expr, Form};

pub(super) fn simplify(tail: &mut Expr, own: FunctionId) {
    match &mut tail.form {
        Form::Return(result) => {
            *tail = result.take();
            simplify(tail, own);
        }
        Form::Call(function, args, _) if *function == own => tail.form = Form::TailCall(std::mem::take(args)),
        Form::If(parts) => parts[1..].iter_mut().for_each(|branch| simplify(branch, own)),
        Form::Match(cases, otherwise) => {
            cases.iter_mut().for_each(|case| simplify(&mut case.body, own));
            simplify(otherwise, own);
        }
        Form::Block(parts) => {
            fold_early_return(parts);
            parts.last_mut().into_iter().for_each(|last| simplify(last, own));
        }
        _ => {}
    }
}

/// `if (c) return x; rest` is `if (c) x else rest`, which the column evaluator can run.
fn fold_early_return(parts: &mut Vec<Expr>) {
    let is_guard = |part: &Expr| matches!(&part.form, Form::If(branches) if always_returns(&branches[1]) && matches!(branches[2].form, Form::Const(_)));
    if let Some(at) = parts[..parts.len() - 1].iter().position(is_guard) {
        let rest = parts.split_off(at + 1);
        if let Form::If(branches) = &mut parts[at].form {
            let ty = rest[rest.len() - 1].ty.clone();
            branches[2] = Expr::new(Form::Block(rest), ty.clone());
            parts[at].ty = ty;
        }
    }
}

fn always_returns(expr: &Expr) -> bool {
    match &expr.form {
        Form::Block(parts) => parts.last().is_some_and(always_returns),
        other => matches!(other, Form::Return(_)),
    }
}
