//! Parquet files as other programs write them.

use std::sync::Arc;

use arrow_array::types::{IntervalDayTime, TimestampMillisecondType};
use arrow_array::*;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::LogicalType;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::{SchemaDescriptor, Type as ParquetType};

use super::tables::run;
use super::{Folder, assert_fails, assert_mentions, assert_prints};

const SPARK_SCHEMA: &str = "org.apache.spark.sql.parquet.row.metadata";

fn share(array: impl Array + 'static) -> ArrayRef {
    Arc::new(array)
}

fn create_struct(fields: &[(&str, ArrayRef)]) -> ArrayRef {
    share(StructArray::try_from(fields.to_vec()).unwrap())
}

fn encode(columns: &[(&str, ArrayRef)], options: ArrowWriterOptions) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns.to_vec()).unwrap();
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), batch.schema(), options).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

/// With Arrow's schema in the footer, as pandas and Polars write.
fn write_file(folder: &Folder, name: &str, columns: &[(&str, ArrayRef)]) {
    folder.write(name, encode(columns, ArrowWriterOptions::new()));
}

/// Options for a footer that has only these keys and values.
fn create_options(metadata: &[(&str, &str)]) -> ArrowWriterOptions {
    let entries = metadata.iter().map(|&(key, value)| KeyValue::new(key.into(), value.to_owned())).collect();
    let properties = WriterProperties::builder().set_key_value_metadata(Some(entries)).build();
    ArrowWriterOptions::new().with_properties(properties).with_skip_arrow_metadata(true)
}

/// 2024-02-29T16:00Z.
const INSTANT_SECONDS: i64 = 1_709_222_400;

fn create_instants(zone: &str) -> ArrayRef {
    share(TimestampMillisecondArray::from(vec![1000 * INSTANT_SECONDS]).with_timezone(zone))
}

