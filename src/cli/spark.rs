//! `--master`, and the subcommand that Spark's executors run.

use super::arguments::Arguments;
use super::run_code;
use crate::interpret::Options;
use rdd_cluster::{Bridge, Config, Worker};
use rdd_core::errors::{Error, Result};
use rdd_core::language::foreign;
use rdd_core::message;

pub fn run_on(master: String, arguments: Arguments, mut options: Options) -> Result<u8> {
    let binary = std::env::current_exe()
        .map_err(|cause| Error::new(message!("cannot find rdd's own binary: {cause}", cause = foreign(&cause))))?;
    let task_bytes = arguments.running.memory.unwrap_or(Config::TASK_BYTES);
    let bridge = Bridge::start(Config { master, conf: arguments.running.conf.clone(), task_bytes, binary })?;
    options.platform.remote = Some(bridge.file_system());
    options.cluster = Some(bridge.clone());

    let status = run_code(arguments, options);
    // A session is never dropped, so nothing else would wait for Spark to stop.
    bridge.stop();
    status
}

pub fn work() -> Result<u8> {
    Worker::start()?.serve().map(|()| 0)
}
