//! The optimization pass: an array or an iterator that provably neither escapes nor changes becomes its list.
//!
//! The checker has settled what the program means, and nothing here changes that. Where the proof fails, the code stays
//! as it is, and is only slower. `RDD_OPTIMIZE=off` skips the pass, so that tests can compare the two.

mod arrays;
mod inline;
mod iterators;

use rdd_builtins::{Effect, Meaning};
use rdd_core::data::stack::deeper;
use rdd_core::data::{FunctionId, Type};

use crate::{BuiltinId, Code, Expr, Form, Function, Slot};

/// Optimizes the functions from `first_index` on.
pub fn optimize_functions(code: &mut Code, first_index: usize) {
    /// A round may prove a function free of effects, which lets the next one optimize its callers.
    const MAX_ROUNDS: usize = 4;
    let count = code.functions().len();
    for _ in 0..MAX_ROUNDS {
        let ids = (first_index..count).map(|index| FunctionId(index as u32));
        let optimized: Vec<_> = ids.filter_map(|id| Some((id, optimize_function(code, code.get(id))?))).collect();
        if optimized.is_empty() {
            return;
        }
        code.replace_functions(first_index, optimized);
    }
}

fn optimize_function(code: &Code, function: &Function) -> Option<Function> {
    if function.library_name.as_deref().is_some_and(iterators::is_iterator_function)
        || !is_candidate(code, &function.body)
    {
        return None;
    }
    let (mut body, mut slots) = (function.body.clone(), function.slots.clone());
    let mut optimizer = Optimizer { code, slots: &mut slots, is_local: &|_| true, has_changed: false, depth: 0 };
    optimizer.optimize(&mut body);
    optimizer.has_changed.then(|| function.with_body(slots, body))
}

/// Optimizes a top-level statement. `slots` are those of the session's frame, to which it may add.
pub fn optimize_statement(code: &Code, statement: &mut Expr, slots: &mut Vec<Type>, is_local: &dyn Fn(Slot) -> bool) {
    if is_candidate(code, statement) {
        Optimizer { code, slots, is_local, has_changed: false, depth: 0 }.optimize(statement);
    }
}

fn is_candidate(code: &Code, body: &Expr) -> bool {
    body.contains(|form| match form {
        Form::Builtin(builtin, ..) => {
            matches!(builtin.meaning(), Some(Meaning::NewArray | Meaning::LiveArrayItems | Meaning::StreamItems))
        }
        Form::Call(id, ..) => code.get(*id).library_name.as_deref().is_some_and(iterators::is_iterator_function),
        _ => false,
    })
}

struct Optimizer<'a> {
    code: &'a Code,
    /// The types of the frame's slots. Inlining adds to them.
    slots: &'a mut Vec<Type>,
    /// Whether every use of a slot is in the block that defines it.
    is_local: &'a dyn Fn(Slot) -> bool,
    has_changed: bool,
    /// How many inlined bodies enclose the expression.
    depth: usize,
}

impl Optimizer<'_> {
    fn optimize(&mut self, expr: &mut Expr) {
        deeper(|| {
            if let Form::Block(parts) = &mut expr.form {
                flatten_block(parts);
                self.move_iterators_to_uses(parts);
            }
            if let Some(list_form) = self.consume_as_list(expr) {
                (*expr, self.has_changed) = (list_form, true);
            } else {
                expr.each_child_mut(&mut |child| self.optimize(child));
            }
            if let Form::Block(parts) = &mut expr.form {
                flatten_block(parts);
            }
            self.optimize_arrays(expr);
        });
    }

    /// Whether no one can tell when, or in which order, an expression runs.
    fn is_reorderable(&self, expr: &Expr) -> bool {
        let effects = self.code.behaviour_of(expr);
        let assigns_captured = |form: &Form| match form {
            Form::AssignCell(..) | Form::Return(_) => true,
            Form::Call(id, ..) | Form::Closure(id, _) => self.code.get(*id).assigns_captured,
            _ => false,
        };
        effects.effect <= Some(Effect::Counts)
            && !(effects.calls_unknown || effects.calls_operator)
            && !expr.contains(assigns_captured)
            && expr.outer_slots().assigned.is_empty()
    }
}

/// Splices a block's last part into it, if that is a block too.
fn flatten_block(parts: &mut Vec<Expr>) {
    while let Some(Expr { form: Form::Block(inner), .. }) = parts.last_mut() {
        let inner = std::mem::take(inner);
        parts.pop();
        parts.extend(inner);
    }
}

/// The first argument, if the expression calls a built-in with this meaning.
fn get_operand(expr: &Expr, meaning: Meaning) -> Option<&Expr> {
    let Form::Builtin(builtin, args, _) = &expr.form else { return None };
    args.first().filter(|_| builtin.meaning() == Some(meaning))
}

/// How often these expressions read a slot. An assignment to it counts as `usize::MAX`.
fn count_uses(exprs: &[Expr], slot: Slot) -> usize {
    let mut count = 0_usize;
    for expr in exprs {
        expr.walk(&mut |part| match part.form {
            Form::Read(own) | Form::Take(own) if own == slot => count = count.saturating_add(1),
            Form::Assign(own, ..) if own == slot => count = usize::MAX,
            _ => {}
        });
    }
    count
}

fn find_builtin(signature_prefix: &str) -> BuiltinId {
    let index = rdd_builtins::ALL.iter().position(|(_, builtin)| builtin.signature.starts_with(signature_prefix));
    BuiltinId(index.expect("the library declares it") as u32)
}
