//! Techniques that work on the tests inside a product.
//!
//! A test is a [`Scenario`], what differs between two systems is a [`Change`], and what that means
//! for a test is its [`Status`]. [`prioritize`] orders the tests of each product of a [`product_line`],
//! [`retest`] selects those to run again after an architecture or its code changed, and [`generation`]
//! writes them from diagrams.

mod change;
mod scenario;
mod table;

pub mod product_line;

pub mod prioritize;

pub mod retest;

pub mod generation;

pub use change::{Change, Status};
pub use scenario::{Message, Scenario};
