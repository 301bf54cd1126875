//! Operations on source clips and skeletons: what a rig file asks for, as plain functions.
//!
//! They are meant for this order: [`strip_joints`], [`cut`], [`Mirror::clip`], [`extract_root_motion`],
//! [`close_seam`], [`find_contacts`].

mod contacts;
mod cut;
mod mask;
mod mirror;
mod movers;
mod root_motion;
mod seam;
mod strip;

pub use contacts::{ContactOptions, find_contacts, find_feet, markers_from_contacts, velocity_from_feet};
pub use cut::{cut, cut_track, without_lead_in};
pub use mirror::{Mirror, MirrorJoint, MirrorOptions};
pub use root_motion::{RootMotionOptions, extract_root_motion};
pub use seam::{Seam, close_seam, comes_round, travels};
pub use strip::strip_joints;

pub use crate::names::opposite_name;
