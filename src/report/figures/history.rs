//! The figures of one history.

use itertools::Itertools;

use super::figure::{Figure, MAX_TRACES, Placement, Section, marked};
use crate::report::cells::{Cell, present};
use crate::report::changes::{EXTENTS, Extent, by_class, by_extent};
use crate::report::chart::{self, Axis, Look, TWO_COLUMNS, Timeline, Trace};
use crate::report::names::column_title;
use crate::report::quantity::Quantity;
use crate::report::study::Study;
use crate::report::units::stability_interval;
use crate::support::average::mean;

const BY_VERSION: &str = "One value per version or model.";

struct History<'a> {
    study: &'a Study<'a>,
    cells: &'a [Cell<'a>],
    section: Section,
    width: f64,
}

/// Those for which there is something to show. Standalone models have only the box plots.
pub fn figures(study: &Study, cells: &[Cell]) -> Vec<Figure> {
    let section = Section::Subject(cells[0].subject_at);
    let history = History { study, cells: &cells[..cells.len().min(MAX_TRACES)], section, width: study.width() };
    let [similarity, size, seconds] = [0, 1, 2].map(|at| &study.quantities[at]);
    let figures = [
        history.timeline(Placement::Paper),
        history.timeline(Placement::Wide),
        history
            .boxes(similarity, ("similarity", "Similarity", "One value per step."), |cell| present(&cell.similarities)),
        history.boxes(size, ("size", "Sample size", BY_VERSION), |cell| present(&cell.sizes)),
        history.noise(),
        history.boxes(seconds, ("time", "Run time", "One value per job that succeeded."), |cell| cell.seconds()),
        history.tradeoff(),
        history.against_change(),
        history.against_edit_class(),
    ];
    let added = study.added().map(|quantity| {
        let texts = (&*quantity.name, &*history.title(&quantity.name), BY_VERSION);
        history.boxes(quantity, texts, |cell| present(&quantity.by_version(cell)))
    });
    figures.into_iter().chain(added).flatten().map(|figure| figure.of_at_most(cells.len())).collect()
}

