//! Draws a picture as text: a column for each partition, or where columns are too narrow, a line for each.

use unicode_width::UnicodeWidthStr;

use super::picture::{Block, Cell, Item, Picture, Row};
use rdd_core::draw::style::{self, ALARM, ASIDE, PLAIN, STRONG};
use rdd_core::draw::{Canvas, Line, WIDTH, cut, one_line, wrap};
use rdd_core::language::grouped;
use rdd_core::{counted, say};

/// The widths of the column of labels. A longer label has a line to itself.
const LABELS: std::ops::RangeInclusive<usize> = 16..=24;
const MAX_COLUMN: usize = 32;
/// A cell this wide has room for more on the line of its count.
const ROOMY: usize = 24;
const GAP: usize = 2;
/// How many lines one record may take.
const MAX_LINES: usize = 3;
/// Of more stages than this, the middle ones are left out.
const MAX_STAGES: usize = 16;

pub fn draw(picture: &Picture, canvas: &mut Canvas) {
    let widths = picture.rows().map(|row| row.label.width() + 2 * GAP).filter(|width| width <= LABELS.end());
    let mut sheet = Sheet { canvas, margin: widths.max().unwrap_or(0).max(*LABELS.start()) };
    let left_out = MAX_STAGES / 2..picture.stages.len().saturating_sub(MAX_STAGES / 2);
    for number in 0..picture.stages.len() {
        if !left_out.contains(&number) {
            sheet.stage(picture, number);
        } else if number == left_out.start {
            sheet.canvas.say(0, STRONG, &say!("… {stages} more", stages = counted!(left_out.len(), "stage")));
        }
    }
    if !picture.driver.is_empty() {
        sheet.canvas.rule('─', &say!("on the driver"));
        picture.driver.iter().for_each(|row| sheet.in_columns(row, WIDTH - sheet.margin + GAP));
    }
    if picture.rows().flat_map(|row| &row.cells).any(|cell| cell.count.is_some()) {
        canvas.say(0, ASIDE, &say!("[n] is how many records a partition has. A few of them are followed."));
    }
    picture.failure.iter().for_each(|failure| canvas.say(0, ALARM, &format!("✗ {failure}")));
}

struct Sheet<'a> {
    canvas: &'a mut Canvas,
    /// Where the first partition starts.
    margin: usize,
}

impl Sheet<'_> {
    fn stage(&mut self, picture: &Picture, number: usize) {
        let (stage, title) = (&picture.stages[number], &picture.stages[number].title);
        if stage.blocks.is_empty() {
            self.labelled(Line::of(STRONG, title), vec![Line::of(ASIDE, say!("skipped"))]);
        }
        for (index, block) in stage.blocks.iter().enumerate() {
            if index > 0 {
                self.canvas.add(Line::default());
            }
            self.block(&if index == 0 { title.clone() } else { say!("same stage") }, block);
        }
        stage.shuffle.iter().for_each(|shuffle| self.canvas.rule('═', shuffle));
        stage.rule.iter().for_each(|rule| self.canvas.say(GAP, ASIDE, rule));
    }

    fn block(&mut self, title: &str, block: &Block) {
        let (count, room) = (block.partitions.len(), WIDTH - self.margin + GAP);
        let column = (room / count.max(1)).min(MAX_COLUMN);
        let widest = block.rows.iter().flat_map(|row| &row.cells).map(widest).max().unwrap_or(0);
        let is_in_columns = count > 0 && (count <= 2 || widest + GAP <= column || (count == 3 && widest < 2 * column));
        let mut heading = Line::default();
        if is_in_columns {
            let is_roomy = block
                .partitions
                .iter()
                .all(|partition| say!("partition {partition}", partition).width() + GAP <= column);
            for (index, partition) in block.partitions.iter().enumerate() {
                heading.put(
                    index * column,
                    Line::of(
                        STRONG,
                        if is_roomy { say!("partition {partition}", partition) } else { format!("p{partition}") },
                    ),
                );
            }
        } else {
            heading = Line::of(STRONG, counted!(block.total, "partition").said());
        }
        self.labelled(Line::of(STRONG, title), vec![heading]);
        for row in &block.rows {
            if is_in_columns { self.in_columns(row, column) } else { self.in_lines(row, &block.partitions) }
        }
        if count < block.total {
            self.canvas.say(
                GAP,
                ASIDE,
                &say!("These are {count} of the {all}.", count, all = counted!(block.total, "partition")),
            );
        }
    }

    fn in_columns(&mut self, row: &Row, column: usize) {
        let mut lines: Vec<Line> = Vec::new();
        for (index, cell) in row.cells.iter().enumerate() {
            for (number, line) in cell_lines(cell, column - GAP).into_iter().enumerate() {
                lines.resize(lines.len().max(number + 1), Line::default());
                lines[number].put(index * column, line);
            }
        }
        self.row(row, lines);
    }

    /// Neighbours that have only the same remark share a line.
    fn in_lines(&mut self, row: &Row, partitions: &[usize]) {
        let cells: Vec<(usize, &Cell)> = partitions.iter().copied().zip(&row.cells).collect();
        let is_bare = |cell: &Cell| cell.items.is_empty() && cell.count.is_none();
        let runs = cells.chunk_by(|a, b| is_bare(a.1) && is_bare(b.1) && a.1.remark == b.1.remark && a.0 + 1 == b.0);
        let indent = partitions.last().map_or(0, |last| format!("p0-{last} ").len());
        let mut lines = Vec::new();
        for run in runs {
            let ((first, cell), (last, _)) = (run[0], run[run.len() - 1]);
            let mut name = Some(if first == last { format!("p{first}") } else { format!("p{first}-{last}") });
            for text in cell_lines(cell, WIDTH - self.margin - indent) {
                let mut line = Line::of(STRONG, name.take().unwrap_or_default());
                line.put(indent, text);
                lines.push(line);
            }
        }
        self.row(row, lines);
    }

    fn row(&mut self, row: &Row, lines: Vec<Line>) {
        let ink = if row.is_call { PLAIN } else { ASIDE };
        self.labelled(Line::of(ink, format!("  {}", cut(&one_line(&row.label), WIDTH - GAP))), lines);
        row.notes.iter().for_each(|note| self.canvas.say(2 * GAP, ASIDE, note));
    }

    fn labelled(&mut self, mut label: Line, lines: Vec<Line>) {
        if label.width() + GAP > self.margin || lines.is_empty() {
            self.canvas.add(std::mem::take(&mut label));
        }
        for text in lines {
            let mut line = std::mem::take(&mut label);
            line.put(self.margin, text);
            self.canvas.add(line);
        }
    }
}

