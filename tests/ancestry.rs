//! The links of a trace, on generated pipelines, against a plain model.
//!
//! The model is a twin of each pipeline, run with no trace, in which every record carries the names of all its
//! ancestors. `cargo test --test ancestry -- --ignored` tries 2,000 pipelines.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use rdd::engine::{Console, Event, Listener};
use rdd::interpret::{Options, Session};
use rdd::platform::Platform;
use rdd::teach::trace::Trace;
use serde_json::Value as Json;

/// A call on `RDD[(String, Int)]`, and its twin on `RDD[(String, (Int, Set[String]))]`. `#` is another RDD.
type Call = (&'static str, &'static str);

const MERGED: &str = "reduceByKey((a, b) => (a._1 + b._1, a._2 ++ b._2), 3)";
const SIDES: Call = ("mapValues(v => v._1 + v._2)", "mapValues(v => (v._1._1 + v._2._1, v._1._2 ++ v._2._2))");

/// Each ends in the type that it starts with.
const STEPS: &[&[Call]] = &[
    &[("map(r => (r._1, r._2 % 2))", "map(r => (r._1, (r._2._1 % 2, r._2._2)))")],
    &[("map(r => (key(r._2), 1))", "map(r => (key(r._2._1), (1, r._2._2)))")],
    &[("mapValues(_ + 1)", "mapValues(v => (v._1 + 1, v._2))")],
    &[("filter(_._2 % 3 != 1)", "filter(_._2._1 % 3 != 1)")],
    &[("flatMap(r => List.fill(r._2 % 3)(r))", "flatMap(r => List.fill(r._2._1 % 3)(r))")],
    &[("sample(false, 0.6, 7)", "sample(false, 0.6, 7)")],
    &[("sample(true, 1.2, 7)", "sample(true, 1.2, 7)")],
    &[("reduceByKey(_ + _, 3)", MERGED)],
    &[("foldByKey(0, 3)((a, b) => a + b + a * 0)", MERGED)],
    &[("aggregateByKey(0, 3)((a, b) => b + a + b * 0, _ + _)", MERGED)],
    &[
        ("groupByKey()", "groupByKey()"),
        ("mapValues(_.sum)", "mapValues(all => (all.map(_._1).sum, all.flatMap(_._2).toSet))"),
    ],
    &[
        ("map(r => r)", "map(r => r)"),
        (
            "distinct(2)",
            "map(r => ((r._1, r._2._1), r._2._2)).reduceByKey(_ ++ _, 2).map(r => (r._1._1, (r._1._2, r._2)))",
        ),
    ],
    // With its partitioner already, it would give the same RDD and be no step.
    &[("map(r => r)", "map(r => r)"), ("partitionBy(new HashPartitioner(3))", "partitionBy(new HashPartitioner(3))")],
    &[("sortByKey(false, 1)", "sortByKey(false, 1)")],
    &[("repartition(3)", "repartition(3)")],
    &[("coalesce(2)", "coalesce(2)")],
    &[("union(#)", "union(#)")],
    &[("subtractByKey(#)", "subtractByKey(#)")],
    &[("join(#)", "join(#)"), SIDES],
    &[
        ("leftOuterJoin(#)", "leftOuterJoin(#)"),
        (
            "mapValues(v => v._1 + v._2.size)",
            "mapValues(v => (v._1._1 + v._2.size, v._1._2 ++ v._2.toList.flatMap(_._2)))",
        ),
    ],
    &[
        ("fullOuterJoin(#)", "fullOuterJoin(#)"),
        (
            "mapValues(v => v._1.size + v._2.size)",
            "mapValues(v => (v._1.size + v._2.size, (v._1.toList ++ v._2.toList).flatMap(_._2).toSet))",
        ),
    ],
    &[
        ("cogroup(#)", "cogroup(#)"),
        (
            "mapValues(v => v._1.size + v._2.size)",
            "mapValues(v => (v._1.size + v._2.size, (v._1.toList ++ v._2.toList).flatMap(_._2).toSet))",
        ),
    ],
];

/// A pipeline's step `n` is the line `n` of its script.
#[derive(Default)]
struct Pipeline {
    lines: Vec<String>,
    twins: Vec<String>,
    /// What is run before the traced job, and the first step that the job then has to compute or fetch.
    earlier: String,
    first_needed: usize,
}

/// A record's step, partition and number.
type Name = String;

impl Pipeline {
    fn add(&mut self, code: String, twin: String, ancestors: impl Fn(&str) -> String) -> usize {
        let step = self.lines.len();
        let named = format!(
            "mapPartitionsWithIndex((p, all) => all.zipWithIndex.map {{ case ((k, v), n) => (k, {}) }}, true)",
            ancestors(&format!("s\"{step}.$p.$n\""))
        );
        self.lines.push(format!("val r{step} = {code}"));
        self.twins.push(format!("val t{step} = {twin}.{named}.cache()"));
        step
    }

