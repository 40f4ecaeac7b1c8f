//! Each hint, where it must fire and where it must not. `tests/transcripts/hints.txt` has their whole wording.

mod common;

use std::fs;

const PRELUDE: &str =
    r#"val nums = parallelize(1 to 8); val pairs = nums | keyBy _ % 2; val words = parallelize(List("a b", "c"))"#;

/// Runs a script after the prelude, in a folder with a small file, `lines.txt`.
fn ran(options: &[&str], script: &str) -> common::Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("lines.txt"), "a b\nc\n").unwrap();
    fs::write(folder.path().join("job.rdd"), format!("{PRELUDE}\n{script}")).unwrap();
    let ran = common::run(common::rdd().args(options).arg("job.rdd").current_dir(&folder));
    assert_eq!(ran.status, Some(0), "{script}\n{}", ran.err);
    ran
}

fn hints(options: &[&str], script: &str) -> Vec<String> {
    ran(options, script).err.lines().filter(|line| line.starts_with("hint: ")).map(String::from).collect()
}

/// Each of `firing` gets one hint, which says this; each of `silent` gets none.
fn expect(options: &[&str], says: &str, firing: &[&str], silent: &[&str]) {
    for script in firing {
        let found = hints(options, script);
        assert!(matches!(&found[..], [only] if only.contains(says)), "{script}\n{found:#?}");
    }
    for script in silent {
        assert_eq!(hints(options, script), [""; 0], "{script}");
    }
}

fn when_run(says: &str, firing: &[&str], silent: &[&str]) {
    expect(&[], says, firing, silent);
}

fn when_checked_or_run(says: &str, firing: &[&str], silent: &[&str]) {
    expect(&["check"], says, firing, silent);
    when_run(says, firing, silent);
}

#[test]
fn a_zero_that_is_not_neutral() {
    let firing = [
        "nums | fold 10, +",
        "nums.fold(0)(_ * _)",
        "nums.fold(0)(_ min _)",
        "pairs.foldByKey(1)(_ + _)",
        "nums.aggregate((0, 1))((t, n) => (t._1 + n, t._2 + 1), (s, t) => (s._1 + t._1, s._2 + t._2))",
        "nums.aggregate(List(0))(_ :+ _, _ ++ _)",
    ];
    let silent = [
        "nums | fold 0, +",
        "nums | fold 1, *",
        "nums.fold(0)(_ max _)",
        "nums.fold(Int.MaxValue)(_ min _)",
        "pairs.aggregateByKey(0)(_ max _, _ + _)",
        "nums.map(n => List(n, n)).fold(List(0, 0))((a, b) => a.zip(b).map(p => p._1 + p._2))",
        r#"pairs.aggregateByKey(("", 0))((t, n) => (n.toString, t._2 + n), (s, t) => (s._1, s._2 + t._2))"#,
        r#"words.map(w => Map(w -> 1)).fold(Map("c" -> 0))((a, b) => a ++ b.map(p => (p._1, p._2 + a.getOrElse(p._1, 0))))"#,
    ];
    when_checked_or_run("zero that is not neutral", &firing, &silent);
    when_run("f(8, 8) = 16", &["nums.fold(nums.count)(_ + _)"], &[]);
}

#[test]
fn a_reducer_that_is_not_associative() {
    let firing = [
        "nums | reduce -",
        "pairs.mapValues(_.toDouble).reduceByKey((a, b) => (a + b) / 2)",
        "pairs.reduceByKey((a, b) => a + 1)",
        "nums.fold(0)((total, n) => total + n * n)",
        "def gap(a: Int, b: Int) = a - b\npairs.combineByKey(n => n, gap, gap)",
    ];
    let silent = [
        "nums.map(_ / 10.0) | reduce +",
        "nums.map(_.toDouble).reduce((a, b) => math.sqrt(a * a + b * b))",
        "nums.aggregate(0)((total, n) => total + n * n, _ + _)",
        "pairs.reduce((a, b) => if (a._2 >= b._2) a else b)",
        "pairs.mapValues(n => List(n)).reduceByKey((a, b) => (a ++ b).sorted.take(3))",
        "pairs.mapValues(n => (n.toDouble, 1)).reduceByKey((a, b) => ((a._1 * a._2 + b._1 * b._2) / (a._2 + b._2), a._2 + b._2))",
    ];
    when_checked_or_run("not associative", &firing, &silent);
}

