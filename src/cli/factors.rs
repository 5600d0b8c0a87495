//! A flag for each factor of the techniques that order tests.

use clap::{Arg, ArgMatches, Command};

use crate::regression::prioritize::Factors;

impl clap::Args for Factors {
    fn augment_args(command: Command) -> Command {
        let flag = |(&(name, meaning), (_, default)): (&(&'static str, &str), (&str, f64))| {
            let flag = Arg::new(name).long(name.replace('_', "-")).value_name("X").allow_negative_numbers(true);
            flag.value_parser(clap::value_parser!(f64)).help(format!("{} [default: {default}]", meaning.trim()))
        };
        command.next_help_heading("Factors").args(Self::MEANINGS.iter().zip(Self::default().named()).map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Factors {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self::by_name(|name| matches.get_one(name).copied()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|factors| *self = factors)
    }
}
