//! The hints that an operator's real arguments bring out.

use super::laws::Reduction;
use super::uses::Uses;
use super::{Notes, Rule, fields};
use crate::interpret::Call;
use crate::teach::wording::finding;
use rdd_core::data::{Kind, Value};
use rdd_core::errors::Span;
use rdd_core::message;
use rdd_eval::Callable;
use rdd_plan::{Node, Op, Rdd, Role, Step};

/// Spark walks a lineage by recursion, and its stack gives out at some hundreds of steps.
const LONG_LINEAGE: u32 = 300;

#[derive(Default)]
pub struct Calls {
    /// By an RDD's id, the most calls between it and a source.
    depths: Vec<u32>,
    /// Once the script has used a checkpoint, or has been told to, there is no more to say.
    knows_checkpoints: bool,
}

impl Calls {
    pub fn look_at(&mut self, call: &Call, result: &Value, notes: &mut Notes) {
        let (site, nature) = (call.site, call.origin.nature);
        if let Some(reduction) = Reduction::of(site, nature, call.args).filter(|_| !site.is_derived) {
            notes.examine(Rule::Laws, site.span, || reduction.breach(&call.driver.engine.code));
        }
        self.knows_checkpoints |= matches!(nature.role, Role::Checkpoints | Role::CheckpointsLocally);
        fields::asked_for(call, notes);
        if site.result.kind != Kind::Rdd {
            return;
        }
        let made = Node::of(result);
        self.measure(call, &made, notes);
        if call.rdds().is_empty() {
            fields::of_class(call, &made, notes);
        } else if nature.role == Role::Coalesces {
            coalesce_grows(call, notes);
        } else if nature.is_by_key && !site.is_derived {
            let maps = call.rdds().into_iter().filter_map(|input| needless_map(call, &input, &made));
            maps.for_each(|map| lost_partitioner(notes, map, &site.name));
        }
        notes.release(&made);
    }

    fn measure(&mut self, call: &Call, made: &Node, notes: &mut Notes) {
        if self.knows_checkpoints || (made.id as usize) < self.depths.len() {
            return;
        }
        let depth =
            1 + call.rdds().into_iter().filter_map(|input| self.depths.get(input.id as usize)).max().unwrap_or(&0);
        self.depths.resize(made.id as usize, 0);
        self.depths.push(depth);
        if depth >= LONG_LINEAGE {
            self.knows_checkpoints = true;
            let problem = finding!(
                "{code} makes a lineage {depth} steps long, and on Spark a long one overflows the stack",
                depth
            );
            let rewrite = match call.origin.nature.role {
                Role::Unites => message!("gather the RDDs in a list, and call `sc.union` once"),
                _ => message!("every few dozen rounds, `cache` and `checkpoint` it and run an action"),
            };
            notes.add(Rule::LongLineage, call.site.span, problem, rewrite);
        }
    }
}

fn coalesce_grows(call: &Call, notes: &mut Notes) {
    let wanted = call.named("numPartitions").int();
    let own = call.this().partitions;
    if !call.named("shuffle").bool() && wanted > own as i64 && own > 0 {
        let problem = finding!("{code} cannot add partitions without a shuffle, so the count stays {own}", own);
        notes.add(Rule::CoalesceGrows, call.site.span, problem, message!("write `repartition({wanted})`", wanted));
    }
}

/// The `map` just above an input, but for which that input would have had the result's partitioner.
fn needless_map(call: &Call, input: &Rdd, result: &Node) -> Option<Span> {
    const MAX_STEPS: usize = 8;
    let above = |node: &Rdd| matches!(node.op, Op::Step(Step::Filter(_) | Step::MapValues(_)));
    let map = std::iter::successors(Some(input.clone()), |node| Some(node.parents().first()?.rdd.clone()))
        .take(MAX_STEPS)
        .find(|node| !above(node))?;
    let Op::Step(Step::Map(function)) = &map.op else { return None };
    let had_it = result.partitioner.is_some() && map.parents()[0].rdd.partitioner == result.partitioner;
    let function = Callable::of(&call.driver.engine.code, function).function;
    (had_it && Uses::of(function).only_maps_values()).then_some(map.origin.span)
}

pub fn lost_partitioner(notes: &mut Notes, map: Span, user: &str) {
    let problem = finding!("{code} loses the partitioner, so `{user}` shuffles again", user);
    notes.add(Rule::LostPartitioner, map, problem, message!("it changes no key: write it with `mapValues`"));
}
