//! The mean.

/// The mean of the values that exist, if any does.
pub fn mean(values: impl IntoIterator<Item: Into<Option<f64>>>) -> Option<f64> {
    let values = values.into_iter().filter_map(Into::into);
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}
