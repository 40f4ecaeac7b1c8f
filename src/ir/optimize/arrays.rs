//! An array that is only read where it is made needs neither a cell nor an identity.

use rdd_builtins::Meaning;
use rdd_core::data::Type;

use super::{Optimizer, count_uses, find_builtin, get_operand};
use crate::{Expr, Form, Slot};

impl Optimizer<'_> {
    /// The children have been optimized.
    pub(super) fn optimize_arrays(&mut self, expr: &mut Expr) {
        if let Some(array) = get_read_array(expr)
            && let Some(items) = get_operand(array, Meaning::NewArray).cloned()
        {
            read_list_instead(expr, items);
            self.has_changed = true;
        }
        match &mut expr.form {
            Form::Block(parts) => (0..parts.len()).for_each(|index| self.unwrap_variable(&mut parts[index..])),
            // A snapshot reads faster, and serves if nothing can assign during the traversal.
            Form::Builtin(_, args, _) => {
                if let [items, others @ ..] = &mut args[..]
                    && get_operand(items, Meaning::LiveArrayItems).is_some()
                    && others.iter().all(|other| other.is_lambda() || other.ty.as_function().is_none())
                    && others.iter().all(|other| self.is_reorderable(other))
                {
                    take_snapshot(items);
                    self.has_changed = true;
                }
            }
            _ => {}
        }
    }

    /// `val fields = line.split(",")` holds the list, if the rest of its block only reads the array's items.
    fn unwrap_variable(&mut self, statements: &mut [Expr]) {
        let [Expr { form: Form::Define(slot, value), .. }, rest @ ..] = statements else { return };
        let Some(items) = get_operand(value, Meaning::NewArray).filter(|_| (self.is_local)(*slot)) else { return };
        let mut read_count = 0;
        for expr in &*rest {
            expr.walk(&mut |part| {
                read_count += usize::from(get_read_array(part).and_then(Expr::as_read) == Some(*slot))
            });
        }
        if read_count == count_uses(rest, *slot) {
            self.slots[*slot as usize] = items.ty.clone();
            rest.iter_mut().for_each(|expr| read_variable_as_list(expr, *slot, &items.ty));
            (**value, self.has_changed) = (items.clone(), true);
        }
    }
}

/// The array whose items an expression reads.
fn get_read_array(expr: &Expr) -> Option<&Expr> {
    [Meaning::ArrayItems, Meaning::LiveArrayItems, Meaning::ArrayItem]
        .into_iter()
        .find_map(|meaning| get_operand(expr, meaning))
}

pub(super) fn take_snapshot(live_items: &mut Expr) {
    if let Form::Builtin(builtin, ..) = &mut live_items.form {
        *builtin = find_builtin("arrayItems(");
    }
}

/// Makes an expression that reads an array read this list.
fn read_list_instead(read: &mut Expr, list: Expr) {
    match &mut read.form {
        Form::Builtin(builtin, args, _) if builtin.meaning() == Some(Meaning::ArrayItem) => {
            (*builtin, args[0]) = (find_builtin("itemOfUnsharedArray("), list);
        }
        _ => *read = list,
    }
}

fn read_variable_as_list(expr: &mut Expr, slot: Slot, list_type: &Type) {
    expr.each_child_mut(&mut |child| read_variable_as_list(child, slot, list_type));
    if let Some(variable) = get_read_array(expr).filter(|array| array.as_read() == Some(slot)).cloned() {
        read_list_instead(expr, variable.seen_as(list_type.clone()));
    }
}
