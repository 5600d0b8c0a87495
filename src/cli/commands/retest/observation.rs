//! The flags that say what is observed of an architecture, and how large it may be.

use crate::regression::retest::{Criterion, Limit};

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ActionArguments {
    /// Observe these actions; `*` stands for any text [default: all]
    #[arg(long, value_name = "PATTERN")]
    observe: Vec<String>,

    /// Do not observe these actions
    #[arg(long, value_name = "PATTERN")]
    hide: Vec<String>,

    /// The observed actions that a test initiates [default: those possible at the start, and only there]
    #[arg(long, value_name = "PATTERN")]
    input: Vec<String>,
}

impl From<ActionArguments> for Criterion {
    fn from(ActionArguments { observe, hide, input }: ActionArguments) -> Self {
        Self { observe, hide, input }
    }
}

#[derive(Clone, Copy, clap::Args)]
#[command(about = None, long_about = None)]
pub struct LimitArguments {
    /// Refuse a system with more states, or with over 10 times as many transitions
    #[arg(long, value_name = "N", default_value_t = Limit::default().max_states)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Limit::LARGEST)))]
    max_states: u32,
}

impl From<LimitArguments> for Limit {
    fn from(LimitArguments { max_states }: LimitArguments) -> Self {
        Self { max_states }
    }
}
