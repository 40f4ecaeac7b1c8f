//! What only a workbook has: formulas, merged ranges and number formats.

use std::io::{Cursor, Read, Write};

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use super::inference::query;
use super::{Folder, assert_mentions};

/// Writes `t.xlsx`, with `header` in its first row.
fn write_sheet(header: &[&str], fill: impl FnOnce(&mut Worksheet)) -> Folder {
    let (directory, mut workbook) = (Folder::new(), Workbook::new());
    fill(workbook.add_worksheet().write_row(0, 0, header.iter().copied()).unwrap());
    workbook.save(directory.path("t.xlsx")).unwrap();
    directory
}

fn query_sheet(directory: &Folder, options: &str, pipeline: &str) -> Result<String, String> {
    query(directory, &format!("\"t.xlsx\"{options}"), pipeline)
}

/// Replaces text in the sheet's XML, for what `rust_xlsxwriter` cannot write.
fn replace_xml(directory: &Folder, old: &str, new: &str) {
    let mut archive = zip::ZipArchive::new(Cursor::new(std::fs::read(directory.path("t.xlsx")).unwrap())).unwrap();
    let mut output = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in ["[Content_Types].xml", "_rels/.rels", "xl/_rels/workbook.xml.rels", "xl/workbook.xml"]
        .into_iter()
        .chain(["xl/styles.xml", "xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"])
    {
        let mut xml = String::new();
        archive.by_name(name).unwrap().read_to_string(&mut xml).unwrap();
        assert!(!name.ends_with("sheet1.xml") || xml.contains(old), "{xml}");
        output.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        output.write_all(xml.replace(old, new).as_bytes()).unwrap();
    }
    directory.write("t.xlsx", output.finish().unwrap().into_inner());
}

