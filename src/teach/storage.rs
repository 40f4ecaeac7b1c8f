//! `:storage` lists what is cached, and `:lose` drops part of it, as if a machine had failed.

use hashbrown::{HashMap, HashSet};

use super::stats;
use crate::interpret::Session;
use rdd_check::{Definition, DefinitionKind};
use rdd_core::data::Kind;
use rdd_core::draw::sized;
use rdd_core::draw::{cut, one_line, table};
use rdd_core::errors::{Error, Result};
use rdd_core::{counted, message, say};
use rdd_engine::{CacheSize, Engine};
use rdd_plan::{Checkpoint, Dependency, Facts, Level, Node, Rdd};

/// The top level's variables that hold an RDD.
fn named_rdds(session: &Session) -> Vec<(String, Rdd)> {
    let named = |definition: Definition| match &definition.kind {
        DefinitionKind::Variable { ty, .. } if ty.kind == Kind::Rdd => {
            Some((definition.name.to_string(), Node::of(session.value_of(&definition)?.given()?)))
        }
        _ => None,
    };
    session.checker.definitions().into_iter().filter_map(named).collect()
}

/// What `:storage` prints.
pub fn list(session: &Session) -> Result<String> {
    let engine = &session.driver.engine;
    let mut kept: Vec<_> =
        engine.catalog.rdds().filter(|(_, facts)| facts.level.is_stored() || facts.checkpoint.is_some()).collect();
    if kept.is_empty() {
        return Ok(say!("nothing is cached: mark an RDD with `cache`, then run an action on it") + "\n");
    }
    kept.sort_by_key(|(rdd, _)| rdd.id);
    // Of several names for one RDD, the first: the later ones are often `res0` and its kin.
    let names: HashMap<u32, String> = named_rdds(session).into_iter().rev().map(|(name, rdd)| (rdd.id, name)).collect();
    let mut rows =
        vec![["RDD".into(), say!("level"), say!("partitions"), say!("in memory"), say!("on disk"), String::new()]];
    for (rdd, facts) in kept {
        let name = facts.name.as_ref().or(names.get(&rdd.id));
        let name = name.map_or_else(|| format!("{}[{}]", rdd.origin.operator, rdd.id), |name| cut(&one_line(name), 24));
        let sizes = engine.executors().cache_sizes(rdd.id)?;
        let total = |size: fn(&CacheSize) -> usize| match sizes.iter().map(size).sum() {
            0 => "-".into(),
            bytes => sized(bytes),
        };
        let (memory, disk) = (total(|size| size.memory), total(|size| size.disk));
        let partitions = say!("{some} of {all}", some = sizes.len(), all = rdd.partitions);
        rows.push([name, level_name(facts.level), partitions, memory, disk, checkpoint_state(facts)]);
    }
    Ok(table(&rows))
}

/// As a script writes it.
fn level_name(level: Level) -> String {
    let place = match (level.memory, level.disk) {
        _ if level.off_heap => return "OFF_HEAP".into(),
        (true, true) => "MEMORY_AND_DISK",
        (true, false) => "MEMORY_ONLY",
        (false, true) => "DISK_ONLY",
        (false, false) => "NONE",
    };
    let copies = if level.replicas > 1 { format!("_{}", level.replicas) } else { String::new() };
    format!("{place}{}{copies}", if level.memory && !level.deserialized { "_SER" } else { "" })
}

fn checkpoint_state(facts: &Facts) -> String {
    match facts.checkpoint {
        None => String::new(),
        Some(Checkpoint::Asked(_)) => say!("checkpoint due"),
        Some(Checkpoint::Written { folder: Some(_), .. }) => say!("checkpointed"),
        Some(Checkpoint::Written { folder: None, .. }) => say!("local checkpoint"),
    }
}

/// Runs `:lose NAME PARTITION`, given the text after the command, and returns what it prints.
pub fn lose(session: &Session, arguments: &str) -> Result<String> {
    let usage = || {
        Error::new(message!("`:lose` needs the name of an RDD and a partition"))
            .help(message!("write it as `:lose counts 1`"))
    };
    let [name, partition] = arguments.split_whitespace().collect::<Vec<_>>()[..] else { return Err(usage()) };
    let partition: usize = partition.parse().map_err(|_| usage())?;
    let (rdds, engine) = (named_rdds(session), &session.driver.engine);
    let Some((_, rdd)) = rdds.iter().find(|(own, _)| own == name) else {
        let known = rdds.iter().map(|(name, _)| name.as_str());
        return Err(Error::new(message!("no RDD is named `{name}`", name)).suggest(name, known));
    };
    if engine.cluster.is_some() {
        return Err(Error::new(message!("on a cluster, Spark keeps the partitions"))
            .help(message!("use `:lose` without `--master`")));
    }
    let lost = lose_cached(engine, name, rdd, partition)
        .or_else(|| lose_shuffled(engine, rdd, partition))
        .ok_or_else(|| nothing_kept(name, rdd, partition))?;
    stats::await_recovery(&session.driver);
    Ok(lost)
}

fn lose_cached(engine: &Engine, name: &str, rdd: &Rdd, partition: usize) -> Option<String> {
    let outlook = match engine.catalog.get(rdd).checkpoint {
        Some(Checkpoint::Written { folder: Some(_), .. }) => say!(
            "lost cached partition {partition} of {name}: the next action reads it from the checkpoint",
            partition,
            name
        ),
        Some(Checkpoint::Written { folder: None, .. }) => say!(
            "lost cached partition {partition} of {name}: its lineage was cut, so it is gone for good",
            partition,
            name
        ),
        _ => say!("lost cached partition {partition} of {name}: the next action computes it again", partition, name),
    };
    engine.store.lose_cached(rdd.id, partition).then(|| outlook + "\n")
}

/// Drops what one map task wrote, in each shuffle that the RDD's own stage reads.
fn lose_shuffled(engine: &Engine, rdd: &Rdd, map: usize) -> Option<String> {
    let (mut pending, mut seen, mut lines) = (vec![rdd.clone()], HashSet::new(), Vec::new());
    while let Some(node) = pending.pop() {
        for Dependency { rdd: parent, shuffle } in engine.catalog.parents(&node) {
            match shuffle {
                Some(shuffle) if engine.store.outputs.lose(shuffle.id, map) => {
                    let (from, to) = (&parent.origin.operator, &node.origin.operator);
                    lines.push(
                        say!(
                            "lost what partition {map} of {from} shuffled to {to}: that task will run again",
                            map,
                            from,
                            to
                        ) + "\n",
                    );
                }
                None if seen.insert(parent.id) => pending.push(parent),
                _ => {}
            }
        }
    }
    (!lines.is_empty()).then(|| lines.concat())
}

fn nothing_kept(name: &str, rdd: &Node, partition: usize) -> Error {
    if partition >= rdd.partitions {
        return Error::new(message!(
            "`{name}` has {counted}, counted from 0",
            name,
            counted = counted!(rdd.partitions, "partition")
        ));
    }
    Error::new(message!(
        "nothing is kept for partition {partition} of `{name}`, so nothing can be lost",
        partition,
        name
    ))
    .help(message!("`cache` it or shuffle it, and run an action first"))
}
