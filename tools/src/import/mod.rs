//! Reads authoring files.