#[test]
fn a_formula_with_no_computed_value_is_an_error_where_it_is_used() {
    let directory = write_sheet(&["units", "cost"], |sheet| {
        sheet.write_row(1, 0, [2, 10]).unwrap().write(2, 0, 3).unwrap();
        sheet.write_formula(2, 1, "=A3*5").unwrap();
    });
    // First with the placeholder 0, and then with no value.
    for _ in 0..2 {
        let error = query_sheet(&directory, "", "summarize sum(cost)").unwrap_err();
        assert_mentions(&error, &["t.xlsx:3", "`cost`", "no computed value"]);
        assert_eq!(query_sheet(&directory, "", "summarize sum(units)").unwrap(), "(5)");
        assert_eq!(query_sheet(&directory, r#", na = "=""#, "map cost").unwrap(), "Some(10) None");
        replace_xml(&directory, "</f><v>0</v>", "</f><!--</f><v>0</v>-->");
    }
}

#[test]
fn a_row_that_aggregates_its_column_is_never_summed() {
    let directory = write_sheet(&["item", "amount", "running"], |sheet| {
        sheet
            .write_column(1, 0, ["a", "b", "Office", "c", "d"])
            .unwrap()
            .write_column(1, 1, [10, 20, 0, 5, 7])
            .unwrap();
        sheet.write(3, 1, Formula::new("=SUBTOTAL(9,B2:B3)").set_result("30")).unwrap();
        sheet.write(6, 1, Formula::new("=SUM($B$5:B6)").set_result("12")).unwrap();
        sheet.write(7, 1, Formula::new("=B4+B7").set_result("42")).unwrap();
        sheet.write(2, 2, Formula::new("=SUM(B$2:B3)").set_result("30")).unwrap();
    });
    let sum = |options| query_sheet(&directory, options, "summarize sum(amount)");
    assert_mentions(&sum("").unwrap_err(), &["t.xlsx:4", "counted twice"]);
    assert_eq!([r#", bad = "skip""#, ", footer = 0"].map(|options| sum(options).unwrap()), ["(42)", "(126)"]);
}

#[test]
fn a_merged_label_applies_to_each_row_and_a_merged_number_needs_an_option() {
    let write_orders = |has_merged_number: bool| {
        write_sheet(&["region", "item", "shipping"], |sheet| {
            sheet.merge_range(1, 0, 2, 0, "North", &Format::new()).unwrap();
            if has_merged_number {
                sheet.merge_range(1, 2, 2, 2, "", &Format::new()).unwrap();
            }
            sheet.write_column(1, 1, ["a", "b"]).unwrap().write(1, 2, 5).unwrap();
        })
    };
    assert_eq!(query_sheet(&write_orders(false), "", "map region").unwrap(), "North North");

    let directory = write_orders(true);
    let sum = |options| query_sheet(&directory, options, "summarize sum(shipping)");
    assert_mentions(&sum("").unwrap_err(), &["t.xlsx", "C2:C3", "merged ="]);
    assert_eq!([r#", merged = "repeat""#, r#", merged = "first""#].map(|own| sum(own).unwrap()), ["(10)", "(5)"]);
}

#[test]
fn a_header_of_two_rows_gives_joined_names() {
    let directory = write_sheet(&[], |sheet| {
        let format = &Format::new();
        sheet.merge_range(0, 0, 0, 2, "Price list", format).unwrap();
        sheet.merge_range(1, 0, 2, 0, "item", format).unwrap().merge_range(1, 1, 1, 2, "price", format).unwrap();
        sheet.write(2, 1, "min").unwrap().write(2, 2, 2024).unwrap();
        sheet.write(3, 0, "tea").unwrap().write_row(3, 1, [2, 3]).unwrap();
    });
    assert_eq!(query_sheet(&directory, "", "select item, `price min`, `price 2024`").unwrap(), "(tea,2,3)");
}

#[test]
fn number_formats_decide_between_numbers_codes_and_dates() {
    for (code, values, expected) in [
        ("00000", [2035.0, 90210.0], "02035 90210"),
        (r"00000\-0000", [20351234.0, 902100001.0], "02035-1234 90210-0001"),
        ("G/通用格式", [1234.5, 80.25], "1234.5 80.25"),
        ("Standard", [1234.5, 80.25], "1234.5 80.25"),
        ("#,##0.00 EUR", [1234.5, 80.25], "1234.5 80.25"),
        ("yyyy\"年\"m\"月\"d\"日\"", [45306.0, 61.0], "2024-01-15 1900-03-01"),
        ("h:mm:ss.000", [0.25, 0.5], "06:00:00 12:00:00"),
        ("General", [1234567890123450.0, 7.0], "1234567890123450 7"),
    ] {
        let directory = write_sheet(&["x"], |sheet| {
            sheet.write_column_with_format(1, 0, values, &Format::new().set_num_format(code)).unwrap();
        });
        assert_eq!(query_sheet(&directory, "", "map x").as_deref(), Ok(expected), "{code}");
    }
}

#[test]
fn an_integer_keeps_the_digits_that_a_double_would_round() {
    let directory = write_sheet(&["x"], |sheet| _ = sheet.write_column(1, 0, [77, 7]).unwrap());
    replace_xml(&directory, "<v>77</v>", "<v>1234567890123456789</v>");
    assert_eq!(query_sheet(&directory, "", "map x").unwrap(), "1234567890123456789 7");
}

#[test]
fn a_serial_number_outside_the_calendar_is_no_date() {
    for serial in [-5.0, 0.0, 60.0, 20240115.0] {
        let directory = write_sheet(&["x"], |sheet| {
            let format = Format::new().set_num_format("yyyy-mm-dd");
            sheet.write_column_with_format(1, 0, [45306.0, serial], &format).unwrap();
        });
        let cell = format!("####({serial})");
        assert_mentions(&query_sheet(&directory, "", "sortBy x").unwrap_err(), &["t.xlsx:3", &cell]);
        assert_eq!(query_sheet(&directory, &format!(", na = {cell:?}"), "map x").unwrap(), "Some(2024-01-15) None");
    }
}