#[test]
fn a_reducer_that_is_not_commutative() {
    let firing = ["words | reduce +", r#"words.reduce(_ + " " + _)"#, "pairs.mapValues(_.toString).reduceByKey(_ + _)"];
    let silent = [
        "pairs.reduceByKey((a, b) => a)",
        "pairs.mapValues(n => List(n)).reduceByKey(_ ++ _)",
        r#"pairs.mapValues(_.toString).reduceByKey(_ + "," + _)"#,
        "words.reduce((a, b) => if (a.length > b.length) a else b)",
    ];
    when_checked_or_run("not commutative", &firing, &silent);
}

#[test]
fn trying_a_reducer_has_no_effect_and_ends() {
    let effects = "val calls = longAccumulator\n\
        println(nums.reduce((a, b) => { calls.add(1); println(a); a - b + Random.nextInt(9) }))\n\
        println((calls.value, Random.nextInt(1000)))";
    assert_eq!(ran(&[], effects).out, ran(&["--no-hints"], effects).out);
    // On the one real record, none of these is ever called.
    let endless = [
        "parallelize(List(1)).reduce((a, b) => { while (a != b) {}; a })",
        "def spin(a: Int, b: Int): Int = spin(b, a)\nparallelize(List(1)).reduce(spin)",
        "def fork(a: Int, b: Int): Int = if (a == 0) b else fork(a - 1, b) - fork(a - 1, a)\nparallelize(List(1)).reduce(fork)",
        "parallelize(List(1)).reduce((a, b) => (1 to a * 1000000000).count(_ % 3 == b))",
        "parallelize(List(1)).reduce((a, b) => { System.exit(3); a })",
    ];
    when_checked_or_run("", &[], &endless);
}

#[test]
fn grouping_only_to_reduce() {
    let firing = [
        "pairs | groupByKey | mapValues sum",
        "pairs.groupByKey().map { case (k, vs) => (k, vs.sum / vs.size) }",
        "val groups = pairs.groupByKey()\ngroups.map(p => (p._1, p._2.map(_ * 2).max))",
        "nums | groupBy _ % 2 | map (key, value.size)",
    ];
    let silent = [
        "pairs | groupByKey | mapValues sorted",
        "pairs.groupByKey().mapValues(vs => vs.sorted.apply(vs.size / 2))",
        "pairs.groupByKey().map(p => (p, p._2.sum))",
        "val groups = pairs.groupByKey()\ngroups.mapValues(_.sum).count + groups.mapValues(_.head).count",
        "pairs | partitionBy HashPartitioner(2) | groupByKey | mapValues sum",
    ];
    when_checked_or_run("shuffles every value", &firing, &silent);
}

#[test]
fn a_map_that_loses_a_needed_partitioner() {
    let firing = [
        "pairs | partitionBy HashPartitioner(3) | map { case (k, v) => (k, v + 1) } | reduceByKey +",
        "pairs.reduceByKey(_ + _).map(p => (p._1, p._2 * 2)).filter(_._2 > 0).groupByKey()",
    ];
    let silent = [
        "pairs | partitionBy HashPartitioner(3) | mapValues _ + 1 | reduceByKey +",
        "pairs | reduceByKey + | map { case (k, v) => (v, k) } | reduceByKey +",
        "pairs | reduceByKey + | map { case (k, v) => (k, v + k) } | reduceByKey +",
        "pairs | reduceByKey + | map { case (k, v) => (k, v + 1) } | sortByKey",
        "pairs.reduceByKey(_ + _).map(p => (p._1, p._2 + 1)).reduceByKey(_ + _, 5)",
        "pairs | map { case (k, v) => (k, v + 1) } | reduceByKey +",
    ];
    when_checked_or_run("loses the partitioner", &firing, &silent);
    let in_a_loop =
        "var r = pairs | reduceByKey +\nfor (_ <- 1 to 3) r = r.map(p => (p._1, p._2 + 1)).join(pairs).mapValues(_._1)";
    when_run("so `join` shuffles again", &[in_a_loop], &[]);
}

#[test]
fn an_rdd_computed_twice() {
    let firing = [
        "val r = parallelize(1 to 1000).map(_ + 1)\nr.count + r.max + r.min",
        "val r = textFile(\"lines.txt\") | flatMap split\nr.count\nr.foreach(println)",
        "val r = parallelize(1 to 1000).keyBy(_ % 7)\nr.reduceByKey(_ + _).join(r.reduceByKey(_ max _)).count",
    ];
    let silent = [
        "val r = parallelize(1 to 1000).map(_ + 1).cache()\nr.count + r.max",
        "val r = parallelize(1 to 1000)\nr.count + r.max",
        "val r = nums.map(_ + 1)\nr.count + r.max",
        "val r = parallelize(1 to 1000).map(_ + 1)\nr.first + r.count",
        "parallelize(1 to 1000).map(_ + 1).sortBy(n => -n).zipWithIndex.count",
        "val r = parallelize(1 to 1000).keyBy(_ % 7).reduceByKey(_ + _)\nr.count + r.count",
        "val r = parallelize(1 to 1000).map(_ + 1).cache()\nr.count + r.count\nr.unpersist()\nr.count",
    ];
    when_run("was computed twice", &firing, &silent);
}

#[test]
fn a_cache_never_reused() {
    let firing = ["nums.map(_ + 1).cache().count", "val r = pairs.cache().reduceByKey(_ + _)\nr.count + r.count"];
    let silent = [
        "val r = nums.map(_ + 1).cache()\nr.count + r.max",
        "val r = pairs.cache()\nr.join(r).count",
        "nums.map(_ + 1).cache().sortBy(n => n).count",
        "var r = nums\nfor (_ <- 1 to 3) { r = r.map(_ + 1).cache(); r.count }",
        "nums.cache().getStorageLevel",
    ];
    when_run("nothing read again", &firing, &silent);
}

#[test]
fn coalesce_asked_to_grow() {
    let silent = ["nums | coalesce 1", "nums | coalesce 2", "nums.coalesce(4, shuffle = true)"];
    when_run("the count stays 2", &["nums | coalesce 4"], &silent);
}

#[test]
fn repartitioning_twice() {
    let firing =
        ["nums | repartition 4 | repartition 3", "val r = pairs.coalesce(4, true)\nr.partitionBy(HashPartitioner(2))"];
    let silent = [
        "nums | repartition 4 | map _ + 1 | repartition 1",
        "val r = nums.repartition(4)\nr.count + r.repartition(2).count",
    ];
    when_checked_or_run("is wasted", &firing, &silent);
}

#[test]
fn an_accumulator_in_a_recomputed_step() {
    let with =
        |rest| format!("val n = longAccumulator\ndef seen(x: Int) = {{ n.add(1); x }}\nval r = nums.map(seen)\n{rest}");
    let firing = ["r.count + r.count", "r.first + r.count", "r.sortBy(x => x).count"].map(with);
    let silent = ["r.count", "r.cache()\nr.count + r.count", "for (_ <- 1 to 2) nums.foreach(n.add)"].map(with);
    when_run("accumulator twice", &firing.each_ref().map(String::as_str), &silent.each_ref().map(String::as_str));
    when_run("", &[], &["val r = nums.map(x => { println(x); x })\nr.count + r.count"]);
}

#[test]
fn a_skewed_key() {
    let with = |rest| format!("val hot = parallelize(1 to 50000, 4).keyBy(n => if (n % 10 == 0) n else 7)\n{rest}");
    let firing = ["hot.groupByKey().count", "hot.join(parallelize(List((7, 0)))).count"].map(with);
    let silent = [
        "hot.reduceByKey(_ + _).count",
        "hot.repartition(3).count",
        "hot.groupByKey(1).count",
        "hot.map(p => ((p._1, p._2 % 64), p._2)).groupByKey().count",
        "hot.keyBy(_._2 % 2).groupByKey(8).count",
        "hot.keyBy(_._2 * 4).groupByKey().count",
    ]
    .map(with);
    when_run("the key 7 brings about", &firing.each_ref().map(String::as_str), &silent.each_ref().map(String::as_str));
}

#[test]
fn a_separator_that_is_a_regex() {
    let firing = [r#"words | flatMap split(".")"#, r#"val bar = "|"; "a|b".split(bar, -1)"#];
    let silent = [r#"words | flatMap split("\\.")"#, "words | flatMap split('|')", r#""a|b".split("[|]")"#];
    when_checked_or_run("takes a regex", &firing, &silent);
}

#[test]
fn a_very_long_lineage() {
    let silent = [
        "var r = nums\nfor (_ <- 1 to 50) r = r.map(_ + 1)\nr.count",
        "var r = nums\nfor (i <- 1 to 1000) { r = r.map(_ + 1); if (i % 50 == 0) r.localCheckpoint().count }",
        "for (_ <- 1 to 1000) nums.map(_ + 1)",
    ];
    when_run("steps long", &["var r = nums\nfor (_ <- 1 to 1000) r = r.map(_ + 1).filter(_ > 0)\nr.count"], &silent);
}

#[test]
fn a_checkpoint_without_a_cache() {
    let with = |rest| {
        format!("setCheckpointDir(\"saved\")\nval r = parallelize(1 to 500).map(_ + 1)\n{rest}\nr.count + r.count")
    };
    let silent = ["r.cache().checkpoint()", "r.checkpoint()\nr.cache()", "r.localCheckpoint()"].map(with);
    when_run("since it is not cached", &[&with("r.checkpoint()")], &silent.each_ref().map(String::as_str));
}

#[test]
fn lists_as_keys() {
    let firing = [
        "words | map split | map pair | reduceByKey +",
        "val all = words.map(_.split(\" \"))\nall.map(w => (w, 1)).countByKey()",
        "words | map split | countByValue",
    ];
    let silent = [
        "words | flatMap split | map pair | reduceByKey +",
        "words.map(_.split(\" \")).map(f => (f(0), 1)).reduceByKey(_ + _)",
    ];
    when_checked_or_run("are whole lists", &firing, &silent);
}

#[test]
fn a_def_hidden_by_a_method() {
    let firing = ["def first(r) = r | top 1\nnums | first", "def take(r: RDD[Int], n: Int) = r | top n\nnums | take 2"];
    let silent = [
        "def best(r) = r | top 1\nnums | best",
        "def first(r) = r | first\nfirst(nums)",
        "def count(line: String) = line.length\nwords | map count | count",
        "def sum(a, b) = a + b\npairs | reduceByKey sum | values | sum",
        "def first(line) = line.head\nwords | map first | first",
    ];
    when_checked_or_run("hides the `def` at job.rdd:2", &firing, &silent);
}

#[test]
fn a_place_is_hinted_once_and_a_rule_only_a_few_times() {
    when_run("job.rdd:2: `fold(i)(_ + _)`", &["for (i <- 1 to 100) nums.fold(i)(_ + _)"], &[]);
    assert_eq!(hints(&[], &"nums.reduce(_ - _)\n".repeat(50)).len(), 3);
}

#[test]
fn no_hints_silences_them_and_changes_nothing_else() {
    let (with, without) = (ran(&[], "nums | fold 10, +"), ran(&["--no-hints"], "nums | fold 10, +"));
    assert_eq!((with.out.as_str(), with.err.lines().count()), ("66\n", 2));
    assert_eq!((without.out.as_str(), without.err.as_str()), ("66\n", ""));
    assert_eq!(ran(&["check", "--no-hints"], "nums | fold 10, +").err, "");
}

#[test]
fn stats_reports_each_job_on_standard_error() {
    let script = "textFile(\"lines.txt\") | count\nparallelize(1 to 50000) | keyBy _ % 4 / 3 | groupByKey | count";
    let ran = ran(&["--stats", "--no-hints"], script);
    assert_eq!(ran.out, "2\n2\n");
    let wanted = [
        "job 0: count at job.rdd:2, 1 stage, ",
        "read 2 records (6 B)",
        "job 1: ",
        "shuffled 50,000 records (",
        "by a sample: 0 (7",
    ];
    wanted.iter().for_each(|text| assert!(ran.err.contains(text), "{text}\n{}", ran.err));
}
