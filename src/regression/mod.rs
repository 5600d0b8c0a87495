//! Techniques that work on the tests inside a product.

mod scenario;

pub use scenario::{Message, Scenario};
