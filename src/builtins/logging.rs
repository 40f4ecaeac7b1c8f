//! The levels of log4j's loggers, for the prelude's `Logger`.

use super::{Builtin, Effect, Host, Run};
use crate::{declare, named};
use rdd_core::data::Value;
use rdd_core::errors::Result;

/// The root logger's level in Spark's default configuration.
const DEFAULT_LEVEL: &str = "INFO";

pub static BUILTINS: &[Builtin] = declare! {
    "setLoggerLevel(logger: String, level: String): Unit", "", "" => "", Run::rows(set_level).effect(Effect::Ordered);
    "findLoggerLevel(logger: String): String", "", "" => "", Run::rows(find_level).effect(Effect::Ordered);
};

fn set_level(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let [logger, level] = named(args);
    if let Some(platform) = host.platform(false) {
        platform.logger_levels.lock().insert(logger.str().into(), level.str().into());
    }
    Ok(Value::Unit)
}

/// A logger inherits the level of its nearest ancestor that has one: `a.b`, then `a`, then the root.
fn find_level(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let [logger] = named(args);
    let Some(platform) = host.platform(false) else { return Ok(DEFAULT_LEVEL.into()) };
    let levels = platform.logger_levels.lock();
    let ancestors = std::iter::successors(Some(logger.str()), |name| Some(name.rsplit_once('.')?.0));
    Ok(ancestors.chain([""]).find_map(|name| levels.get(name)).map_or(DEFAULT_LEVEL, String::as_str).into())
}
