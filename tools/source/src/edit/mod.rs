//! Operations on source clips and skeletons: what a rig file asks for, as plain functions.
//!
//! They are meant for this order: [`strip_joints`], [`hold_rest_frame`], [`cut`], [`find_cycles`], [`remove_jitter`],
//! [`Mirror::clip`], [`extract_root_motion`], [`straighten`], [`level_floor`], [`close_seam`], [`keep_footing`],
//! [`reverse`], [`retime`], [`resample`],
//! [`find_contacts`].

mod blur;
mod contacts;
mod cut;
mod cycles;
mod footing;
mod insert;
mod jitter;
mod level;
mod mask;
mod mirror;
mod movers;
mod rest_frame;
mod root_motion;
mod seam;
mod smooth_root;
mod stand;
mod straighten;
mod strip;
mod timing;

pub use contacts::{
    ContactOptions, find_contacts, find_feet, markers_from_contacts, toe_of, velocity_from_feet,
};
pub use cut::{cut, cut_track, without_lead_in};
pub use cycles::{Cycle, CycleOptions, find_cycles};
pub use footing::keep_footing;
pub use insert::insert_joint;
pub use jitter::remove_jitter;
pub use level::level_floor;
pub use mirror::{Mirror, MirrorJoint, MirrorOptions};
pub use movers::hips;
pub use rest_frame::hold_rest_frame;
pub use root_motion::{RootMotionOptions, extract_root_motion};
pub use seam::{Gap, Seam, close_seam, comes_round, travels, widest_gap};
pub use stand::stand;
pub use straighten::straighten;
pub use strip::strip_joints;
pub use timing::{resample, retime, reverse};

pub use crate::names::opposite_name;
