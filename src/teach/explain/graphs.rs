//! A plan for Graphviz or Mermaid: a box for each stage, and a thick, labelled arrow for each shuffle.

use super::Plan;
use super::steps::{Feed, StepPlan};
use rdd_core::draw::one_line;
use rdd_core::say;

/// How one of the two languages writes each thing.
struct Notation {
    start: &'static str,
    end: &'static str,
    escape: fn(char) -> Option<String>,
    /// From a name and a title.
    open: fn(&str, &str) -> String,
    close: &'static str,
    /// From a name and two lines.
    step: fn(&str, &str, &str) -> String,
    narrow: fn(&str, &str) -> String,
    wide: fn(&str, &str, &str) -> String,
}

pub fn dot(plans: &[Plan]) -> String {
    let notation = Notation {
        start: "digraph rdd {\n  node [shape=box, style=rounded]\n",
        end: "}\n",
        escape: |letter| match letter {
            '"' | '\\' => Some(format!("\\{letter}")),
            '&' => Some("&amp;".into()),
            _ => None,
        },
        open: |name, title| format!("  subgraph cluster_{name} {{\n    label=\"{title}\"\n"),
        close: "  }\n",
        step: |name, label, shape| format!("    {name} [label=\"{label}\\n{shape}\"]\n"),
        narrow: |from, to| format!("  {from} -> {to}\n"),
        wide: |from, to, label| format!("  {from} -> {to} [penwidth=3, label=\"{label}\"]\n"),
    };
    notation.write(plans)
}

pub fn mermaid(plans: &[Plan]) -> String {
    let notation = Notation {
        start: "flowchart TD\n",
        end: "",
        escape: |letter| "\"#&<>`*\\%".contains(letter).then(|| format!("#{};", u32::from(letter))),
        open: |name, title| format!("  subgraph {name} [\"{title}\"]\n"),
        close: "  end\n",
        step: |name, label, shape| format!("    {name}[\"{label}<br>{shape}\"]\n"),
        narrow: |from, to| format!("  {from} --> {to}\n"),
        wide: |from, to, label| format!("  {from} ==>|\"{label}\"| {to}\n"),
    };
    notation.write(plans)
}

impl Notation {
    fn text(&self, text: &str) -> String {
        one_line(text).chars().map(|letter| (self.escape)(letter).unwrap_or_else(|| letter.into())).collect()
    }

    fn write(&self, plans: &[Plan]) -> String {
        let jobs: String = plans.iter().enumerate().map(|(job, plan)| self.job(job, plan)).collect();
        format!("{}{jobs}{}", self.start, self.end)
    }

    fn job(&self, job: usize, plan: &Plan) -> String {
        let (mut boxes, mut arrows) = (String::new(), String::new());
        let name = |stage: usize, id: u32| format!("j{job}s{stage}r{id}");
        let lead = plan.title.as_ref().map(|title| format!("{title}, ")).unwrap_or_default();
        for (number, stage) in plan.stages.iter().enumerate() {
            boxes += &(self.open)(
                &format!("j{job}s{number}"),
                &self.text(&(lead.clone() + &say!("stage {number}: {work}", number, work = stage.work))),
            );
            for StepPlan { id, label, shape, feeds, .. } in &stage.steps {
                boxes += &(self.step)(&name(number, *id), &self.text(label), &self.text(shape));
                let arrow = |feed: &Feed| match *feed {
                    Feed::Narrow(parent) => Some((self.narrow)(&name(number, parent), &name(number, *id))),
                    Feed::Wide(writer) => {
                        let (last, shuffle) =
                            (plan.stages[writer].steps.last()?, plan.stages[writer].shuffle.as_ref()?);
                        Some((self.wide)(&name(writer, last.id), &name(number, *id), shuffle))
                    }
                };
                arrows.extend(feeds.iter().filter_map(arrow));
            }
            boxes += self.close;
        }
        boxes + &arrows
    }
}
