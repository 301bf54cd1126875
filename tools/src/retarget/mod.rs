//! Playing one character's clips on another. `docs/retargeting.md` says how.

mod body;
mod figure;
mod live;
mod map;
mod options;
mod plan;
mod reference;
mod stance;

pub use options::PlanOptions;
pub use plan::{Found, JointPlan, Leg, Plan, RotationRule, ScaleRule, TranslationRule};
pub(crate) use reference::{bind_pose, standing_pose};
