//! Saving files.

use super::Cost::Action;
use super::actions::take;
use super::files::check_separator;
use super::{Call, Operator, bad_argument};
use rdd_builtins::{Quirk, declare};
use rdd_core::data::Value;
use rdd_core::errors::Result;
use rdd_core::message;
use rdd_io::{Compression, CsvStyle, Format, Save, SaveFormat, SaveOptions};
use rdd_plan::{Node, Op, Role};

pub static OPERATORS: &[Operator] = declare! {
    "RDD[A].saveAsTextFile(path: String, single: Boolean = false, overwrite: Boolean = false, \
     compression: String = _): Unit",
    "Writes a folder with one file of lines for each partition, or a `single` file. It appears whole or not at all. \
     `compression` is \"gzip\", \"bzip2\" or \"zstd\".",
    "parallelize(1 to 3).saveAsTextFile(\"numbers\")\ntextFile(\"numbers/part-00001\") | collect" => "List(2, 3)",
    Action.of(|call| save(call, Format::TEXT.into())).lasting().role(Role::Saves).for_lists_too().with(Quirk::PrintsItems);

    "RDD[A].saveAsCsv(path: String, single: Boolean = false, overwrite: Boolean = false, compression: String = _, \
     header: Boolean = true, sep: String | Char = \",\", markFormulas: Boolean = true): Unit",
    "Writes CSV with a column for each field. Text that a spreadsheet would compute gets a `'` before it, unless \
     `markFormulas` is false.",
    "parallelize(List((\"a\", 1))).saveAsCsv(\"pairs.csv\", single = true)\ntextFile(\"pairs.csv\") | collect"
        => "List(_1,_2, a,1)",
    Action.of(save_as_csv).lasting().role(Role::Saves).for_lists_too().with(Quirk::Stores);

    "RDD[A].saveAsJson(path: String, single: Boolean = false, overwrite: Boolean = false, compression: String = _): Unit",
    "Writes each element as one line of JSON.",
    "parallelize(List((\"a\", 1))).saveAsJson(\"pairs\")\ntextFile(\"pairs\") | first" => "[\"a\",1]",
    Action.of(|call| save(call, Format::JSON.into())).lasting().role(Role::Saves).for_lists_too().with(Quirk::Stores);

    "RDD[A].saveAsObjectFile(path: String, single: Boolean = false, overwrite: Boolean = false, \
     compression: String = _): Unit",
    "Writes records in rdd's own format, with their type.",
    "parallelize(List((1, 2.5))).saveAsObjectFile(\"pairs\")\nobjectFile[(Int, Double)](\"pairs\") | first" => "(1,2.5)",
    Action.of(|call| save(call, Format::OBJECT.into())).lasting().role(Role::Saves).for_lists_too().with(Quirk::Stores);
};

fn save_as_csv(call: &mut Call) -> Result<Value> {
    let style = CsvStyle {
        separator: call.named("sep").to_string(),
        header: call.named("header").bool(),
        marks_formulas: call.named("markFormulas").bool(),
        columns: Vec::new(),
    };
    check_separator(&style.separator, Some(b'"'))?;
    save(call, SaveFormat::for_csv(style))
}

pub(super) fn save(call: &mut Call, mut format: SaveFormat) -> Result<Value> {
    if format.format.is_container() {
        format.config.codec = call.given("compression").map(Value::to_string);
    }
    format.config.decimal_scale = call.given("decimalScale").map(Value::int);
    if format.config.decimal_scale.is_some() && format.format != Format::PARQUET {
        return Err(bad_argument(message!("`decimalScale` applies only to Parquet files"))
            .help(message!("to set the digits of a column in another format, use `setScale`")));
    }
    if let Some(row_limit) = format.format.get_driver_row_limit() {
        return save_from_driver(call, format, row_limit);
    }
    let Some(mut save) = begin_save(call, format.clone())? else {
        call.run(call.this(), rdd_engine::Action::Count)?;
        let (path, is_single) = (call.named("path").str(), call.given("single").is_none_or(Value::bool));
        call.driver.audience.iter().for_each(|audience| audience.would_save(path, is_single));
        return Ok(Value::Unit);
    };
    let (rows, format) =
        call.driver.fit_format(&call.origin, call.args[0].clone(), &call.site.arg_types[0].args[0], format)?;
    save.set_format(format)?;
    call.driver.save(&call.origin, &Node::of(&rows), save).map(Value::from)
}

fn save_from_driver(call: &mut Call, format: SaveFormat, row_limit: usize) -> Result<Value> {
    let save = begin_save(call, format)?;
    // One extra row lets the writer report that the limit is exceeded.
    let rows = take(call, row_limit + 1)?;
    save.map_or(Ok(()), |save| save.commit_rows(&rows)).map(Value::from)
}

/// A rehearsal saves nothing.
fn begin_save(call: &Call, format: SaveFormat) -> Result<Option<Save>> {
    let codec = call.given("compression").filter(|_| !format.format.is_container());
    let options = SaveOptions {
        single: call.given("single").is_none_or(Value::bool),
        overwrite: call.named("overwrite").bool(),
        compression: codec.map(|name| Compression::named(name.str())).transpose()?,
        is_checkpoint: false,
    };
    if call.driver.is_rehearsing() {
        return Ok(None);
    }
    let lineage = call.driver.engine.catalog.lineage(&call.this());
    let inputs: Vec<_> = lineage
        .iter()
        .flat_map(|node| if let Op::Read(input) = &node.op { input.files() } else { Vec::new() })
        .collect();
    Save::begin(
        &call.driver.engine.platform,
        call.named("path").str(),
        format,
        call.element().clone(),
        options,
        &inputs,
    )
    .map(Some)
}
