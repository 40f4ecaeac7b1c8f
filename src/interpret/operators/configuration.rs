//! What the methods of a SparkConf and of a Builder do, and how a context comes to go by one.
//!
//! In Scala mode a setting counts once a context starts with it. Elsewhere `sc` is there already, so it counts at once.

use super::Call;
use crate::interpret::Driver;
use crate::interpret::configuration::Configuration;
use rdd_builtins::spark::partition_count;
use rdd_core::data::Value;
use rdd_core::errors::{Error, Result};
use rdd_core::language::Message;

pub fn empty(call: &mut Call) -> Result<Value> {
    Ok(kept(call, Configuration::default()))
}

pub fn copy_of_current(call: &mut Call) -> Result<Value> {
    Ok(kept(call, call.driver.context.current.clone()))
}

fn kept(call: &mut Call, configuration: Configuration) -> Value {
    let all = &mut call.driver.context.configurations;
    all.push(configuration);
    Value::opaque("SparkConf", [(all.len() - 1).into()])
}

fn place_of(configuration: &Value) -> usize {
    configuration.field(1).int() as usize
}

/// A copy of the argument of this name. One that is left out has no settings.
pub fn given(call: &Call, name: &str) -> Configuration {
    let all = &call.driver.context.configurations;
    call.given(name).and_then(|value| all.get(place_of(value))).cloned().unwrap_or_default()
}

pub fn get(call: &mut Call) -> Result<Value> {
    let key = call.named("key");
    let setting = given(call, "this").get(key.str()).map(Value::from);
    setting
        .or_else(|| call.given("default").cloned())
        .ok_or_else(|| Error::thrown("NoSuchElementException", Message::verbatim(key)))
}

pub fn contains(call: &mut Call) -> Result<Value> {
    Ok(given(call, "this").get(call.named("key").str()).is_some().into())
}

pub fn all(call: &mut Call) -> Result<Value> {
    Ok(given(call, "this").pairs().map(|(key, value)| Value::pair(key.into(), value.into())).collect())
}

pub fn set(call: &mut Call) -> Result<Value> {
    note(call, call.arg("key").str(), "value")
}

pub fn set_if_missing(call: &mut Call) -> Result<Value> {
    if contains(call)?.bool() { Ok(call.arg("this")) } else { set(call) }
}

pub fn set_all(call: &mut Call) -> Result<Value> {
    change(call, given(call, "conf"))
}

/// Keeps an argument as a setting.
pub fn note(call: &mut Call, key: &str, argument: &str) -> Result<Value> {
    let mut setting = Configuration::default();
    setting.set(key, &call.named(argument).to_string());
    change(call, setting)
}

fn change(call: &mut Call, settings: Configuration) -> Result<Value> {
    let this = call.arg("this");
    if !call.driver.engine.settings.is_scala {
        adopt(call.driver, settings.clone())?;
    }
    if let Some(own) = call.driver.context.configurations.get_mut(place_of(&this)) {
        own.set_all(settings);
    }
    Ok(this)
}

/// In Scala mode the context is a new one, and has no other settings.
pub fn adopt(driver: &mut Driver, settings: Configuration) -> Result<()> {
    let context = &mut driver.context;
    let (mut current, unless_set) = if driver.engine.settings.is_scala {
        (Configuration::default(), *context.outer_parallelism.get_or_insert(driver.parallelism))
    } else {
        (context.current.clone(), driver.parallelism)
    };
    current.set_all(settings);

    let checked = |count: Option<i64>| count.map(|count| partition_count(&Value::Int(count))).transpose();
    let (parallelism, threads) = (checked(current.parallelism())?, checked(current.threads())?);
    driver.parallelism = parallelism.or(threads).unwrap_or(unless_set);
    context.current = current;
    Ok(())
}