fn text_of(item: &Item) -> String {
    if item.is_culprit { format!("✗{}", item.text) } else { item.text.clone() }
}

fn count_text(count: u64) -> String {
    format!("[{}]", grouped(count))
}

/// The widest thing in a cell that should not be broken.
fn widest(cell: &Cell) -> usize {
    let texts = cell.items.iter().map(text_of).chain(cell.remark.clone()).chain(cell.count.map(count_text));
    texts.map(|text| text.width()).max().unwrap_or(0)
}

/// How many records there are, and a bar if the row is uneven.
fn count_lines(cell: &Cell, width: usize) -> Vec<Line> {
    const COUNT: usize = 12;
    let mut lines = Vec::from_iter(cell.count.map(|count| Line::of(STRONG, count_text(count))));
    let bar = |share: f64, width: usize| Line::of(PLAIN, rdd_core::draw::bar(share * width.min(MAX_COLUMN) as f64));
    match (cell.share, lines.first_mut()) {
        (Some(share), Some(line)) if width >= ROOMY => line.put(COUNT, bar(share, width - COUNT)),
        (Some(share), _) => lines.push(bar(share, width)),
        (None, _) => {}
    }
    lines
}

fn cell_lines(cell: &Cell, width: usize) -> Vec<Line> {
    let mut lines = count_lines(cell, width);
    // Brackets keep records apart by themselves.
    let gap = if cell.items.iter().all(|item| item.text.starts_with('(') && !item.text.contains(' ')) { 1 } else { 2 };
    let mut is_open = cell.count.is_some() && cell.share.is_none() && width >= ROOMY;
    for item in &cell.items {
        let (text, ink) = (text_of(item), if item.is_culprit { ALARM } else { item.key.map_or(PLAIN, style::of_key) });
        match lines.last_mut().filter(|line| is_open && line.width() + gap + text.width() <= width) {
            Some(line) => line.put(line.width() + gap, Line::of(ink, &text)),
            None => lines.extend(broken(&text, width).into_iter().map(|part| Line::of(ink, part))),
        }
        is_open = !item.is_step && text.width() <= width;
    }
    if let Some(rest) = &cell.rest {
        match lines.last_mut().filter(|line| is_open && line.width() + GAP + rest.width() <= width) {
            Some(line) => line.put(line.width() + GAP, Line::of(ASIDE, rest)),
            None => lines.extend(wrap(rest, width).into_iter().map(|part| Line::of(ASIDE, part))),
        }
    }
    for remark in cell.remark.iter().flat_map(|remark| wrap(remark, width)) {
        lines.push(Line::of(if remark.starts_with('✗') { ALARM } else { ASIDE }, remark));
    }
    lines
}

/// A record on a few lines, the later ones indented.
fn broken(text: &str, width: usize) -> Vec<String> {
    let first = wrap(text, width).remove(0);
    let rest = text[first.len()..].trim_start();
    let mut later: Vec<String> =
        wrap(rest, width - GAP).into_iter().filter(|line| !line.is_empty()).map(|line| format!("  {line}")).collect();
    if later.len() >= MAX_LINES {
        later.truncate(MAX_LINES - 1);
        later[MAX_LINES - 2] = cut(&format!("{}…", later[MAX_LINES - 2]), width);
    }
    [first].into_iter().chain(later).collect()
}
