//! Finds the last read of each variable, and makes it a move.
//!
//! `(counts, word) => counts.updated(word, 1)` then holds the only reference to its Map, and need not copy it.

use hashbrown::HashSet;

use rdd_ir::{Case, Expr, Form, Slot, Step};

/// The variables that something later still reads.
type Live = HashSet<Slot>;

pub(super) fn mark(body: &mut Expr, can_move: &dyn Fn(Slot) -> bool) {
    Marker { can_move }.backwards(body, &mut Live::new());
}

struct Marker<'a> {
    can_move: &'a dyn Fn(Slot) -> bool,
}

impl Marker<'_> {
    fn backwards(&self, expr: &mut Expr, live: &mut Live) {
        match &mut expr.form {
            Form::Read(slot) => {
                if (self.can_move)(*slot) && live.insert(*slot) {
                    expr.form = Form::Take(*slot);
                }
            }
            Form::Define(slot, value) => {
                live.remove(slot);
                self.backwards(value, live);
            }
            Form::If(parts) => {
                let [test, then, otherwise] = &mut **parts;
                let mut other_path = live.clone();
                self.backwards(then, live);
                self.backwards(otherwise, &mut other_path);
                live.extend(other_path);
                self.backwards(test, live);
            }
            Form::Match(cases, otherwise) => {
                let after = live.clone();
                self.backwards(otherwise, live);
                cases.iter_mut().rev().for_each(|case| self.case(case, after.clone(), live));
            }
            // These may run again, or stop half-way, so nothing from outside is moved inside them.
            Form::While(_) | Form::Lambda(..) | Form::Catch(..) | Form::Finally(_) => {
                live.extend(expr.outer_slots().used.into_iter().filter(|&slot| (self.can_move)(slot)));
                if let Form::Catch(_, failure, _) = &expr.form {
                    live.insert(*failure);
                }
                self.children(expr, live);
            }
            _ => self.children(expr, live),
        }
    }

    /// A lambda runs after the other arguments of its call, wherever it is written.
    fn children(&self, expr: &mut Expr, live: &mut Live) {
        let mut children = Vec::new();
        expr.each_child_mut(&mut |child| children.push(child));
        children.sort_by_key(|child| child.is_lambda());
        children.into_iter().rev().for_each(|child| self.backwards(child, live));
    }

    /// `later` is what the following cases read, and becomes what this one and they read.
    fn case(&self, case: &mut Case, mut live: Live, later: &mut Live) {
        self.backwards(&mut case.body, &mut live);
        for step in case.steps.iter_mut().rev() {
            if let Step::Test(_) = step {
                live.extend(later.iter().copied());
            }
            let (Step::Bind(expr) | Step::Test(expr)) = step;
            self.backwards(expr, &mut live);
        }
        *later = live;
    }
}
