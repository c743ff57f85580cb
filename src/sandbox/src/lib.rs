//! Confinement, previews and undo.
