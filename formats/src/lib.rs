//! The pack format of Sinew.
