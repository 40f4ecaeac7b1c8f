//! `:vary`: runs an action again with its input in other partitions, and with those merged in the other order.

mod reasons;
mod variant;

use std::sync::Arc;

use parking_lot::Mutex;
use reasons::Reasons;
use variant::{Sources, Variant};

use super::hints::laws::{Reduction, are_alike};
use crate::interpret::operators::Cost;
use crate::interpret::{Audience, Call, Driver, Observer, Session};
use rdd_check::Statement;
use rdd_core::data::{Column, Kind, List, Value};
use rdd_core::draw::{cell, table};
use rdd_core::errors::{Error, ErrorKind, Result, Span};
use rdd_core::language::Message;
use rdd_core::{message, say};
use rdd_engine::Action;
use rdd_ir::Form;
use rdd_plan::{Node, Rdd};

const COUNTS: [usize; 5] = [1, 2, 3, 4, 8];
const ANSWER_COLUMNS: usize = 32;

/// What one run gave, or why it failed.
type Answer = Result<Value, Message>;

/// Runs `:vary EXPR`, and returns what it prints. `name` is what messages call the text.
pub fn vary(session: &mut Session, name: &str, text: &str) -> Result<String> {
    // Its own explanation takes the place of hints.
    let observers = std::mem::take(&mut session.driver.observers);
    let checked = session.check(name, text);
    session.driver.observers = observers;
    let (source, statements) = checked?;
    let report = only_expression(&statements).and_then(|statement| compare(session, statement));
    session.checker.forget(source);
    report
}

fn usage(message: Message) -> Error {
    Error::new(message).help(message!("write it as `:vary parallelize(1 to 4) | fold 10, +`"))
}

fn only_expression(statements: &[Statement]) -> Result<&Statement> {
    let [statement] = statements else { return Err(usage(message!("`:vary` needs one expression"))) };
    let mut assigns = !statement.defines.is_empty();
    statement.expr.walk(&mut |expr| assigns |= matches!(expr.form, Form::AssignCell(..)));
    if assigns {
        return Err(
            usage(message!("`:vary` runs its expression many times, so it cannot define or assign")).at(statement.span)
        );
    }
    if statement.expr.ty.kind == Kind::Unit {
        return Err(usage(message!("this gives no answer to compare")).at(statement.span));
    }
    Ok(statement)
}

fn compare(session: &mut Session, statement: &Statement) -> Result<String> {
    let experiment = Arc::new(Experiment::default());
    let mut answers = Vec::new();
    for partitions in COUNTS {
        let mut run = |reversed| experiment.run(session, statement, Variant { partitions, reversed });
        answers.push([run(false)?, run(true)?]);
    }
    let shown = |answer: &Answer| match answer {
        Ok(value) => cell(value, ANSWER_COLUMNS),
        Err(message) => cell(&say!("fails: {message}", message = *message).into(), ANSWER_COLUMNS),
    };
    let heading = [say!("partitions"), say!("merged in order"), say!("merged in reverse")];
    let rows = COUNTS.iter().zip(&answers).map(|(count, [a, b])| [count.to_string(), shown(a), shown(b)]);
    let rows: Vec<_> = [heading].into_iter().chain(rows).collect();
    Ok(table(&rows) + &verdict(&answers, &experiment.state.lock().reasons))
}

fn verdict(answers: &[[Answer; 2]], reasons: &Reasons) -> String {
    let first = &answers[0][0];
    let by_count = answers.iter().any(|[own, _]| own != first);
    let by_order = answers.iter().any(|[own, reversed]| own != reversed);
    let heading = match (by_count, by_order) {
        (false, false) => return say!("the answer is the same in every run") + "\n",
        (true, false) => say!("the answer depends on the number of partitions"),
        (false, true) => say!("the answer depends on the order of merging"),
        (true, true) => say!("the answer depends on the number of partitions and the order of merging"),
    };
    let is_alike = |answer: &Answer| matches!((answer, first), (Ok(own), Ok(first)) if are_alike(own, first));
    let why = match answers.iter().flatten().all(is_alike) {
        true => vec![say!("only the order of its items, or the rounding of its Doubles, differs")],
        false => reasons.likeliest(),
    };
    heading + "\n" + &why.iter().map(|line| format!("  {line}\n")).collect::<String>()
}

#[derive(Default)]
struct Experiment {
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    variant: Variant,
    sources: Sources,
    reasons: Reasons,
    actions: usize,
}

impl Experiment {
    fn run(self: &Arc<Self>, session: &mut Session, statement: &Statement, variant: Variant) -> Result<Answer> {
        self.state.lock().variant = variant;
        let before = session.driver.begin_rehearsal(self.clone());
        session.driver.observers.push(self.clone());
        let answer = session.run(statement).and_then(|value| match statement.expr.ty.kind {
            Kind::Rdd => self.collect(&mut session.driver, &Node::of(&value), statement.span),
            _ => Ok(value),
        });
        session.driver.end_rehearsal(before);
        match answer {
            Ok(_) if self.state.lock().actions == 0 => Err(usage(message!("this runs no action")).at(statement.span)),
            Ok(value) => Ok(Ok(value)),
            // That only some runs fail is a finding. If the very first does, the whole error is of more use.
            Err(error) if matches!(error.kind, ErrorKind::Thrown(_)) && variant != Variant::default() => {
                Ok(Err(error.message.clone()))
            }
            Err(error) => Err(error),
        }
    }

    fn collect(&self, driver: &mut Driver, rdd: &Rdd, span: Span) -> Result<Value> {
        let (rdd, origin) = (self.varied(driver, rdd)?, driver.origin("collect", span));
        Ok(List::of_column(Column::concat(&driver.run_all(&origin, &rdd, Action::Collect)?)).into())
    }

    fn varied(&self, driver: &mut Driver, rdd: &Rdd) -> Result<Rdd> {
        let State { variant, sources, reasons, actions } = &mut *self.state.lock();
        *actions += 1;
        let lineage = variant::lineage(rdd);
        lineage.iter().for_each(|node| reasons.consider_node(node, driver));
        variant.copy(&lineage, sources, driver)
    }
}

impl Observer for Experiment {
    fn before(&self, call: &mut Call) -> Result<()> {
        let is_action = call.driver.operator(call.site.operator).run.cost == Cost::Action;
        if !is_action || call.site.arg_types.first().is_none_or(|ty| ty.kind != Kind::Rdd) {
            return Ok(());
        }
        let receiver = call.this();
        let mut rdd = self.varied(call.driver, &receiver)?;
        let (state, reduction) = (&mut *self.state.lock(), Reduction::of(call.site, call.origin.nature, call.args));
        state.reasons.consider_action(call, reduction.as_ref());
        if reduction.is_some() {
            rdd = state.variant.in_merge_order(rdd, call.driver);
        }
        call.set("this", Value::Handle(rdd));
        Ok(())
    }
}

/// Only the answers are watched.
impl Audience for Experiment {}
