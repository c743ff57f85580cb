//! Variables: their values, their scopes, and what reading or writing one entails.

mod access;
mod assign;
mod associative;
mod attributes;
mod describe;
mod dynamic;
mod environment;
mod indexed;
mod known;
mod measure;
mod place;
mod table;
mod value;
mod watched;

pub use assign::ArrayItem;
pub use associative::Associative;
pub use attributes::Attributes;
pub(crate) use dynamic::Generators;
pub use indexed::Indexed;
pub use known::VarId;
pub use place::{Key, Place, Selector, split_subscript};
pub use table::{ScopeKind, Variable, Variables};
pub use value::{Scalar, Value, parse_decimal, push_integer};
