//! The wrapping of a Spark program, accepted so that a homework file runs whole. Only the parallelism changes an answer.

use super::Cost::Free;
use super::configuration::{self, get, given, note, set, set_if_missing};
use super::{Call, Operator};
use crate::interpret::configuration::{APP_NAME, Configuration, MASTER};
use crate::interpret::driver::Phase;
use rdd_builtins::declare;
use rdd_core::data::Value;
use rdd_core::errors::{Error, Result};
use rdd_core::message;

pub static OPERATORS: &[Operator] = declare! {
    "SparkConf(loadDefaults: Boolean = true): SparkConf",
    "A configuration. Of its settings, only the master and the parallelism change anything.",
    "val sc = new SparkContext(new SparkConf().setAppName(\"demo\"))\nsc.parallelize(1 to 3).count()" => "3",
    Free.of(configuration::empty);

    "SparkConf.setMaster(master: String): SparkConf",
    "`local[4]` sets the default parallelism to 4, and `local` to 1. Any other master leaves it as it is.",
    "new SparkConf().setMaster(\"local[4]\")\ndefaultParallelism" => "4", Free.of(|call| note(call, MASTER, "master"));

    "SparkConf.setAppName(name: String): SparkConf", "", "" => "", Free.of(|call| note(call, APP_NAME, "name"));
    "SparkConf.registerKryoClasses(classes: List[Class]): SparkConf", "", "" => "", Free.of(unchanged);
    "SparkConf.setExecutorEnv(key: String, value: String): SparkConf", "", "" => "", Free.of(unchanged);
    "SparkConf.contains(key: String): Boolean", "", "" => "", Free.of(configuration::contains);
    "SparkConf.get(key: String, default: String = _): String", "", "" => "", Free.of(get);
    "SparkConf.getAll: Array[(String, String)]", "", "" => "", Free.of(configuration::all);
    "SparkConf.set(key: String, value: String): SparkConf", "", "" => "", Free.of(set);
    "SparkConf.setIfMissing(key: String, value: String): SparkConf", "", "" => "", Free.of(set_if_missing);
    "SparkConf.setSparkHome(home: String): SparkConf", "", "" => "", Free.of(unchanged);
    "SparkConf.setJars(jars: List[String]): SparkConf", "", "" => "", Free.of(unchanged);
    "SparkContext(conf: SparkConf = _): SparkContext", "", "" => "",
    Free.of(|call| start_anew(call, given(call, "conf")));
    "SparkContext(master: String, appName: String, conf: SparkConf = _): SparkContext", "", "" => "",
    Free.of(start_at);
    "SparkContext(master: String, appName: String, sparkHome: Any, jars: List[String] = _): SparkContext", "", "" => "",
    Free.of(start_at);
    "static SparkContext.getConf: SparkConf", "", "" => "", Free.of(configuration::copy_of_current);
    "static SparkContext.master: String", "The master that was set, or else `local[n]` for the default parallelism.",
    "sc.master" => "local[2]", Free.of(|call| Ok(master(call).into()));
    "static SparkContext.appName: String", "", "" => "",
    Free.of(|call| Ok(call.driver.context.current.get(APP_NAME).unwrap_or("rdd").into()));
    "static SparkContext.isLocal: Boolean", "", "" => "", Free.of(|call| Ok(call.driver.engine.cluster.is_none().into()));
    "static SparkContext.isStopped: Boolean", "", "" => "", Free.of(|call| Ok((call.driver.context.phase == Phase::Stopped).into()));
    "static SparkContext.deployMode: String", "", "" => "", Free.of(|_| Ok("client".into()));
    "static SparkContext.applicationId: String", "", "" => "", Free.of(|_| Ok("local-0".into()));
    "static SparkContext.version: String", "", "" => "", Free.of(|_| Ok(concat!("rdd ", env!("CARGO_PKG_VERSION")).into()));
    "static SparkContext.setJobDescription(text: String): Unit", "", "" => "", Free.of(nothing);
    "static SparkContext.setJobGroup(group: String, text: String): Unit", "", "" => "", Free.of(nothing);
    "static SparkContext.addJar(path: String): Unit", "", "" => "", Free.of(nothing);
    "static SparkContext.addFile(path: String): Unit", "Lets `SparkFiles.get` find a file by its name.",
    "Try(sc.addFile(\"none.txt\")).isFailure" => "true", Free.of(add_file);
    "registerAccumulator(accumulator: A): Unit", "", "" => "", Free.of(register);
    "static SparkContext.getOrCreate(conf: SparkConf = _): SparkContext", "", "" => "",
    Free.of(|call| start(call, given(call, "conf")));
    "static SparkContext.stop(): Unit", "", "" => "", Free.of(stop);
    "RDD[A].sparkContext: SparkContext", "", "" => "", Free.of(nothing);
    "RDD[A].context: SparkContext", "", "" => "", Free.of(nothing);

    "static SparkSession.builder(): Builder", "", "" => "", Free.of(configuration::empty);
    "Builder.master(master: String): Builder", "", "" => "", Free.of(|call| note(call, MASTER, "master"));
    "Builder.appName(name: String): Builder", "", "" => "", Free.of(|call| note(call, APP_NAME, "name"));
    "Builder.enableHiveSupport(): Builder", "", "" => "", Free.of(unchanged);
    "Builder.config(conf: SparkConf): Builder", "", "" => "", Free.of(configuration::set_all);
    "Builder.config(key: String, value: A): Builder", "", "" => "", Free.of(set);
    "Builder.getOrCreate(): SparkSession", "", "" => "", Free.of(|call| start(call, given(call, "this")));
    "static SparkSession.sparkContext: SparkContext", "", "" => "", Free.of(nothing);
    "static SparkSession.stop(): Unit", "", "" => "", Free.of(stop);
    "static SparkSession.close(): Unit", "", "" => "", Free.of(stop);
    "static SparkSession.read: Reader", "", "" => "", Free.of(nothing);
    "Reader.textFile(path: String): Dataset", "", "" => "", Free.of(|call| Ok(call.arg("path")));
};