impl History<'_> {
    fn title(&self, column: &str) -> String {
        column_title(self.study.plan, column)
    }

    /// One trace for each cell that has values of a quantity, unless none has.
    fn traces<T>(&self, quantity: &Quantity, values: impl Fn(&Cell) -> Option<T>) -> Option<Vec<Trace<T>>> {
        let trace = |cell: &Cell| {
            let failed = quantity.failures(cell, 0..cell.sizes.len());
            let name = marked(&self.study.names.titles[cell.treatment_at], failed);
            Some(Trace { name, look: Look(cell.treatment_at), values: values(cell)? })
        };
        Some(self.cells.iter().filter_map(trace).collect_vec()).filter(|traces| !traces.is_empty())
    }

    /// The same for the cells that have a stability.
    fn of_steps<T>(&self, values: impl Fn(&Cell) -> Option<T>) -> Option<Vec<Trace<T>>> {
        self.traces(self.study.similarity(), |cell| cell.stability().and_then(|_| values(cell)))
    }

    fn boxes(
        &self,
        quantity: &Quantity,
        (kind, title, caption): (&str, &str, &str),
        values: impl Fn(&Cell) -> Vec<f64>,
    ) -> Option<Figure> {
        let traces = self.traces(quantity, |cell| Some(values(cell)).filter(|values| !values.is_empty()))?;
        let drawing = chart::boxes(self.width, &traces, &self.title(&quantity.name));
        Some(Figure::new(&self.section, kind, title, caption, drawing))
    }

    fn timeline(&self, placement: Placement) -> Option<Figure> {
        let (traces, later) =
            (self.of_steps(|cell| Some(cell.similarities.clone()))?, &self.cells[0].subject.versions[1..]);
        let panel =
            |(name, extent): Extent| (name, later.iter().map(|it| it.change.map_or(0, extent) as f64).collect());
        let timeline = Timeline {
            names: later.iter().map(|version| self.study.plan.style.label(&version.name)).collect(),
            title: &self.title("similarity"),
            traces,
            bars: "added or removed",
            panels: EXTENTS.map(panel).into(),
        };
        let mut caption =
            "The similarity of each version's sample to the one before, above the number of features and \
                           clauses that the version added or removed."
                .to_owned();
        if let stretch @ 2.. = chart::stretch(later.len()) {
            caption += &format!(" Each point is the mean, and each bar the sum, of {stretch} steps.");
        }
        let (kind, columns) =
            if placement == Placement::Wide { ("timeline-wide", TWO_COLUMNS) } else { ("timeline", 1.0) };
        let drawing = timeline.draw(columns * self.width);
        Some(Figure { placement, ..Figure::new(&self.section, kind, "Similarity over time", &caption, drawing) })
    }

    fn noise(&self) -> Option<Figure> {
        self.cells.iter().find_map(Cell::noise_floor)?;
        let rows =
            self.traces(self.study.similarity(), |cell| Some([cell.noise_floor(), cell.stability(), cell.ceiling()]))?;
        let trace = |(at, (name, look)): (usize, (&str, usize))| Trace {
            name: self.title(name),
            look: Look(look),
            values: rows.iter().map(|row| row.values[at]).collect(),
        };
        let traces = [("noise_floor", 1), ("stability", 0), ("ceiling", 3)].into_iter().enumerate().map(trace);
        let names = rows.iter().map(|row| &*row.name).collect_vec();
        let caption = "The similarity on the first model, sampled again unchanged, beside the stability along the \
                       history and the most that added and removed features allow.";
        let drawing = chart::dots(self.width, &names, &traces.collect_vec(), &self.title("similarity"));
        Some(Figure::new(&self.section, "noise", "Noise floor", caption, drawing))
    }

    fn tradeoff(&self) -> Option<Figure> {
        let interval = |cell: &Cell| stability_interval(self.study.similarity(), cell);
        let traces = self.of_steps(|cell| Some(((cell.mean_size()?, cell.stability()?), interval(cell))))?;
        let drawing = chart::estimates(self.width, &traces, &self.title("mean_size"), &self.title("stability"));
        Some(Figure::new(&self.section, "tradeoff", "Size against stability", "Up and to the left is better.", drawing))
    }

    fn against_change(&self) -> Option<Figure> {
        let [_, clauses] = EXTENTS;
        let traces = self.of_steps(|cell| Some(by_extent(cell, clauses).into_iter().flatten().collect_vec()))?;
        let points = || traces.iter().flat_map(|trace| &trace.values);
        if points().map(|point| point.0).all_equal() {
            return None;
        }
        let x = Axis::counts(&self.title("clauses_changed"), points().map(|point| point.0));
        let y = Axis::linear(&self.title("similarity"), points().map(|point| point.1));
        let drawing = chart::scatter(self.width, &traces, &x, &y);
        Some(Figure::new(
            &self.section,
            "change",
            "Similarity against the size of a change",
            "One mark per step.",
            drawing,
        ))
    }

    fn against_edit_class(&self) -> Option<Figure> {
        let means = |cell: &Cell| by_class(self.study, cell).into_iter().map(|(_, values)| mean(values)).collect_vec();
        let traces = self.of_steps(|cell| Some(means(cell)))?;
        let steps = self.study.results.edits[self.cells[0].subject_at].iter().flatten().counts();
        let names =
            steps.into_iter().sorted().map(|(class, steps)| format!("{} ({steps})", class.name())).collect_vec();
        let caption = "The mean similarity of the steps of each class, whose number is in brackets.";
        (names.len() > 1).then(|| {
            let names = names.iter().map(String::as_str).collect_vec();
            let drawing = chart::dots(self.width, &names, &traces, &self.title("similarity"));
            Figure::new(&self.section, "edits", "Similarity by the class of an edit", caption, drawing)
        })
    }
}