    fn source(&mut self, random: &mut Pcg64Mcg, most: usize) -> usize {
        let (count, keys) = (random.random_range(1..=most), random.random_range(1..=most / 2));
        let pair = |_| format!("(key({}), {})", random.random_range(0..keys), random.random_range(0..4));
        let pairs: Vec<String> = (0..count).map(pair).collect();
        let code = format!("parallelize(List({}), {})", pairs.join(", "), random.random_range(1..=4));
        self.add(code.clone(), code, |own| format!("(v, Set({own}))"))
    }

    fn of(seed: u64) -> Pipeline {
        let (mut pipeline, random) = (Pipeline::default(), &mut Pcg64Mcg::seed_from_u64(seed));
        let most = if seed.is_multiple_of(4) { 120 } else { 8 };
        let (mut last, mut usable, mut joins) = (pipeline.source(random, most), Vec::new(), 0);
        for _ in 0..random.random_range(1..=5) {
            usable.push(last);
            let calls = *STEPS.choose(random).unwrap();
            joins += usize::from(calls[0].0.to_lowercase().contains("join"));
            if joins > 1 && most > 8 {
                break;
            }
            let other = match random.random() {
                true if calls[0].0.contains('#') => pipeline.source(random, most),
                _ => *usable.choose(random).unwrap(),
            };
            for (at, (call, twin)) in calls.iter().enumerate() {
                let call = format!("r{last}.{}", call.replace('#', &format!("r{other}")));
                let twin = format!("t{last}.{}", twin.replace('#', &format!("t{other}")));
                last = match at + 1 == calls.len() {
                    true => pipeline.add(call, twin, |own| format!("(v._1, v._2 + {own})")),
                    false => pipeline.add(call, twin, |_| "v".into()),
                };
            }
            if pipeline.earlier.is_empty() && random.random_ratio(1, 8) {
                let keep = ["cache", "checkpoint"].choose(random).unwrap();
                (pipeline.earlier, pipeline.first_needed) = (format!("r{last}.{keep}(); r{last}.count()"), last);
                usable.clear();
            }
        }
        pipeline
    }

    /// The steps whose records are `(String, Int)`. The twin names no others.
    fn is_named(&self, step: usize) -> bool {
        self.twins[step].contains("$p.$n")
    }
}

/// How many records each stage that ran took from shuffles.
#[derive(Default)]
struct Stages(Mutex<Vec<u64>>);

impl Listener for Stages {
    fn on(&self, event: &Event) {
        let mut stages = self.0.lock();
        match event {
            Event::JobStarted(_) => stages.clear(),
            Event::StageStarted { .. } => stages.push(0),
            Event::TaskEnded { tally, .. } => *stages.last_mut().unwrap() += tally.rows_from_shuffle,
            _ => {}
        }
    }
}

fn list(json: &Json) -> &[Json] {
    json.as_array().unwrap()
}

fn number(json: &Json) -> usize {
    json.as_u64().unwrap() as usize
}

fn rows(stage: &Json) -> impl Iterator<Item = (&Json, &Json)> {
    list(&stage["blocks"]).iter().flat_map(|block| list(&block["rows"]).iter().map(move |row| (block, row)))
}

/// The items of a picture, by their ids: their links, and the names of those that the twin has too.
#[derive(Default)]
struct Drawn {
    parents: BTreeMap<usize, Vec<usize>>,
    open: BTreeSet<usize>,
    names: BTreeMap<usize, (Name, String)>,
    steps: BTreeSet<usize>,
}

impl Drawn {
    fn of(picture: &Json, pipeline: &Pipeline) -> Drawn {
        let (mut drawn, script) = (Drawn::default(), pipeline.lines.join("\n"));
        for (block, row) in list(&picture["stages"]).iter().flat_map(rows) {
            let step = (row["is_call"] == true).then(|| script[..number(&row["code"]["start"])].matches('\n').count());
            drawn.steps.extend(step);
            for (cell, partition) in list(&row["cells"]).iter().zip(list(&block["partitions"])) {
                for item in list(&cell["items"]) {
                    let id = number(&item["id"]);
                    drawn
                        .parents
                        .insert(id, list(&item["from"]).iter().chain(list(&item["through"])).map(number).collect());
                    drawn.open.extend((item["is_open"] == true).then_some(id));
                    if let Some(step) = step.filter(|&step| pipeline.is_named(step) && item["number"].is_u64()) {
                        let text = item["text"].as_str().unwrap().to_owned();
                        drawn.names.insert(id, (format!("{step}.{partition}.{}", item["number"]), text));
                    }
                }
            }
        }
        drawn
    }

