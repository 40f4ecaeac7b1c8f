//! Partition directories, and the directories of table formats that have a transaction log.

use super::{Folder, assert_fails, assert_prints};

fn create_partitions(directories: &[&str]) -> Folder {
    let folder = Folder::new();
    directories.iter().for_each(|directory| drop(folder.write(&format!("t/{directory}/a.csv"), "n\n1\n")));
    folder
}

#[test]
fn partition_values_have_sparks_types() {
    for (directories, ty, values) in [
        (&["k=01", "k=2"][..], "Int", "1\n2"),
        (&["k=+5", "k=9999999999"], "Int", "5\n9999999999"),
        (&["k=1", "k=NULL"], "String", "1\nNULL"),
        (&["k=1", "k=NA"], "String", "1\nNA"),
        (&["k=1", "k=__HIVE_DEFAULT_PARTITION__"], "Option[Int]", "Some(1)\nNone"),
        (&["k=true"], "String", "true"),
        (&["k=1", "k=1.5"], "Double", "1.0\n1.5"),
        (&["k=1.5", "k=9999999999"], "String", "1.5\n9999999999"),
        (&["k=99999999999999999999"], "BigDecimal", "99999999999999999999"),
        (&["k=2024-01-02"], "LocalDate", "2024-01-02"),
        (&["k=2024-1-2"], "String", "2024-1-2"),
        (&["k=2024-01-02", "k=2024-01-03 03%3A04%3A05"], "LocalDateTime", "2024-01-02T00:00\n2024-01-03T03:04:05"),
        (&["k=01", "k=2024-01-02"], "String", "01\n2024-01-02"),
        (&["k=a%20b+c"], "String", "a b+c"),
        // Spark reads these as Doubles, which loses information.
        (&["k=1.1", "k=1.10"], "String", "1.1\n1.10"),
        (&["k=7d"], "String", "7d"),
    ] {
        let script = r#"val t = tableFile("t"); println(t.describe.last.`type`); t | map k"#;
        assert_prints(&create_partitions(directories), script, &format!("{ty}\n{values}"));
    }
}

#[test]
fn only_directories_below_the_written_path_are_columns() {
    let folder = create_partitions(&["a=1/_b=x", "a=1/.c=y", "a=1/_temporary"]);
    for (path, row) in [
        ("t", "(1,1,x)"),
        ("./t/", "(1,1,x)"),
        ("t/a=*", "(1,1,x)"),
        ("t/**", "(1,1,x)"),
        ("t/a=1", "(1,x)"),
        ("t/a=1/*/*.csv", "(1,x)"),
        ("t/a=1/_b=x", "(1)"),
        ("t/a=1/_b=x/a.csv", "(1)"),
    ] {
        assert_prints(&folder, &format!(r#"tableFile("{path}")"#), row);
    }
}

#[test]
fn options_and_case_classes_override_partition_types() {
    let folder = create_partitions(&["k=01", "k=NULL"]);
    assert_prints(&folder, r#"tableFile("t", na = "NULL") | map k"#, "Some(1)\nNone");
    assert_prints(&folder, r#"case class R(k: Option[Int], n: Int); tableFile[R]("t")"#, "R(Some(1),1)\nR(None,1)");
    assert_fails(&folder, r#"tableFile("t", types = (k = Int))"#, &["t/k=NULL/a.csv", "`k`", "types = (k = String)"]);

    let folder = create_partitions(&["k=01", "k=__HIVE_DEFAULT_PARTITION__"]);
    assert_fails(&folder, r#"case class R(k: String, n: Int); tableFile[R]("t")"#, &["`k`", "Option[String]"]);
    assert_prints(&folder, r#"tableFile("t", types = (k = Option[String])) | map k"#, "Some(01)\nNone");
}

#[test]
fn inconsistent_partition_directories_are_an_error() {
    assert_fails(&create_partitions(&["a=1", "a=2/b=3"]), r#"tableFile("t")"#, &["t/a=1/a.csv", "`b=...`"]);
    assert_fails(&create_partitions(&["a=1/a=2"]), r#"tableFile("t")"#, &["two values", "`a`"]);
}

#[test]
fn every_reader_refuses_a_table_with_a_transaction_log() {
    for (log_file, format) in [
        ("_delta_log/0.json", "Delta Lake"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ] {
        let folder = Folder::new();
        let save = r#"List((n = 1)).saveAsTable("t/data/k=1/a.parquet"); tableFile[Int]("t/data/*/*.parquet")"#;
        assert_prints(&folder, save, "1");
        folder.write(&format!("t/{log_file}"), "{}\n");

        for reader in ["tableFile", "tableFile[Int]", "textFile", "wholeTextFiles", "csvFile", "jsonFile"] {
            assert_fails(&folder, &format!(r#"{reader}("t")"#), &[format, "spark.read.format"]);
        }
        for path in ["t/*", "t/**/*.parquet", "t/data/k=1", "t/data/k=1/{a,b}.parquet", &format!("t/{log_file},t/data")]
        {
            assert_fails(&folder, &format!(r#"tableFile("{path}")"#), &[format]);
        }
        assert_prints(&folder, r#"tableFile[Int]("t/data/k=1/a.parquet")"#, "1");
        assert_prints(&folder, &format!(r#"textFile("t/{}")"#, log_file.split('/').next().unwrap()), "{}");
    }
}

#[test]
fn an_ordinary_metadata_directory_is_not_a_transaction_log() {
    let folder = Folder::new();
    folder.write("metadata/notes.metadata.json", "{}");
    assert_prints(&folder, r#"List((n = 1)).saveAsParquet("data"); tableFile[Int]("data")"#, "1");
}

#[test]
fn ordering_a_partition_column_of_mostly_numbers_names_an_option_that_works() {
    for (directories, option, expected) in [
        (&["k=10", "k=9", "k=NULL"][..], r#"na = "NULL""#, "Some(9)\nSome(10)\nNone"),
        (&["k=1.1", "k=1.10", "k=10.5", "k=9.5"], "types = (k = Double)", "1.1\n1.1\n9.5\n10.5"),
    ] {
        let directory = create_partitions(directories);
        assert_fails(&directory, r#"tableFile("t") | sortBy k"#, &["t/k=", "`k` was read as text", option]);
        assert_prints(&directory, &format!(r#"tableFile("t", {option}) | sortBy k | map k"#), expected);
    }
}
