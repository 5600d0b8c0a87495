//! Variability models, coverage criteria, cumulative coverage and targeted testing.

mod commands;
mod cumulative;
mod ovm;
#[path = "../reading/mod.rs"]
mod reading;
#[path = "../support/mod.rs"]
mod support;