    fn family(&self, id: usize) -> BTreeSet<usize> {
        let (mut family, mut pending) = (BTreeSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if family.insert(id) {
                pending.extend(&self.parents[&id]);
            }
        }
        family
    }
}

/// Gives how many links it checked.
fn check(seed: u64) -> usize {
    let (pipeline, stages) = (Pipeline::of(seed), Arc::new(Stages::default()));
    let options = Options { platform: Platform::in_memory(), listeners: vec![stages.clone()], ..Options::default() };
    let mut session = Session::new(options, Arc::new(Console::silent()), &[]);
    // A third of the pipelines have keys that differ only after 200 characters.
    let start = format!(
        "setCheckpointDir(\"saved\"); def key(n: Int) = \"k\" * {} + n",
        if seed.is_multiple_of(3) { 210 } else { 1 }
    );
    let (script, job) = (pipeline.lines.join("\n"), format!("r{}.collect()", pipeline.lines.len() - 1));
    let about = format!("seed {seed}:\n{start}\n{script}\n{}\n{job}", pipeline.earlier);
    let mut run = |code: &str| session.submit("test", code).unwrap_or_else(|error| panic!("{about}\n{}", error)).pop();
    for code in [&start, &script, &pipeline.earlier, &pipeline.twins.join("\n")] {
        run(code);
    }

    let mut model: BTreeMap<Name, (String, BTreeSet<Name>)> = BTreeMap::new();
    for step in (0..pipeline.lines.len()).filter(|&step| pipeline.is_named(step)) {
        let lines =
            run(&format!("t{step}.map(r => r._2._1 + \" \" + r._2._2.mkString(\" \")).collect().mkString(\"\\n\")"));
        for line in lines.unwrap().value.to_string().lines() {
            let (value, names) = line.split_once(' ').unwrap();
            let own = names.split(' ').find(|name| name.starts_with(&format!("{step}."))).unwrap();
            model.insert(own.into(), (value.into(), names.split(' ').map(Name::from).collect()));
        }
    }

    let trace = Trace::of_code(&mut session, "job", &job).unwrap().data();
    let picture = &list(&trace["jobs"]).last().unwrap()["picture"];
    let drawn = Drawn::of(picture, &pipeline);
    let all: BTreeSet<&Name> = drawn.names.values().map(|(name, _)| name).collect();
    let mut links = 0;
    for (&id, (name, text)) in &drawn.names {
        let (family, (value, ancestors)) = (drawn.family(id), &model[name]);
        assert!(text.contains('…') || text.ends_with(&format!("{value})")), "{about}\n{name} is drawn as {text}");
        let linked: BTreeSet<&Name> = family.iter().filter_map(|id| Some(&drawn.names.get(id)?.0)).collect();
        let wanted: BTreeSet<&Name> = ancestors.iter().filter(|name| all.contains(name)).collect();
        // The page says so where a trace has not kept enough to know, and then fades nothing.
        match family.is_disjoint(&drawn.open) {
            true => assert_eq!(linked, wanted, "{about}\nthe ancestors of {name}"),
            false => assert!(seed.is_multiple_of(4) && linked.is_subset(&wanted), "{about}\nthe ancestors of {name}"),
        }
        links += linked.len() - 1;
    }

    assert!(drawn.steps.first() >= Some(&pipeline.first_needed), "{about}\nit draws a step that was not run");
    session.submit("job", &job).unwrap();
    let arrivals = |stage: &Json| -> u64 {
        let is_arrival =
            |label: &str| label == "arrived" || label.starts_with("from partition") || label.contains(", from stage");
        let cells = rows(stage)
            .filter(|(_, row)| is_arrival(row["label"].as_str().unwrap()))
            .flat_map(|(_, row)| list(&row["cells"]));
        cells.map(|cell| cell["count"].as_u64().unwrap_or(list(&cell["items"]).len() as u64)).sum()
    };
    let shown: Vec<u64> =
        list(&picture["stages"]).iter().filter(|stage| rows(stage).next().is_some()).map(arrivals).collect();
    let real = stages.0.lock();
    assert_eq!(shown.len(), real.len(), "{about}\nthe stages that ran");
    assert!(shown.iter().zip(&*real).all(|(shown, real)| shown <= real), "{about}\n{shown:?} arrive, of {real:?}");
    links
}

fn check_all(seeds: std::ops::Range<u64>) {
    let links: usize = seeds.clone().into_par_iter().map(check).sum();
    println!("{links} links");
    assert!(links > 20 * seeds.count());
}

#[test]
fn every_link_is_right_and_none_is_missing() {
    check_all(0..100);
}

#[test]
#[ignore = "takes a minute"]
fn in_two_thousand_more_pipelines() {
    check_all(100..2100);
}
