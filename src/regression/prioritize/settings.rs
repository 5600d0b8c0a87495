//! The techniques, and the factors in their formulas.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::error::{Result, bail};

/// A way to order the tests that a product inherits.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::VariantArray,
    strum::EnumMessage,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Technique {
    /// Shuffled
    Random,
    /// By name
    Unordered,
    /// By the structural changes of a test's components
    OldCb,
    /// By the structural and behavioral changes of a test's components
    Cb,
    /// Like cb, and unlike the tests before
    CbDb,
    /// By the structural changes at both ends of each message
    OldSb,
    /// By the changes at both ends of each message, and of its signal
    Sb,
    /// Like sb, and unlike the tests before
    SbDb,
    /// Unlike the tests before, whatever changed
    Db,
    /// By newly covered changes: a baseline that optimizes the very metric APCC
    Greedy,
}

impl Technique {
    /// The techniques of Lachmann et al., in the order of their Table 1.
    pub const PUBLISHED: [Self; 9] =
        [Self::Random, Self::Unordered, Self::OldCb, Self::Cb, Self::CbDb, Self::OldSb, Self::Sb, Self::SbDb, Self::Db];

    pub(super) fn is_structural(self) -> bool {
        matches!(self, Self::OldCb | Self::OldSb)
    }

    pub(super) fn weighs_components(self) -> bool {
        matches!(self, Self::OldCb | Self::Cb | Self::CbDb)
    }

    pub(super) fn weighs_messages(self) -> bool {
        matches!(self, Self::OldSb | Self::Sb | Self::SbDb)
    }

    pub(super) fn weighs_signals(self) -> bool {
        self.weighs_messages() && !self.is_structural()
    }
}

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Factors this large still leave ties recognizable.
const LARGEST_FACTOR: f64 = 1000.0;

/// Declares each factor once, for the library, for files and for the command line.
macro_rules! factors {
    ($(#[doc = $meaning:literal] $name:ident = $default:literal,)*) => {
        /// How much each kind of change counts. The paper's groups of factors sum to 1, but these need not.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct Factors {
            $(
                #[doc = $meaning]
                pub $name: f64,
            )*
        }

        impl Default for Factors {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Factors {
            /// Each factor's name and meaning.
            pub(crate) const MEANINGS: &[(&str, &str)] = &[$((stringify!($name), $meaning),)*];

            /// The factors whose values `value_of` gives by name, and the defaults of the others.
            pub(crate) fn by_name(value_of: impl Fn(&str) -> Option<f64>) -> Self {
                Self { $($name: value_of(stringify!($name)).unwrap_or($default),)* }
            }

            /// Each factor with its name.
            pub fn named(&self) -> Vec<(&'static str, f64)> {
                vec![$((stringify!($name), self.$name),)*]
            }
        }
    };
}

factors! {
    /// Fresh incoming connectors of a component
    alpha = 0.4,
    /// Fresh outgoing connectors of a component
    beta = 0.2,
    /// A combination of connectors that the component never had
    gamma = 0.2,
    /// Fresh states and transitions of a component
    zeta = 0.2,
    /// Fresh transitions that use a signal
    lambda = 0.5,
    /// Fresh transitions that lead to a signal
    mu = 0.5,
    /// The distance to the tests before, in cb-db and sb-db
    dissimilarity = 1.0,
    /// Alpha of old-cb and old-sb
    old_alpha = 0.5,
    /// Beta of old-cb and old-sb
    old_beta = 0.25,
    /// Gamma of old-cb and old-sb
    old_gamma = 0.25,
}

impl Factors {
    /// Fails unless every factor is in range.
    pub fn check(&self) -> Result<()> {
        match self.named().into_iter().find(|(_, value)| !(0.0..=LARGEST_FACTOR).contains(value)) {
            Some((name, value)) => {
                bail!(BadRequest, "the factor `{name}` must be between 0 and {LARGEST_FACTOR}, not {value}")
            }
            None => Ok(()),
        }
    }
}
