//! A plan as a table: a line for each step, and a rule for each shuffle.

use super::Plan;
use super::steps::StepPlan;
use rdd_core::draw::style::{self, ASIDE, PLAIN, STRONG};
use rdd_core::draw::{Canvas, Line, WIDTH, cut, one_line, width, wrap};
use rdd_core::{counted, say};

/// The widest that the labels and the shapes may make their columns. A wider one pushes the rest to the next line.
const MAX_LABEL: usize = 22;
const MAX_SHAPE: usize = 22;
const GAP: usize = 2;

pub fn draw(plans: &[Plan]) -> Canvas {
    let mut canvas = Canvas::default();
    for (number, plan) in plans.iter().enumerate() {
        if number > 0 {
            canvas.add(Line::default());
        }
        plan.title.iter().for_each(|title| canvas.rule('━', &say!("job {number}: {title}", number, title)));
        draw_plan(plan, &mut canvas);
    }
    if plans.is_empty() {
        canvas.say(0, PLAIN, &say!("There is no job: nothing is computed until an action."));
    }
    canvas
}

fn draw_plan(plan: &Plan, canvas: &mut Canvas) {
    let widest = |text: fn(&StepPlan) -> &str, most| {
        let widths = plan.stages.iter().flat_map(|stage| &stage.steps).map(|step| width(text(step)));
        widths.filter(|&width| width <= most).max().unwrap_or(most)
    };
    let shapes = 2 * GAP + widest(|step| &step.label, MAX_LABEL);
    let facts = shapes + GAP + widest(|step| &step.shape, MAX_SHAPE);
    for (number, stage) in plan.stages.iter().enumerate() {
        canvas.say(0, STRONG, &say!("stage {number}: {work}", number, work = stage.work));
        stage.steps.iter().for_each(|step| draw_step(step, [GAP, shapes, facts], canvas));
        stage.shuffle.iter().for_each(|shuffle| canvas.rule('═', shuffle));
    }
    let stages = counted!(plan.stages.len(), "stage");
    let summary = match plan.stages.len() - 1 {
        0 => say!("{stages}, no shuffle.", stages),
        shuffles => say!("{stages}, {shuffles}.", stages, shuffles = counted!(shuffles, "shuffle")),
    };
    canvas.say(0, ASIDE, &summary);
}

fn draw_step(step: &StepPlan, [labels, shapes, facts]: [usize; 3], canvas: &mut Canvas) {
    let mut line = Line::default();
    let mut put = |column: usize, ink, text: &str| {
        if line.width() > 0 && line.width() + GAP > column {
            canvas.add(std::mem::take(&mut line));
        }
        line.put(column, Line::of(ink, cut(&one_line(text), WIDTH - column)));
    };
    put(labels, PLAIN, &step.label);
    put(shapes, style::of_key(0), &step.shape);
    for text in packed(&step.facts.join("; "), WIDTH - facts) {
        wrap(&text, WIDTH - facts).into_iter().for_each(|text| put(facts, PLAIN, &text));
    }
    canvas.add(line);
}

/// As many whole facts on each line as fit.
fn packed(facts: &str, room: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for fact in facts.split("; ") {
        match lines.last_mut().filter(|line| width(line) + 2 + width(fact) <= room) {
            Some(line) => *line = say!("{one}; {other}", one = *line, other = fact),
            None => lines.push(fact.into()),
        }
    }
    lines
}
