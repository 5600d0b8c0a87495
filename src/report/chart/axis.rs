//! Scales, and the ticks that fit on them.

use chrono::{Datelike, NaiveDate};
use itertools::Itertools;

use super::font;

/// Values that span more than this factor get a logarithmic scale, where one is on offer.
const WIDE_SPAN: f64 = 20.0;

/// The widest label of a named position, in points.
const LONGEST_NAME: f64 = 70.0;

/// A value, and its label.
pub(super) type Tick = (f64, String);

#[derive(Clone)]
enum Scale {
    Linear,
    Logarithmic,
    /// Logarithmic, with a place for zero.
    Counts,
    /// Values are days of the common era.
    Dates,
    /// Values are positions in this list.
    Names(Vec<String>),
}

#[derive(Clone)]
pub struct Axis {
    pub(super) title: String,
    scale: Scale,
    /// The ends, once transformed.
    ends: (f64, f64),
    /// The least step between ticks.
    grain: f64,
}

impl Axis {
    /// An axis with some room around the values, even if there is only one.
    fn new(title: &str, scale: Scale, values: impl IntoIterator<Item = f64>) -> Self {
        let mut axis = Self { title: title.to_owned(), scale, ends: (0.0, 1.0), grain: 0.0 };
        let (low, high) =
            values.into_iter().map(|value| axis.transformed(value)).minmax().into_option().unwrap_or(axis.ends);
        let room = if high - low > 1e-9 * high.abs() { (high - low) * 0.05 } else { (high.abs() * 0.05).max(0.01) };
        axis.ends = (low - room, high + room);
        axis
    }

    pub fn linear(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(title, Scale::Linear, values)
    }

    /// Logarithmic if the values are positive and span orders of magnitude.
    pub fn fitting(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = values.into_iter().minmax().into_option().unwrap_or((0.0, 1.0));
        Self::new(
            title,
            if low > 0.0 && high > WIDE_SPAN * low { Scale::Logarithmic } else { Scale::Linear },
            [low, high],
        )
    }

    /// For whole numbers from zero up, most of which may be small.
    pub fn counts(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let high = values.into_iter().fold(1.0, f64::max);
        Self::new(title, if high > WIDE_SPAN { Scale::Counts } else { Scale::Linear }, [0.0, high]).whole()
    }

    pub fn names(title: &str, names: Vec<String>) -> Self {
        let ends = (-0.5, names.len() as f64 - 0.5);
        Self { title: title.to_owned(), scale: Scale::Names(names), ends, grain: 1.0 }
    }

    /// An axis for versions, and their places on it: by date if all their names hold one and those ascend.
    pub fn of_versions(names: &[&str]) -> (Self, Vec<f64>) {
        let days: Option<Vec<f64>> =
            names.iter().map(|name| Some(f64::from(date_in(name)?.num_days_from_ce()))).collect();
        match days.filter(|days| days.is_sorted() && days.first() < days.last()) {
            Some(days) => (Self::new("", Scale::Dates, days.iter().copied()), days),
            None => {
                let places = (0..names.len()).map(|place| place as f64).collect();
                (Self::names("", names.iter().map(ToString::to_string).collect()), places)
            }
        }
    }

    /// The same axis, with ticks at whole numbers only.
    #[must_use]
    pub fn whole(self) -> Self {
        Self { grain: 1.0, ..self }
    }

    /// The same axis, from exactly zero.
    #[must_use]
    pub(super) fn grounded(self) -> Self {
        Self { ends: (0.0, self.ends.1), ..self }
    }

