//! Tells a command from a request in natural language.
