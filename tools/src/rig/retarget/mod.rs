//! `[retarget.NAME]`: takes that were made for other skeletons.

mod plan;

pub(crate) use plan::{PLAN_KEYS, plan_options};
