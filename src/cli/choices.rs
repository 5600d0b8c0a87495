//! The library's enums as values of flags.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use strum::{EnumMessage, VariantArray};

/// An enum whose variants have a name and a comment.
pub trait Choice: VariantArray + EnumMessage + Into<&'static str> + Copy + Send + Sync {
    /// The variant as help shows it.
    fn described(self) -> PossibleValue {
        PossibleValue::new(Into::<&'static str>::into(self)).help(self.get_documentation())
    }
}

impl<T: VariantArray + EnumMessage + Into<&'static str> + Copy + Send + Sync> Choice for T {}

/// Takes the name of any variant.
pub fn one_of<T: Choice>() -> impl TypedValueParser<Value = T> {
    let named = |name: String| {
        let found = T::VARIANTS.iter().find(|&&variant| name.eq_ignore_ascii_case(variant.into()));
        found.copied().ok_or("there is no such value")
    };
    PossibleValuesParser::new(T::VARIANTS.iter().map(|variant| variant.described())).try_map(named)
}
