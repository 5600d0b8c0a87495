//! Tables for readers: rounded, without idle columns, and in each markup with text kept as text.

mod grid;
mod latex;
mod layout;
mod markup;
mod notation;
mod view;

pub(super) use layout::Sheet;
