use super::{Error, ErrorExt};

/// Defines an enum whose cases are fixed words in JSON. Each word is written once, here in the definition.
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$case_meta:meta])* $case:ident = $word:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        $(#[$meta])*
        pub enum $name {
            $($(#[$case_meta])* #[serde(rename = $word)] $case,)*
        }

        impl $name {
            /// Every case.
            pub const ALL: &[Self] = &[$(Self::$case,)*];

            /// The word that stands for it in JSON and in every binding.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$case => $word,)*
                }
            }

            /// The case that has this word.
            pub fn named(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|case| case.name() == word)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}
/// Lets these enums of words be parsed. Each comes with what a message calls it.
#[macro_export]
macro_rules! parse_words {
    ($($name:ident: $what:literal),*) => {$(
        impl std::str::FromStr for $name {
            type Err = $crate::base::Error;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                Self::named(word).ok_or_else(|| $crate::base::words::refusal($what, word, Self::ALL))
            }
        }
    )*};
}

pub fn refusal(what: &str, word: &str, known: &[impl ToString]) -> Error {
    let known: Vec<_> = known.iter().map(ToString::to_string).collect();
    Error::invalid(match known.as_slice() {
        [first, second] => format!("the {what} {word:?} is neither {first} nor {second}"),
        [others @ .., last] => format!("the {what} {word:?} is none of {} and {last}", others.join(", ")),
        [] => format!("there is no {what}"),
    })
}
