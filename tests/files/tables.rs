//! Tables in files that are too large, or too damaged, for a transcript.

use std::io::Write;

use super::{Folder, assert_mentions};

pub fn run(folder: &Folder, options: &[&str], script: &str) -> Result<String, String> {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rdd"));
    let ran =
        command.env("RDD_LANG", "en").args(options).args(["-e", script]).current_dir(folder.path("")).output().unwrap();
    let [out, err] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(matches!(ran.status.code(), Some(0 | 1)) && !err.contains("internal error"), "{script}\n{err}");
    if ran.status.success() { Ok(out + &err) } else { Err(err) }
}

#[test]
fn a_cell_that_the_sample_missed_is_an_error_with_its_line_and_fix() {
    let (folder, padding) = (Folder::new(), "x".repeat(400));
    let row = |line: usize| format!("{},{padding}\n", if line == 400 { "00501" } else { "10001" });
    folder.write("large.csv", format!("zip,note\n{}", (2..45_000).map(row).collect::<String>()));

    let error = run(&folder, &[], r#"tableFile("large.csv") | summarize min(zip)"#).unwrap_err();
    assert_mentions(&error, &["large.csv:400", "\"00501\"", "types = (zip = String)"]);
    let retyped = run(&folder, &[], r#"tableFile("large.csv", types = (zip = String)) | summarize min(zip)"#);
    assert_eq!(retyped.unwrap(), "(00501)\n");
}

#[test]
fn a_decimal_mark_is_never_taken_from_a_file_or_a_column_that_shows_none() {
    let folder = Folder::new();
    folder.write("parts/1.csv", "name;amount\na;5\nb;7\n");
    folder.write("parts/2.csv", "name;amount\nc;1.234\nd;2.500\n");
    folder.write("kg.tsv", "name\tamount\na\t1,250\nb\t2,500\n");
    let sum = |table: &str| run(&folder, &[], &format!("tableFile({table}) | summarize sum(amount)"));
    let tables = [r#""parts""#, r#""kg.tsv", types = (amount = Double)"#];
    tables.iter().for_each(|table| assert_mentions(&sum(table).unwrap_err(), &["two ways", "decimal ="]));

    folder.write("parts/2.csv", "name;amount\nc;1,5\nd;2,25\n");
    folder.write("kg.tsv", "name\tamount\na\t1,25\nb\t2,5\n");
    assert_eq!(tables.map(|table| sum(table).unwrap()), ["(15.75)\n", "(3.75)\n"]);
}

#[test]
fn cells_keep_their_values() {
    let folder = Folder::new();
    folder.write("amounts.csv", "id,amount\n1,99999999999999.99\n2,900719925474099.37\n");
    folder.write("nan.csv", "date,ok,x\n2024-01-01,true,1\nNaN,NaN,NaN\n");
    folder.write("nan.json", "{\"x\":1.5}\n{\"x\":\"NaN\"}\n");
    folder.write("sales/date=2024-01-01/a.csv", "date,n\n2024-01-15,1\n");
    for (script, expected) in [
        (r#"tableFile("amounts.csv") | map amount"#, "99999999999999.99\n900719925474099.37\n"),
        (r#"tableFile("nan.csv")"#, "(Some(2024-01-01),Some(true),1.0)\n(None,None,NaN)\n"),
        (r#"tableFile("nan.json") | map x * 2"#, "3.0\nNaN\n"),
        (r#"case class Sale(date: LocalDate, n: Int); tableFile[Sale]("sales")"#, "Sale(2024-01-15,1)\n"),
    ] {
        assert_eq!(run(&folder, &[], script).unwrap(), expected, "{script}");
    }
}

#[test]
fn a_sheets_error_cell_is_null_on_request_and_its_note_may_have_several_lines() {
    use rust_xlsxwriter::{Formula, Workbook};
    let (folder, mut workbook) = (Folder::new(), Workbook::new());
    let sheet = workbook.add_worksheet();
    sheet.write_column(0, 0, ["name", "a", "b", "c"]).unwrap().write(0, 1, "ratio").unwrap();
    sheet.write(1, 1, 9).unwrap().write(3, 1, 100).unwrap();
    sheet.write(2, 1, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    sheet.set_formula_result_default("").write(4, 0, Formula::new("=\"\"")).unwrap();
    sheet.write(6, 0, "Note:\nsee above").unwrap();
    workbook.save(folder.path("ratios.xlsx")).unwrap();
    let sum = run(&folder, &[], r#"tableFile("ratios.xlsx", footer = 1) | summarize sum(ratio)"#);
    assert_mentions(&sum.unwrap_err(), &["ratios.xlsx:3", "#DIV/0!"]);
    let rows = run(&folder, &[], r##"tableFile("ratios.xlsx", footer = 1, na = "#DIV/0!")"##);
    assert_eq!(rows.unwrap(), "(a,Some(9))\n(b,None)\n(c,Some(100))\n");
}

#[test]
fn sifting_the_larger_table_changes_no_join() {
    let (folder, padding) = (Folder::new(), "x".repeat(200));
    let rows = (0..25_000).map(|n| format!("{},{n},{padding}\n", n % 5000));
    folder.write("large.csv", format!("id,n,note\n{}", rows.collect::<String>()));
    folder.write("small.csv", "id,name\n7,a\n4999,b\n7,c\n-1,d\n");
    let tables = r#"val (large, small) = (tableFile("large.csv"), tableFile("small.csv"))"#;

    for (stage, operator) in [
        (
            "large | joinOn small, id | map (n, name)",
            "large.keyBy(_.id).join(small.keyBy(_.id)).values.map(p => (p._1.n, p._2.name))",
        ),
        (
            "small | leftJoinOn large, id | map (n, name)",
            "small.keyBy(_.id).leftOuterJoin(large.keyBy(_.id)).values.map(p => (p._2.map(_.n), p._1.name))",
        ),
    ] {
        let [sifted, plain] = [stage, operator].map(|join| format!("{tables}\n{join}"));
        assert_eq!(run(&folder, &[], &sifted), run(&folder, &[], &plain));
        assert!(run(&folder, &["--stats"], &plain).unwrap().contains("shuffled 25,000 records"));
        assert!(!run(&folder, &["--stats"], &sifted).unwrap().contains("shuffled 25,000 records"));
    }
}

#[test]
fn a_damaged_file_is_an_error_that_names_it_and_never_a_crash() {
    let folder = Folder::new();
    for name in ["rows.parquet", "rows.xlsx"] {
        run(&folder, &[], &format!(r#"(1 to 50).map(n => (n = n, text = s"row $n")).saveAsTable("{name}")"#)).unwrap();
        let (bytes, script) = (std::fs::read(folder.path(name)).unwrap(), format!(r#"tableFile("{name}")"#));
        for at in (0..bytes.len()).step_by(bytes.len() / 20) {
            folder.write(name, &bytes[..at]);
            assert_mentions(&run(&folder, &[], &script).unwrap_err(), &[name]);

            // Some bytes are ones that no reader looks at.
            folder.write(name, [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat());
            run(&folder, &[], &script).err().inspect(|error| assert_mentions(error, &[name]));
        }
    }
}

#[test]
fn a_workbook_that_unpacks_beyond_the_limit_is_refused_whatever_it_claims() {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("xl/worksheets/sheet1.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&[b' '; 100_000]).unwrap();
    let (folder, mut bytes) = (Folder::new(), archive.finish().unwrap().into_inner());
    let size_in_index = bytes.windows(4).rposition(|word| word == 100_000_u32.to_le_bytes()).unwrap();

    for (claimed, cause) in [(2_u32 << 30, "limit of 1 GiB"), (10, "larger than its declared")] {
        bytes[size_in_index..][..4].copy_from_slice(&claimed.to_le_bytes());
        folder.write("bomb.xlsx", &bytes);
        assert_mentions(&run(&folder, &[], r#"tableFile("bomb.xlsx")"#).unwrap_err(), &["bomb.xlsx", cause]);
    }
}
