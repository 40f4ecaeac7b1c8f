//! Reads a [`Merge`] off the term that a reducer gives.

use std::rc::Rc;

use super::terms::{Branch, Choice, Number, Operation, Part, Place, Side, Term};
use super::tracer::Tracer;
use super::{Assumption, Fact, Merge};
use rdd_builtins::Meaning;
use rdd_core::data::Value;

pub(super) struct Classifier<'a> {
    pub tracer: Tracer<'a>,
    /// See [`Reducer::is_direct`](super::Reducer::is_direct).
    pub is_direct: bool,
    /// The parts of the total that are replaced or grow, so that the length of a list in them may change.
    changing: Vec<Place>,
}

impl<'a> Classifier<'a> {
    pub fn new(tracer: Tracer<'a>) -> Classifier<'a> {
        Classifier { is_direct: tracer.free_terms == 0, tracer, changing: Vec::new() }
    }

    /// The merge that does all that the reducer does, its failures included.
    pub fn whole(&mut self, result: &Term) -> Option<Merge> {
        let merge = self.part(result, &Place::whole(Side::Total), 0)?;

        let has_stray_addition = !self.tracer.int_additions.is_empty();
        let is_changing = |place| self.changing.iter().any(|changing| changing.contains(place));
        let mut lengths =
            self.tracer.assumptions.iter().filter(|assumption| matches!(assumption.fact, Fact::Length(_)));
        let breaks_assumption = lengths.any(|assumption| is_changing(&assumption.place));
        // No total is neutral to a comparison, so the winner must be the new value itself.
        let lacks_neutral = merge.lacks_neutral() && !self.is_direct;
        (!has_stray_addition && !breaks_assumption && !lacks_neutral).then_some(merge)
    }

    /// How `result`, which the reducer gives in this branch, follows from the `old` part of the total.
    fn part(&mut self, result: &Term, old: &Place, branch: Branch) -> Option<Merge> {
        match result {
            _ if result.is(old) => Some(Merge::Keep),
            Term::Record(fields) => self.parts(fields, Part::Field, old, branch),
            Term::NewArray(items) => {
                Some(Merge::Parts(vec![self.part(items, &old.inside(Part::Field(0)), branch)?, Merge::Keep]))
            }
            Term::List(items) if self.tracer.assume_length(old) == Some(items.len()) => {
                self.parts(items, Part::Item, old, branch)
            }
            // What was computed outside this branch would also have been computed for rows that do not take it.
            Term::Operation(operation) if operation.branch == branch => self.operation(operation, old),
            Term::Choice(choice) if choice.branch == branch && choice.test.is_free() => {
                self.is_direct = false;
                let [(then, first), (otherwise, second)] = &choice.arms;
                either(self.part(first, old, *then)?, self.part(second, old, *otherwise)?)
            }
            Term::Choice(choice) => {
                self.changing.push(old.clone());
                best(choice, old)
            }
            _ => None,
        }
    }

    fn parts(&mut self, results: &[Term], step: fn(usize) -> Part, old: &Place, branch: Branch) -> Option<Merge> {
        let merges = results.iter().enumerate().map(|(at, result)| self.part(result, &old.inside(step(at)), branch));
        let merges: Vec<Merge> = merges.collect::<Option<_>>()?;
        Some(if merges.iter().all(|merge| *merge == Merge::Keep) { Merge::Keep } else { Merge::Parts(merges) })
    }

    fn operation(&mut self, operation: &Rc<Operation>, old: &Place) -> Option<Merge> {
        if matches!(operation.meaning, Meaning::Update | Meaning::UpdateAll) {
            return self.update(operation, old);
        }
        let [first, second] = &operation.operands[..] else { return None };
        let is_first = first.is(old);
        let other = if is_first { second } else { first };
        if !(is_first || second.is(old)) || !other.is_free() {
            return None;
        }

        let takes_one_item = matches!(operation.meaning, Meaning::Append | Meaning::Prepend | Meaning::Include);
        self.is_direct &= other.is(&old.in_new_value()) && !takes_one_item;
        self.changing.push(old.clone());
        self.account_for(operation);
        match (operation.meaning, is_first) {
            (Meaning::Add, _) => operation.number.map(Merge::Add),
            (Meaning::Min, _) => operation.number.map(Merge::Min),
            (Meaning::Max, _) => operation.number.map(Merge::Max),
            (Meaning::Append | Meaning::Concat, true) | (Meaning::PrependAll, false) => Some(Merge::Append),
            (Meaning::Prepend | Meaning::PrependAll, true) | (Meaning::Concat, false) => Some(Merge::Prepend),
            (Meaning::Merges(merging), true) => Some(Merge::By(merging)),
            (Meaning::Include | Meaning::Union, true) => Some(Merge::Union),
            _ => None,
        }
    }

    /// `old.updated(key, old.getOrElse(key, 0) + amount)`, or the same with `+ (key -> ...)`. Or
    /// that for each key and amount of the new map.
    fn update(&mut self, update: &Operation, old: &Place) -> Option<Merge> {
        let (map, key, sum) = match &update.operands[..] {
            [map, key, sum] => (map, key, sum),
            [map, Term::Record(pair)] => (map, &pair[0], &pair[1]),
            _ => return None,
        };
        let Term::Operation(sum) = sum else { return None };
        let (Meaning::Add, [a, b]) = (sum.meaning, &sum.operands[..]) else { return None };

        let is_entry = |term: &Term| match term {
            Term::Operation(lookup) if lookup.meaning == Meaning::LookUp => {
                matches!(&lookup.operands[..], [map, own, zero] if map.is(old) && own.is_same(key) && is_zero(zero))
            }
            _ => false,
        };
        let amount = if is_entry(a) { b } else { a };
        let adds_to_entry = (is_entry(a) || is_entry(b)) && amount.is_free();
        if update.meaning == Meaning::Update {
            self.is_direct = false;
        } else {
            let [own_key, own_amount] =
                [0, 1].map(|half| old.in_new_value().inside(Part::AnyItem).inside(Part::Field(half)));
            if !key.is(&own_key) || !amount.is(&own_amount) {
                return None;
            }
            if sum.number == Some(Number::Double) {
                self.tracer.assumptions.push(Assumption { place: own_amount, fact: Fact::NotNegativeZero });
            }
        }
        self.account_for(sum);
        (map.is(old) && key.is_free() && adds_to_entry && sum.branch == update.branch)
            .then_some(Merge::AddByKey(sum.number?))
    }

    /// The merge will make this addition too, and so overflow where the reducer would.
    fn account_for(&mut self, operation: &Rc<Operation>) {
        self.tracer.int_additions.retain(|addition| !Rc::ptr_eq(addition, operation));
    }
}

fn is_zero(term: &Term) -> bool {
    matches!(term, Term::Known(zero) if zero.is_identical(&Value::Int(0)) || zero.is_identical(&Value::Double(0.0)))
}

/// One merge that covers both branches. A branch that keeps the total contributes the neutral value.
fn either(a: Merge, b: Merge) -> Option<Merge> {
    match (a, b) {
        (Merge::Keep, other) | (other, Merge::Keep) => Some(other),
        (Merge::Parts(a), Merge::Parts(b)) => {
            a.into_iter().zip(b).map(|(a, b)| either(a, b)).collect::<Option<_>>().map(Merge::Parts)
        }
        (a, b) => (a == b).then_some(a),
    }
}

/// `if (a.time >= b.time) a else b`, in any order of its parts.
fn best(choice: &Choice, old: &Place) -> Option<Merge> {
    use Meaning::{Greater, GreaterOrEqual, Less, LessOrEqual};
    let new = old.in_new_value();
    let [(_, then), (_, otherwise)] = &choice.arms;
    let replace_if = then.is(&new) && otherwise.is(old);
    if !(replace_if || (then.is(old) && otherwise.is(&new))) {
        return None;
    }

    let Term::Operation(test) = &choice.test else { return None };
    let [Term::Argument(left), Term::Argument(right)] = &test.operands[..] else { return None };
    let flipped = match test.meaning {
        Less => Greater,
        LessOrEqual => GreaterOrEqual,
        Greater => Less,
        GreaterOrEqual => LessOrEqual,
        _ => return None,
    };
    let (of_old, of_new, comparison) =
        if left.side == Side::Total { (left, right, test.meaning) } else { (right, left, flipped) };
    if !old.contains(of_old) || *of_new != of_old.in_new_value() {
        return None;
    }

    let field = |part: &Part| if let Part::Field(index) = part { Some(*index) } else { None };
    let path = of_old.path[old.path.len()..].iter().map(field).collect::<Option<_>>()?;
    Some(Merge::Best { path, comparison, replace_if, number: test.number? })
}
