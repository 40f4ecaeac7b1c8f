//! What a reader of only Chinese meets.

use std::fs;

use fancy_regex::Regex;
use rayon::prelude::*;
use rdd::draw::width;
use rdd::language::Language;
use rdd::teach::lessons::{self, BUILT_IN, Part};

use crate::common::{rdd, root, run};

fn in_chinese(args: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let ran = run(rdd().env("RDD_LANG", "zh").args(args).current_dir(&folder));
    ran.out + &ran.err
}

/// Code and data are in quotes, or on lines of their own. What is left must have none of English's small words.
#[track_caller]
fn assert_no_english(text: &str, about: &str) {
    let not_prose = Regex::new(r#"(?m)`[^`]*`|"[^"\n]*"|（[a-z -]+）|^ *(\d+ │|╭|rdd>|\.\.\.>|//).*"#).unwrap();
    let small_word = Regex::new(r"\b(the|is|are|of|has|was|not|this|that|cannot) |(help|hint): ").unwrap();
    let prose = not_prose.replace_all(text, "");
    assert!(!small_word.is_match(prose.as_ref()).unwrap(), "{about}:\n{text}");
}

#[test]
fn the_option_comes_before_the_variable_and_that_before_the_locale() {
    let is_chinese = |variables: &[(&str, &str)], options: &[&str]| {
        run(rdd().env_clear().envs(variables.iter().copied()).args(options).args(["-e", "nothing"]))
            .err
            .contains("没有定义")
    };
    assert!(!is_chinese(&[], &[]) && !is_chinese(&[("LANG", "de_DE.UTF-8")], &[]));
    assert!(is_chinese(&[], &["--lang", "zh"]) && is_chinese(&[("RDD_LANG", "zh-CN")], &[]));
    assert!(!is_chinese(&[("RDD_LANG", "zh")], &["--lang=en"]));
    if cfg!(target_os = "linux") {
        assert!(
            is_chinese(&[("LANG", "zh_CN.UTF-8")], &[]) && is_chinese(&[("RDD_LANG", ""), ("LC_ALL", "zh_TW")], &[])
        );
        assert!(!is_chinese(&[("LANG", "zh_CN.UTF-8"), ("RDD_LANG", "en")], &[]));
        assert!(!is_chinese(&[("LANG", "zh_CN.UTF-8"), ("LANGUAGE", "zh"), ("LC_ALL", "C")], &[]));
    }
    let refused = run(rdd().args(["--lang", "xx", "-e", "1"]));
    assert!(refused.status == Some(2) && refused.err.contains("write en or zh"), "{}", refused.err);
}

#[test]
fn no_error_case_has_an_english_sentence() {
    let cases = glob::glob(&format!("{}/tests/cases/errors/*.rdd", root().display())).unwrap();
    let (cases, fixtures) = (Vec::from_iter(cases.map(Result::unwrap)), root().join("tests/cases/fixtures"));
    assert!(cases.len() > 20);
    cases.par_iter().for_each(|case| {
        let said = in_chinese(&[case.to_str().unwrap(), fixtures.to_str().unwrap(), "saved"]);
        assert!(said.contains(|letter| ('一'..='龥').contains(&letter)), "{said}");
        assert_no_english(&said, &case.display().to_string());
    });
}

#[test]
fn the_command_line_explains_itself() {
    for (args, words) in [
        (&["--help"][..], "默认的分区数"),
        (&["trace", "--help"], "写成一个可以逐步查看的网页"),
        (&["--partition", "3"], "你是想写 `--partitions` 吗"),
        (&["--memory", "3"], "请写成 512M"),
        (&["--threads", "0"], "1 到 1024"),
        (&["--format", "xml"], "text 或 tsv 或 csv 或 json"),
        (&["--seed", "1", "--seed", "2"], "给了两次"),
        (&["learn", "1", "2"], "多余的参数"),
        (&["help", "缓存"], "cache"),
        (&["grade"], "还需要给出"),
        (&["absent.rdd"], "文件或目录不存在"),
        (&["help", "宽依赖"], "阶段也到此结束"),
        (&["help", "wide"], "阶段也到此结束"),
        (&["help", "去重"], "distinct"),
    ] {
        let said = in_chinese(args);
        assert!(said.contains(words), "{args:?}: {said}");
        assert_no_english(&said, &args.join(" "));
    }
}

#[test]
fn lessons_and_help_fit_80_columns_and_no_line_starts_with_a_stop() {
    let lessons = BUILT_IN.map(|(name, _)| vec!["learn", name, "--answers"]);
    for args in lessons
        .into_iter()
        .chain([vec!["--lang=zh", "--help"]])
        .chain(["shuffle", "闭包", "csvFile", "aggregateByKey"].map(|topic| vec!["help", topic]))
    {
        let said = in_chinese(&args);
        // A trace's rows are the lesson's own data.
        assert_no_english(
            &String::from_iter(said.split_inclusive('\n').filter(|line| !line.starts_with("  "))),
            args[1],
        );
        // The REPL's own lines wrap only in a terminal.
        for line in said.lines().filter(|line| !line.is_ascii() && !line.contains(" = ") && !line.starts_with("提示"))
        {
            assert!(
                width(line) <= 80 && !line.trim_start().starts_with(['。', '，', '）', '：', '；', '、']),
                "{line}"
            );
        }
    }
}

#[test]
fn a_lesson_gives_the_english_where_it_first_uses_a_term() {
    let page = fs::read_to_string(root().join("docs/languages.md")).unwrap();
    let rows = page.split_once("| 中文 | English |\n|---|---|\n").unwrap().1.lines();
    let mut glossary = Vec::from_iter(rows.filter_map(|row| row.trim_matches(['|', ' ']).split_once(" | ")));
    // A term may be part of a longer one.
    glossary.sort_by_key(|(term, _)| std::cmp::Reverse(term.len()));
    let terms = Vec::from_iter(glossary.iter().map(|(term, _)| *term));
    let term = Regex::new(&format!("({})(?!数)", terms.join("|"))).unwrap();

    Language::of_tag("zh").unwrap().speak();
    for (name, _) in BUILT_IN {
        let lesson = lessons::built_in(name).unwrap();
        let text: String = lesson
            .parts
            .iter()
            .filter_map(|part| if let Part::Text(text) = part { Some(&**text) } else { None })
            .collect();
        let mut unmet = glossary.clone();
        for found in term.find_iter(&text).map(Result::unwrap) {
            for (term, english) in unmet.extract_if(.., |(term, _)| *term == found.as_str()) {
                assert!(text[found.end()..].starts_with(&format!("（{english}）")), "{name}: {term}");
            }
        }
        assert!(unmet.len() < glossary.len(), "{name} has no term");
    }
}
