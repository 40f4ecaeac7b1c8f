//! A script prints the same on the cluster as it does locally, and fails in the same words.

use std::fs;
use std::path::PathBuf;

use fancy_regex::Regex;

use crate::{Seen, Spark, common, run_named};

/// What the two runs showed, if that differs.
fn difference(spark: &Spark, name: &str, script: &str, must_succeed: bool) -> Option<String> {
    let (fixtures, folder) = (common::root().join("tests/cases/fixtures"), tempfile::tempdir().unwrap());
    // Spark holds a cached partition as blocks, which are smaller than columns.
    let sizes = Regex::new(r"(CachedPartitions: \d+);.*").unwrap();
    let [local, remote] = [None, Some(spark)].map(|spark| {
        let seen = run_named(name, script, &[&fixtures, &folder.path().join("saved")], spark);
        fs::remove_dir_all(&folder).and_then(|()| fs::create_dir(&folder)).unwrap();
        Seen { out: sizes.replace_all(&seen.out, "$1").into_owned(), ..seen }
    });
    assert_eq!(local.failure.is_empty(), must_succeed, "{script}\n{}", local.failure);
    (local != remote)
        .then(|| format!("local:   {:.2000}\ncluster: {:.2000}", format!("{local:?}"), format!("{remote:?}")))
}

/// `RDD_TEST_CASES` may hold a glob, to run only the cases of those names.
#[test]
#[ignore = "needs Spark"]
fn the_cases() {
    let (spark, names) = (Spark::start(&[]), std::env::var("RDD_TEST_CASES").unwrap_or("*".into()));
    let scripts = [
        ("operators", "rdd"),
        ("programs", "rdd"),
        ("errors", "rdd"),
        ("scala", "rdd"),
        ("scala", "scala"),
        ("tables", "rdd"),
    ]
    .into_iter()
    .flat_map(|(folder, ending)| {
        glob::glob(&format!("{}/tests/cases/{folder}/{names}.{ending}", common::root().display())).unwrap()
    });
    let scripts: Vec<_> = scripts.map(Result::unwrap).collect();
    assert!(scripts.len() > if names == "*" { 120 } else { 0 }, "only {} cases were found", scripts.len());
    let fault = |script: &PathBuf| {
        let (text, must_succeed) = (fs::read_to_string(script).unwrap(), script.with_extension("out").exists());
        difference(&spark, &script.file_name()?.to_string_lossy(), &text, must_succeed)
            .map(|fault| format!("== {}\n{fault}", script.display()))
    };
    let faults: Vec<_> = scripts.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}\n{} cases differ", faults.join("\n"), faults.len());
}

const HARD_TO_SEND: &[&str] = &[
    // A function that captures an RDD, and one that captures its own `var`.
    "val both = (parallelize(1 to 3), 10)\nparallelize(1 to 4).map(_ + both._2).collect()",
    "var f = (n: Int) => n\nf = (n: Int) => if (n == 0) 1 else n * f(n - 1)\nparallelize(1 to 5).map(n => f(n)).collect()",
    // Results, printed text and a broadcast that are too large for one message.
    "val all = parallelize(1 to 1000000, 3).map(n => s\"row $n\").collect()\n(all.length, all.hashCode)",
    "parallelize(1 to 300000, 3).map(n => (n, n * 0.5))",
    "val names = broadcast((1 to 200000).map(n => (n, s\"name $n\")).toMap)\nparallelize(1 to 9).map(n => names.value(n * 999)).collect()",
    // A list whose slices are small, and then too large to go with a task, read by several partitions of a stage.
    "val r = parallelize(List.tabulate(9)(n => s\"$n\"), 4)\n(r.union(r).coalesce(3).cartesian(r).glom().map(_.hashCode).collect(), r.zip(r).first())",
    "parallelize(List.tabulate(6)(n => s\"$n\" * 2000000), 2).map(_.hashCode).collect()",
    // Broadcasts that change, that hold another, that are dropped in a loop, and one that is an element.
    "val seen = mutable.Set(1)\nval b = broadcast(seen)\nval r = parallelize(1 to 4).filter(n => b.value.contains(n))\n\
     val before = r.count()\nseen += 2\n(before, r.count(), r.count())",
    "val inner = broadcast(3)\nval outer = broadcast((inner, (n: Int) => n * inner.value))\n\
     parallelize(1 to 4).map(n => outer.value._2(n) + outer.value._1.value + inner.value).collect()",
    "(1 to 40).map { n => val b = broadcast(n); parallelize(1 to 2).map(_ * b.value).sum() }",
    "val b = broadcast(5)\nparallelize(1 to 4).map(n => (n % 2, b)).groupByKey().mapValues(_.map(_.value)).collect()",
    // Many blocks from each map task, whose order shows.
    "parallelize(1 to 2000000, 5).map(n => (n % 7, n)).groupByKey(3).mapValues(_.hashCode).collect()",
    // A long chain of caches that one task fills.
    "var r = parallelize(1 to 4)\nfor (_ <- 1 to 500) r = r.map(_ + 1).cache()\nr.collect()",
    // Two tasks fill the same cached partition at once.
    "val seen = longAccumulator\nval r = parallelize(1 to 4, 1).map { n => seen.add(1); println(n); n }.cache()\n\
     (r.cartesian(parallelize(1 to 4, 4)).count(), seen.value)",
    "parallelize(1 to 4).foreach(n => System.err.println(n))",
    // A failed shuffle leaves nothing behind that a later job would trust.
    "val r = parallelize(0 to 5, 3).map(n => (6 / (n - 3), n)).reduceByKey(_ + _)\n(Try(r.count()).isFailure, Try(r.count()).isFailure)",
];

const FAILING: &[&str] = &[
    // The lowest partition's error is the one shown, though it comes last, and so is what was printed before it.
    "parallelize(List(30000000, 0, 1), 3).map { n => println(n); var i = 0; while (i < n) i += 1; s\"x$n\".toInt }.count()",
    "parallelize(1 to 6, 3).map { n => println(n); (n, 1 / (n - 4)) }.cache().groupByKey().count()",
    "parallelize(1 to 4).foreach(n => if (n == 3) sys.exit(7))",
];

#[test]
#[ignore = "needs Spark"]
fn scripts_that_strain_the_bridge() {
    let spark = Spark::start(&[]);
    for (scripts, must_succeed) in [(HARD_TO_SEND, true), (FAILING, false)] {
        for script in scripts {
            assert_eq!(difference(&spark, "script", script, must_succeed), None, "{script}");
        }
    }
}
