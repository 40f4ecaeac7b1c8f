//! Printing, the clock, and ending the script.

use std::sync::LazyLock;

use web_time::{Instant, SystemTime};

use super::format::Format;
use super::lift::{Compiled, written};
use crate::{Builtin, Effect, Host, RowForm, Run, Stream, declare, named};
use rdd_core::data::Value;
use rdd_core::errors::{Error, ErrorKind, Result};
use rdd_core::message;

const PRINT: Run = prints(|args, host| print(host, Stream::Out, args, ""));
const PRINTLN: Run = prints(|args, host| print(host, Stream::Out, args, "\n"));
const PRINTLN_ERR: Run = prints(|args, host| print(host, Stream::Err, args, "\n"));
const EXIT: Run = prints(named!(|[status], _| Err(Error::of(
    ErrorKind::Exit(status.int() as i32),
    message!("the script called exit")
))));

pub static BUILTINS: &[Builtin] = declare! {
    "println(x: Any): Unit", "Prints a value, and ends the line.", r#"println((1, "a"))"# => "(1,a)", PRINTLN;
    "println(): Unit", "Ends the line.", r#"print("a"); println()"# => "a", PRINTLN;
    "print(x: Any): Unit", "Prints a value, and stays on the line.", "print(1); println(2)" => "12", PRINT;
    "printf(format: String, args: Any*): Unit", "Prints `format.format(args)`.", r#"printf("%.1f%n", 2.25)"# => "2.3",
        prints(printf);
    "static err.println(x: Any): Unit", "Prints a line on standard error.", r#"System.err.println("careful"); 1"# => "1",
        PRINTLN_ERR;
    "static err.println(): Unit", "Ends the line on standard error.", "System.err.println(); 1" => "1", PRINTLN_ERR;
    "static err.print(x: Any): Unit", "Prints on standard error, and stays on the line.",
        r#"System.err.print(""); 1"# => "1",
        prints(|args, host| print(host, Stream::Err, args, ""));
    "static System.exit(status: Int): Unit", "Ends the script with this exit status.",
        "if (args.length > 9) System.exit(1); 2" => "2", EXIT;
    "static sys.exit(status: Int = 0): A", "Ends the script with this exit status.",
        "if (args.length > 9) sys.exit(1) else 2" => "2", EXIT;
    "static System.nanoTime(): Long", "A count of nanoseconds, for measuring how long something takes.",
        "val start = System.nanoTime(); System.nanoTime() >= start" => "true",
        Run::rows(|_, _| Ok(Value::Int(STARTED.elapsed().as_nanos() as i64))).effect(Effect::Ordered);
    "static System.currentTimeMillis(): Long", "Milliseconds since the start of 1970.",
        "System.currentTimeMillis() > 0" => "true",
        Run::rows(|_, _| Ok(Value::Int(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64)))
            .effect(Effect::Ordered);
    "static System.setProperty(name: String, value: String): Unit",
        "Does nothing. It lets a Spark program run unchanged.",
        r#"System.setProperty("hadoop.home.dir", "/"); 1"# => "1", Run::rows(|_, _| Ok(Value::Unit));
};

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

const fn prints(rows: RowForm) -> Run {
    Run::rows(rows).effect(Effect::Prints)
}

pub fn print(host: &mut dyn Host, stream: Stream, values: &[Value], ending: &str) -> Result<Value> {
    let mut text = String::new();
    values.iter().for_each(|value| value.print(&mut text));
    text.push_str(ending);
    host.print(stream, &text).map(Value::from)
}

fn printf(args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
    let [format, args_given] = named(args);
    let text = written(|out| Format::cached(format.str())?.write(out, args_given.fields()))?;
    host.print(Stream::Out, &text).map(Value::from)
}
