//! What rdd saves as a table, it reads back with the same rows and types.

use parquet::file::reader::{FileReader, SerializedFileReader};

use super::tables::run;
use super::{Folder, assert_fails, assert_prints};

/// Saves the List `rows` under each of `names`, and compares the inferred table with it.
#[track_caller]
fn assert_round_trips(rows: &str, names: &[&str]) {
    let folder = Folder::new();
    let print_table = "table.describe.foreach(c => println((c.column, c.`type`))); table.foreach(println)";
    let expected = run(&folder, &[], &format!("val table = {rows}; {print_table}")).unwrap();
    for name in names {
        run(&folder, &[], &format!(r#"{rows}.saveAsTable("{name}")"#)).unwrap();
        let actual = run(&folder, &[], &format!(r#"val table = tableFile("{name}").collect(); {print_table}"#));
        assert_eq!(actual.as_ref(), Ok(&expected), "{name}");
    }
}

const TYPED_FORMATS: [&str; 2] = ["t.parquet", "t.xlsx"];

#[test]
fn rows_of_only_nulls_come_back() {
    let rows = r#"List(None, Some(1), None, Some(2), None, None).map(n => (n = n, text = n.map(_ + "\n\n\"x")))"#;
    assert_round_trips(rows, &["t.parquet", "t.xlsx", "t.csv", "t.jsonl"]);
    assert_round_trips("List((n = Option.empty[Int]), (n = Option.empty[Int]))", &TYPED_FORMATS);
}

#[test]
fn a_value_that_a_workbook_cannot_hold_does_not_change_its_columns_type() {
    let rows = r#"List(
        (n = 1, x = 1.0, price = BigDecimal("1.25"), big = BigInt(1), day = LocalDate.of(2024, 2, 29),
         at = LocalDateTime.parse("2024-02-29T00:00")),
        (n = 9007199254740993, x = Double.NaN, price = BigDecimal("1234567890123456.78"), big = BigInt(10).pow(30),
         day = LocalDate.of(1850, 1, 1), at = LocalDateTime.parse("2024-02-29T01:02:03.000004")),
        (n = -1, x = Double.NegativeInfinity, price = BigDecimal("0.01"), big = BigInt(-1),
         day = LocalDate.of(1900, 2, 28), at = LocalDateTime.parse("1899-12-31T23:59")))"#;
    assert_round_trips(rows, &TYPED_FORMATS);
}

#[test]
fn types_that_the_values_do_not_show_come_back() {
    let rows = r#"List(
        (label = "", code = "7", x = 1.0, f = 1.1.toFloat, n = Option(1), note = Option("NA"), flag = "true"),
        (label = "Total", code = "8", x = 2.0, f = 2.toFloat, n = Option(1), note = Option("a\rb\u0001"), flag = "false"))"#;
    assert_round_trips(rows, &TYPED_FORMATS);
    assert_round_trips(&format!("{rows}.take(0)"), &TYPED_FORMATS);
    assert_round_trips("List((set = Set(Option('a')), map = Map(1 -> Option(BigInt(2)))))", &["t.parquet"]);
}

#[test]
fn options_override_a_saved_workbooks_types() {
    let folder = Folder::new();
    run(&folder, &[], r#"List((code = "7", x = 1.0), (code = "8", x = 2.0)).saveAsTable("t.xlsx")"#).unwrap();
    assert_prints(&folder, r#"tableFile("t.xlsx", types = (code = Int), footer = 1) | map code + 1"#, "8");

    // A spreadsheet drops the archive's comment when it saves. The cells alone then decide.
    let mut bytes = std::fs::read(folder.path("t.xlsx")).unwrap();
    let comment_length = zip::ZipArchive::new(std::io::Cursor::new(&bytes)).unwrap().comment().len();
    bytes.truncate(bytes.len() - comment_length - 2);
    folder.write("edited.xlsx", [&bytes[..], &[0, 0]].concat());
    assert_prints(&folder, r#"tableFile("edited.xlsx") | map x"#, "1\n2");
}

#[test]
fn a_decimal_column_may_have_no_values() {
    let rows = "List((id = 1, price = Option.empty[BigDecimal]))";
    assert_round_trips(rows, &TYPED_FORMATS);
    assert_round_trips("List((price = BigDecimal(1), big = BigInt(1))).take(0)", &TYPED_FORMATS);
    assert_round_trips("List((prices = List.empty[BigDecimal], map = Map.empty[Int, BigDecimal]))", &["t.parquet"]);
    let script = format!(r#"parallelize({rows}, 3).saveAsParquet("t"); tableFile[(Int, Option[BigDecimal])]("t")"#);
    assert_prints(&Folder::new(), &script, "(1,None)");
}

fn read_scales(folder: &Folder, name: &str) -> Vec<i32> {
    let reader = SerializedFileReader::new(std::fs::File::open(folder.path(name)).unwrap()).unwrap();
    let columns = reader.metadata().file_metadata().schema_descr().columns();
    assert!(columns.iter().all(|column| column.type_precision() == 38));
    columns.iter().map(|column| column.type_scale()).collect()
}

#[test]
fn a_decimals_saved_scale_does_not_depend_on_the_rows() {
    let folder = Folder::new();
    let save = r#"List((price = BigDecimal("20"))).saveAsTable("t/a.parquet")
        List((price = BigDecimal("19.99")), (price = BigDecimal("0.49"))).saveAsTable("t/b.parquet")
        List((price = BigDecimal("20"), big = BigInt(1))).saveAsTable("option.parquet", decimalScale = 2)"#;
    run(&folder, &[], save).unwrap();
    assert_eq!([read_scales(&folder, "t/a.parquet"), read_scales(&folder, "t/b.parquet")], [[18], [18]]);
    assert_prints(&folder, r#"tableFile("t") | map price"#, "20\n19.99\n0.49");
    assert_eq!(read_scales(&folder, "option.parquet"), [2, 0]);

    let copy =
        r#"tableFile("option.parquet") | select cost = price, taxed = price * 1.075 | saveAsTable "copy.parquet""#;
    run(&folder, &[], copy).unwrap();
    assert_eq!(read_scales(&folder, "copy.parquet"), [2, 18]);
}

#[test]
fn a_decimal_is_never_rounded_and_the_suggested_scale_works() {
    for (number, help, scale) in [("1.0000000000000000001", "decimalScale = 19", 19), ("1E+25", "at most 12", 12)] {
        let (folder, rows) = (Folder::new(), format!(r#"val rows = List((price = BigDecimal("{number}")))"#));
        assert_fails(&folder, &format!(r#"{rows}; rows.saveAsParquet("t")"#), &["`price`", number, help]);
        let script = format!(
            r#"{rows}; rows.saveAsParquet("t", decimalScale = {scale}); tableFile[BigDecimal]("t") | map _ == rows.head.price"#
        );
        assert_prints(&folder, &script, "true");
    }
    assert_fails(&Folder::new(), r#"List(1).saveAsParquet("t", decimalScale = 39)"#, &["from 0 to 38"]);
    assert_fails(&Folder::new(), r#"List(1).saveAsTable("t.csv", decimalScale = 2)"#, &["only to Parquet"]);
}

#[test]
fn every_writer_takes_nulls_arrays_sequences_and_narrow_integers() {
    let script = r#"case class Home(city: String)
        case class Person(name: String, home: Home, bytes: Array[Byte], items: Iterable[Long], small: Short)
        val people = sc.parallelize(List(
          Person(null, Home("x"), Array[Byte](1, -2), scala.collection.mutable.ArrayBuffer(5000000000L), 3.toShort),
          Person("b", null, null, Vector(1L), 4.toShort)), 1)
        for (extension <- List("csv", "jsonl", "parquet", "xlsx")) people.saveAsTable("t." + extension)
        people.map(p => (p.name, p.home, p.small)).saveAsTextFile("text")
        people.map(p => p.copy(items = p.items.toVector)).saveAsObjectFile("objects")
        sc.objectFile[Person]("objects").saveAsJson("objects.jsonl", single = true)"#;
    let json = r#"{"name":null,"home":{"city":"x"},"bytes":[1,-2],"items":[5000000000],"small":3}
{"name":"b","home":null,"bytes":null,"items":[1],"small":4}"#;
    let csv = "name,home.city,bytes,items,small\n,x,\"[1,-2]\",[5000000000],3\nb,,,[1],4";

    for name in ["save.scala", "save.rdd"] {
        let folder = Folder::new();
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rdd"));
        let output = command.arg(folder.write(name, script)).current_dir(folder.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

        assert_prints(&folder, r#"textFile("text")"#, "(null,Home(x),3)\n(b,null,4)");
        assert_prints(&folder, r#"textFile("t.jsonl")"#, json);
        assert_prints(&folder, r#"textFile("objects.jsonl")"#, json);
        assert_prints(&folder, r#"textFile("t.csv")"#, csv);
        assert_eq!(run(&folder, &["--format", "json"], r#"tableFile("t.parquet")"#).unwrap().trim_end(), json);
        assert_eq!(run(&folder, &["--format", "csv"], r#"tableFile("t.xlsx")"#).unwrap().trim_end(), csv);
    }
}

#[test]
fn a_null_that_a_format_cannot_hold_is_an_error() {
    let folder = Folder::new();
    assert_fails(&folder, r#"List[(Int, Int)](null).saveAsParquet("t")"#, &["element is null", "filter"]);
    assert_fails(&folder, r#"List[Row](null).saveAsCsv("t")"#, &["element is null"]);
    assert_fails(&folder, r#"List[Json](null).saveAsTable("t.xlsx")"#, &["element is null"]);
    assert_fails(&folder, r#"List(Map((null: String) -> 1)).saveAsParquet("t")"#, &["null key"]);
    assert!(folder.names("").is_empty());
}