    fn transformed(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Logarithmic => value.log10(),
            Scale::Counts => (1.0 + value).log10(),
            _ => value,
        }
    }

    /// Where a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        (self.transformed(value) - self.ends.0) / (self.ends.1 - self.ends.0)
    }

    /// As many ticks as fit some points, if each label needs so much `room`.
    pub(super) fn ticks(&self, length: f64, room: impl Fn(&str) -> f64) -> Vec<Tick> {
        let is_apart =
            |(a, b): (&Tick, &Tick)| (self.share(b.0) - self.share(a.0)) * length >= (room(&a.1) + room(&b.1)) / 2.0;
        let mut choices =
            self.choices().into_iter().update(|ticks| ticks.retain(|it| (0.0..=1.0).contains(&self.share(it.0))));
        choices.find(|ticks| ticks.iter().tuple_windows().all(is_apart)).unwrap_or_default()
    }

    /// Sets of ticks, from dense to sparse.
    fn choices(&self) -> Vec<Vec<Tick>> {
        let (low, high) = self.ends;
        match &self.scale {
            Scale::Linear => {
                let steps = round_numbers((high - low) / 12.0).map(|step| step.max(self.grain));
                let multiples =
                    |step: f64| ((low / step).ceil() as i64..=(high / step) as i64).map(move |n| n as f64 * step);
                steps.take(6).map(|step| multiples(step).map(number).collect()).collect()
            }
            Scale::Logarithmic | Scale::Counts => {
                let is_counts = matches!(self.scale, Scale::Counts);
                let powers = if is_counts { 0 } else { low.floor() as i32 }..=high as i32;
                let ticks = |(factors, stride): (&[f64], i32)| {
                    let powers = powers.clone().filter(|power| power % stride == 0).map(|power| 10_f64.powi(power));
                    let values = powers.flat_map(|power| factors.iter().map(move |factor| factor * power));
                    is_counts.then_some(0.0).into_iter().chain(values).map(number).collect()
                };
                [(&[1.0, 2.0, 5.0][..], 1), (&[1.0, 3.0], 1)]
                    .into_iter()
                    .chain([1, 2, 3, 5, 10, 100].map(|n| (&[1.0][..], n)))
                    .map(ticks)
                    .collect()
            }
            Scale::Dates => date_choices(low as i32, high as i32),
            Scale::Names(names) => {
                let every = |stride: f64| {
                    let places = (0..names.len()).skip(stride as usize / 2).step_by(stride as usize);
                    places.map(|place| (place as f64, font::fitted(&names[place], LONGEST_NAME))).collect()
                };
                round_numbers((names.len() as f64 / 40.0).max(1.0)).take(7).map(every).collect()
            }
        }
    }
}

/// Ones, twos and fives times the powers of ten, from some value up.
fn round_numbers(least: f64) -> impl Iterator<Item = f64> {
    let powers = (least.log10().floor().max(-300.0) as i32..300).map(|power| 10_f64.powi(power));
    powers.flat_map(|power| [power, 2.0 * power, 5.0 * power]).filter(move |&number| number >= least)
}

fn number(value: f64) -> Tick {
    // Twelve digits leave out what multiplication has added.
    let value: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    let is_plain = value == 0.0 || (1e-4..1e6).contains(&value.abs());
    (value, if is_plain { (value + 0.0).to_string() } else { format!("{value:e}") })
}

fn date_in(name: &str) -> Option<NaiveDate> {
    let at = |start: usize| name.get(start..start + 10).filter(|text| text.starts_with(|c: char| c.is_ascii_digit()));
    let day = (0..name.len()).filter_map(at).find_map(|text| NaiveDate::parse_from_str(text, "%Y-%m-%d").ok());
    let date = day.or_else(|| NaiveDate::parse_from_str(&format!("{name}-01"), "%Y-%m-%d").ok());
    date.filter(|date| (1970..2200).contains(&date.year()))
}

fn date_choices(first: i32, last: i32) -> Vec<Vec<Tick>> {
    let days = || (first..=last).filter_map(NaiveDate::from_num_days_from_ce_opt);
    let ticks = |days: &mut dyn Iterator<Item = NaiveDate>, format: &str| {
        days.map(|day| (f64::from(day.num_days_from_ce()), day.format(format).to_string())).collect_vec()
    };
    let months = days().filter(|day| day.day() == 1).collect_vec();
    let every_months = |stride: i32| {
        let mut starts = months.iter().copied().filter(|day| (12 * day.year() + day.month0() as i32) % stride == 0);
        ticks(&mut starts, if stride < 12 { "%Y-%m" } else { "%Y" })
    };
    let by_day = [1, 2, 7, 14, 28].into_iter().filter(|_| months.len() < 3);
    let by_day = by_day.map(|stride| ticks(&mut days().step_by(stride), "%Y-%m-%d"));
    by_day.chain([1, 2, 3, 6, 12, 24, 60, 120, 600].map(every_months)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> String {
        axis.ticks(200.0, |label| font::width(label) + 12.0).into_iter().map(|(_, label)| label).join(" ")
    }

    #[test]
    fn ticks_are_round_and_apart() {
        assert_eq!(labels(&Axis::linear("", [0.1, 0.72])), "0.1 0.2 0.3 0.4 0.5 0.6 0.7");
        assert_eq!(labels(&Axis::linear("", [1.0, 3.0]).whole()), "1 2 3");
        assert_eq!(labels(&Axis::fitting("", [0.001, 30.0])), "0.001 0.01 0.1 1 10");
        assert_eq!(labels(&Axis::counts("", [3.0, 900.0])), "0 1 3 10 30 100 300 1000");
    }

    #[test]
    fn versions_stand_at_their_dates_if_all_have_one() {
        let (axis, places) = Axis::of_versions(&["Pett2019-2013-11-06T06_39", "2013-12", "x_2018-01-08_11-10"]);
        assert_eq!((labels(&axis), places[1] - places[0]), ("2014 2015 2016 2017 2018".into(), 25.0));
        assert_eq!(Axis::of_versions(&["2013-11-06", "v2", "2014-01-01"]).1, [0.0, 1.0, 2.0]);
    }
}