fn nothing(_: &mut Call) -> Result<Value> {
    Ok(Value::Unit)
}

fn unchanged(call: &mut Call) -> Result<Value> {
    Ok(call.arg("this"))
}

fn master(call: &Call) -> String {
    call.driver.context.current.get(MASTER).map_or_else(|| format!("local[{}]", call.driver.parallelism), String::from)
}

/// As on Spark, a context that is running keeps its settings, and no other can start.
fn is_settled(call: &Call) -> bool {
    call.driver.context.phase == Phase::Started && call.driver.engine.settings.is_scala
}

fn start(call: &mut Call, wanted: Configuration) -> Result<Value> {
    if !is_settled(call) {
        configuration::adopt(call.driver, wanted)?;
    }
    call.driver.context.phase = Phase::Started;
    Ok(Value::Unit)
}

fn start_anew(call: &mut Call, wanted: Configuration) -> Result<Value> {
    if is_settled(call) {
        return Err(Error::thrown("SparkException", message!("Only one SparkContext should be running"))
            .help(message!("call `stop()` on the first, or use `SparkContext.getOrCreate`")));
    }
    start(call, wanted)
}

fn start_at(call: &mut Call) -> Result<Value> {
    let mut wanted = given(call, "conf");
    wanted.set(MASTER, call.named("master").str());
    wanted.set(APP_NAME, call.named("appName").str());
    start_anew(call, wanted)
}

fn stop(call: &mut Call) -> Result<Value> {
    call.driver.context.phase = Phase::Stopped;
    Ok(Value::Unit)
}

fn register(call: &mut Call) -> Result<Value> {
    let accumulator = call.arg("accumulator");
    call.driver.context.accumulators.push(accumulator);
    Ok(Value::Unit)
}

fn add_file(call: &mut Call) -> Result<Value> {
    let written = call.arg("path");
    let platform = &mut call.driver.engine.platform;
    let path = platform.local.absolute(written.str().as_ref()).ok().filter(|path| platform.local.exists(path));
    let missing = || Error::thrown("FileNotFoundException", message!("there is no file {written}", written));
    platform.added_files.push(path.ok_or_else(missing)?);
    Ok(Value::Unit)
}