#[test]
fn a_timestamp_is_read_in_its_named_zone() {
    let folder = Folder::new();
    let columns = [
        ("named", create_instants("Asia/Shanghai")),
        ("nested", create_struct(&[("at", create_instants("+05:30"))])),
        ("seconds", share(TimestampSecondArray::from(vec![INSTANT_SECONDS]).with_timezone("America/New_York"))),
        ("local", share(ListArray::from_iter_primitive::<TimestampMillisecondType, _, _>([Some([Some(0)])]))),
    ];
    write_file(&folder, "t.parquet", &columns);
    let expected = "(2024-03-01T00:00,(2024-02-29T21:30),2024-02-29T11:00,List(1970-01-01T00:00))";
    assert_prints(&folder, r#"tableFile("t.parquet")"#, expected);
    let expected = "(2024-03-01T01:00,(2024-03-01T01:00),2024-03-01T01:00,List(1970-01-01T00:00))";
    assert_prints(&folder, r#"tableFile("t.parquet", zone = "Asia/Tokyo")"#, expected);

    let pandas = r#"{"columns": [{"field_name": "at", "metadata": {"timezone": "Asia/Shanghai"}}]}"#;
    folder.write("pandas.parquet", encode(&[("at", create_instants("UTC"))], create_options(&[("pandas", pandas)])));
    assert_prints(&folder, r#"tableFile("pandas.parquet") | map at"#, "2024-03-01T00:00");
}

#[test]
fn conflicting_and_unknown_zones_need_the_zone_option() {
    let folder = Folder::new();
    write_file(&folder, "t/a.parquet", &[("at", create_instants("Asia/Shanghai"))]);
    write_file(&folder, "t/b.parquet", &[("at", create_instants("Mars/Olympus"))]);
    for reader in ["tableFile", "tableFile[LocalDateTime]"] {
        assert_fails(&folder, &format!(r#"{reader}("t")"#), &["`at`", "t/a.parquet", "t/b.parquet", "zone ="]);
        assert_prints(&folder, &format!(r#"{reader}("t", zone = "UTC") | distinct | count"#), "1");
    }
    assert_fails(&folder, r#"tableFile("t/b.parquet")"#, &["t/b.parquet", "`at`", "Mars/Olympus", "zone ="]);
    assert_fails(&folder, r#"tableFile("t", zone = "Nowhere")"#, &["Nowhere", "not a time zone"]);
}

#[test]
fn a_duration_is_its_seconds_in_any_unit() {
    let folder = Folder::new();
    write_file(&folder, "t/a.parquet", &[("length", share(DurationSecondArray::from(vec![7200])))]);
    write_file(&folder, "t/b.parquet", &[("length", share(DurationMillisecondArray::from(vec![60_500])))]);
    write_file(&folder, "t/c.parquet", &[("length", share(DurationNanosecondArray::from(vec![-1_000_000_001])))]);
    let spark = r#"{"fields": [{"name": "length", "type": "interval day to second"}]}"#;
    let micros = [("length", share(Int64Array::from(vec![1_500_000])))];
    folder.write("t/d.parquet", encode(&micros, create_options(&[(SPARK_SCHEMA, spark)])));
    let interval = IntervalDayTimeArray::from(vec![IntervalDayTime::new(1, 250)]);
    write_file(&folder, "t/e.parquet", &[("length", share(interval))]);
    assert_prints(&folder, r#"tableFile("t") | map length"#, "7200\n60.500\n-1.000000001\n1.500000\n86400.250");
}

#[test]
fn an_interval_of_months_is_read_only_as_text() {
    let folder = Folder::new();
    write_file(&folder, "t.parquet", &[("term", share(IntervalYearMonthArray::from(vec![0, 14])))]);
    assert_fails(&folder, r#"tableFile("t.parquet")"#, &["t.parquet, row 2", "`term`", "types = (term = String)"]);
    assert_prints(
        &folder,
        r#"tableFile("t.parquet", types = (term = String)) | map term"#,
        "P0M0DT0.000S\nP14M0DT0.000S",
    );
}

#[test]
fn sparks_legacy_calendar_is_rebased() {
    // What Spark 4.3 stores for 0001-01-01 and 2020-05-06 with the legacy calendar, in the zone Asia/Shanghai.
    let micros = || TimestampMicrosecondArray::from(vec![-62_135_769_257_000_000, 1_588_723_200_000_000]);
    let columns =
        [("day", share(Date32Array::from(vec![-719_164, 18_388]))), ("at", share(micros().with_timezone("UTC")))];
    let folder = Folder::new();
    let write = |metadata: &[(&str, &str)]| folder.write("t.parquet", encode(&columns, create_options(metadata)));
    let version = |number| ("org.apache.spark.version", number);
    let expected = "(0001-01-01,0001-01-01T00:00)\n(2020-05-06,2020-05-06T00:00)";

    write(&[version("4.0.0"), ("org.apache.spark.legacyDateTime", ""), ("org.apache.spark.timeZone", "Asia/Shanghai")]);
    assert_prints(&folder, r#"tableFile("t.parquet")"#, expected);

    write(&[version("2.4.8")]);
    assert_prints(&folder, r#"tableFile("t.parquet") | map day"#, "0001-01-01\n2020-05-06");
    assert_fails(&folder, r#"tableFile("t.parquet")"#, &["t.parquet, row 1", "`at`", "legacy calendar", "zone ="]);
    let script = r#"tableFile("t.parquet", zone = "Asia/Shanghai") | map at"#;
    assert_prints(&folder, script, "0001-01-01T08:05:43\n2020-05-06T08:00");

    write(&[version("3.0.0")]);
    assert_prints(&folder, r#"tableFile("t.parquet") | map day"#, "0000-12-30\n2020-05-06");
}

/// A dictionary of the names `a` and `b`.
const VARIANT_METADATA: &[u8] = &[1, 2, 0, 1, 2, b'a', b'b'];

fn create_binary(bytes: &[u8]) -> ArrayRef {
    share(BinaryArray::from(vec![bytes]))
}

/// Writes `value` in the column `s.v`, which only Spark's schema marks as a Variant.
fn write_variant(folder: &Folder, value: &[u8]) {
    let variant = create_struct(&[("metadata", create_binary(VARIANT_METADATA)), ("value", create_binary(value))]);
    let spark = r#"{"fields": [{"name": "s", "type": {"fields": [{"name": "v", "type": "variant"}]}}]}"#;
    folder.write(
        "t.parquet",
        encode(&[("s", create_struct(&[("v", variant)]))], create_options(&[(SPARK_SCHEMA, spark)])),
    );
}

#[test]
fn a_nested_variant_is_json() {
    let folder = Folder::new();
    for (value, json) in [
        (&[0][..], "null"),
        (&[4 << 2, 0xfe, 0xff], "-2"),
        (&[8 << 2, 2, 0xcf, 0x07, 0, 0], "19.99"),
        (&[11 << 2, 1, 0, 0, 0], r#""1970-01-02""#),
        (&[12 << 2, 1, 0, 0, 0, 0, 0, 0, 0], r#""1970-01-01T00:00:00.000001Z""#),
        (&[15 << 2, 2, 0, 0, 0, b'a', b'b'], r#""YWI=""#),
        (&[2, 2, 0, 1, 0, 2, 7, 1 << 2 | 1, b'"', 3, 1, 0, 1, 1 << 2], r#"{"a":"\"","b":[true]}"#),
    ] {
        write_variant(&folder, value);
        assert_prints(&folder, r#"tableFile("t.parquet") | map s.v"#, json);
    }
}

#[test]
fn a_malformed_variant_is_an_error() {
    // Both items of each array are the next array, which would double the text at every level.
    let overlapping = [[3, 2, 0, 0, 0].repeat(60), vec![0]].concat();
    let too_deep = [[3, 1, 0, 0].repeat(100_000), vec![0]].concat();
    let folder = Folder::new();
    for value in [&[][..], &[6 << 2, 1], &[63 << 2], &[2, 1, 9, 0, 1, 0], &overlapping, &too_deep] {
        write_variant(&folder, value);
        assert_fails(&folder, r#"tableFile("t.parquet")"#, &["t.parquet, row 1", "`s`", "Variant is malformed"]);
    }
}

#[test]
fn a_shredded_variant_is_reassembled() {
    let shredded = create_struct(&[("b", create_struct(&[("typed_value", share(Int64Array::from(vec![7])))]))]);
    let variant = create_struct(&[
        ("metadata", create_binary(VARIANT_METADATA)),
        ("value", create_binary(&[2, 1, 0, 0, 1, 1 << 2])),
        ("typed_value", shredded),
    ]);
    let children = "message v { required binary metadata; required binary value;
        required group typed_value { required group b { required int64 typed_value; } } }";
    let create_group = |name, fields| {
        ParquetType::group_type_builder(name).with_repetition(parquet::basic::Repetition::REQUIRED).with_fields(fields)
    };
    let group = create_group("v", parse_message_type(children).unwrap().get_fields().to_vec());
    let group = group.with_logical_type(Some(LogicalType::variant(Some(1)))).build().unwrap();
    let outer = create_group("s", vec![group.into()]).build().unwrap();
    let schema = SchemaDescriptor::new(create_group("root", vec![outer.into()]).build().unwrap().into());

    let folder = Folder::new();
    let options = create_options(&[]).with_parquet_schema(schema);
    folder.write("t.parquet", encode(&[("s", create_struct(&[("v", variant)]))], options));
    assert_prints(&folder, r#"tableFile("t.parquet") | map s.v"#, r#"{"a":true,"b":7}"#);
}

#[test]
fn an_unknown_or_inapplicable_logical_type_is_ignored() {
    let columns = [("text", share(StringArray::from(vec!["a"]))), ("n", share(Int32Array::from(vec![7])))];
    let bytes = encode(&columns, create_options(&[]));
    let folder = Folder::new();

    // In Thrift: the end of the element `n`, and then a logical type of UUID, or of the undefined member 100.
    let insert_after_name = |logical_type: &[u8]| {
        let end = bytes.windows(4).position(|window| window == b"\x18\x01n\0").unwrap() + 3;
        let (body, tail) = bytes.split_at(bytes.len() - 8);
        let footer_length = u32::from_le_bytes(*tail.first_chunk().unwrap()) + logical_type.len() as u32;
        [&body[..end], logical_type, &body[end..], &footer_length.to_le_bytes(), b"PAR1"].concat()
    };
    // The last also has the older annotation DATE, which still applies.
    for (logical_type, expected) in [
        (&[0x6c, 0xec, 0, 0][..], "(a,7)"),
        (&[0x6c, 0x0c, 0xc8, 0x01, 0, 0], "(a,7)"),
        (&[0x25, 12, 0x4c, 0x0c, 0xc8, 0x01, 0, 0], "(a,1970-01-08)"),
    ] {
        folder.write("t.parquet", insert_after_name(logical_type));
        assert_prints(&folder, r#"tableFile("t.parquet")"#, expected);
    }
}

#[test]
fn an_enum_is_text_and_bytes_may_be_signed() {
    let schema = parse_message_type("message m { required binary kind (ENUM); required binary data; }").unwrap();
    let options = create_options(&[]).with_parquet_schema(SchemaDescriptor::new(schema.into()));
    let folder = Folder::new();
    folder.write("t.parquet", encode(&[("kind", create_binary(b"RED")), ("data", create_binary(&[255]))], options));
    assert_prints(&folder, r#"tableFile("t.parquet")"#, "(RED,List(255))");

    let script =
        folder.write("read.scala", r#"tableFile[(String, Array[Byte])]("t.parquet").foreach(r => println(r._2(0)))"#);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rdd"));
    assert_eq!(command.arg(script).current_dir(folder.path("")).output().unwrap().stdout, b"-1\n");
}

fn write_evolved_files(folder: &Folder) {
    let create_ints = |value: i64| share(Int64Array::from(vec![value]));
    let old = [
        ("id", share(Int32Array::from(vec![1]))),
        ("x", create_ints(1)),
        ("f", share(Float32Array::from(vec![1.5]))),
        ("price", create_ints(3)),
        ("home", create_struct(&[("a", create_ints(1)), ("b", create_ints(2))])),
    ];
    let new = [
        ("note", share(StringArray::from(vec!["late"]))),
        ("home", create_struct(&[("c", create_ints(5)), ("b", create_ints(4)), ("a", create_ints(3))])),
        ("price", share(Decimal128Array::from(vec![1999]).with_precision_and_scale(9, 2).unwrap())),
        ("f", share(Float64Array::from(vec![0.1]))),
        ("x", share(Float64Array::from(vec![2.5]))),
        ("ID", create_ints(1 << 40)),
    ];
    write_file(folder, "t/a.parquet", &old);
    write_file(folder, "t/b.parquet", &new);
}

#[test]
fn files_may_differ_by_added_fields_field_order_and_wider_numbers() {
    let folder = Folder::new();
    write_evolved_files(&folder);
    let expected = "(1,1.0,1.5,3,(1,2,None),None)\n(1099511627776,2.5,0.1,19.99,(3,4,Some(5)),Some(late))";
    assert_prints(&folder, r#"tableFile("t")"#, expected);
    assert_prints(&folder, r#"tableFile("t") | map note"#, "None\nSome(late)");
    assert_prints(&folder, r#"case class R(note: Option[String]); tableFile[R]("t")"#, "R(None)\nR(Some(late))");
    assert_fails(&folder, r#"case class R(note: String); tableFile[R]("t")"#, &["t/a.parquet", "Option[String]"]);

    let misspelt = run(&folder, &[], r#"case class R(notes: Option[String]); tableFile[R]("t") | count"#);
    assert_mentions(&misspelt.unwrap(), &["finds no `notes`", "did you mean `note`?"]);
}

#[test]
fn incompatible_schemas_are_an_error_with_a_working_fix() {
    let folder = Folder::new();
    let large = share(Int64Array::from(vec![(1 << 53) + 1]));
    write_file(&folder, "a.parquet", &[("x", large.clone())]);
    write_file(&folder, "b.parquet", &[("x", share(Float64Array::from(vec![0.5])))]);
    write_file(&folder, "c.parquet", &[("x", share(StringArray::from(vec!["text"])))]);
    write_file(&folder, "d.parquet", &[("renamed", large)]);

    assert_fails(&folder, r#"tableFile("{a,b}.parquet")"#, &["a.parquet, row 1", "types = (x = BigDecimal)"]);
    assert_prints(&folder, r#"tableFile("{a,b}.parquet", types = (x = BigDecimal)) | map x"#, "9007199254740993\n0.5");
    assert_fails(&folder, r#"tableFile("{a,c}.parquet")"#, &["Int in a.parquet", "String in c.parquet", "x = String"]);
    assert_prints(&folder, r#"tableFile("{a,c}.parquet", types = (x = String)) | map x"#, "9007199254740993\ntext");
    assert_fails(&folder, r#"tableFile("{a,d}.parquet")"#, &["only a.parquet has `x`", "only d.parquet has `renamed`"]);
}
