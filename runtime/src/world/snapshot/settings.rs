//! The settings that a snapshot was made with. They serve only to say which one differs when it doesn't fit.

use bytemuck::pod_read_unaligned;
use sinew_formats::Pack;
use sinew_jobs::Arena;

use super::header::crowds_of;
use crate::error::Error;
use crate::world::core::{Core, Part};
use crate::world::{CrowdDef, RootMotionMode, WorldDef};

pub(super) const TAG: [u8; 4] = *b"SETS";

/// What a lone character's snapshot needs of a setting.
#[derive(Clone, Copy)]
enum Need {
    Same,
    /// Only whether it is 0.
    SameUse,
    Nothing,
}

type Setting = (&'static str, Need, fn(&WorldDef, &CrowdDef) -> u32);

/// Snapshots hold them in this order, so add to the end.
const SETTINGS: [Setting; 21] = [
    ("graph", Need::Same, |_, crowd| crowd.graph.into()),
    ("max_layers", Need::Same, |_, crowd| crowd.max_layers),
    ("capacity", Need::Nothing, |_, crowd| crowd.capacity),
    ("max_transitions", Need::SameUse, |_, crowd| crowd.max_transitions.min(crowd.capacity)),
    ("root_motion", Need::Same, |_, crowd| crowd.root_motion as u32),
    ("max_events", Need::Same, |_, crowd| crowd.events_needed() as u32),
    ("curves", Need::Same, |_, crowd| crowd.curves.into()),
    ("flock", Need::Same, |_, crowd| crowd.flock.into()),
    ("max_particles", Need::SameUse, |_, crowd| crowd.max_particles),
    ("max_grounded", Need::SameUse, |_, crowd| crowd.max_grounded),
    ("dynamics", Need::Same, |_, crowd| crowd.dynamics.into()),
    ("max_interpolated", Need::SameUse, |_, crowd| crowd.max_interpolated),
    ("detail", Need::Same, |_, crowd| crowd.has_detail().into()),
    ("deform.max_deformed", Need::Nothing, |_, crowd| crowd.deform.max_deformed),
    ("max_attachments", Need::Nothing, |world, _| world.max_attachments),
    ("max_added_clips", Need::SameUse, |_, crowd| crowd.max_added_clips.min(1)),
    ("max_overrides", Need::Same, |_, crowd| crowd.max_overrides),
    ("max_tracked", Need::SameUse, |_, crowd| crowd.max_tracked.min(crowd.capacity)),
    ("max_warp_targets", Need::Same, |_, crowd| crowd.max_warp_targets),
    ("max_ragdolls", Need::SameUse, |_, crowd| crowd.ragdoll_slots()),
    ("max_fluids", Need::SameUse, |_, crowd| crowd.fluid_slots()),
];

type Values = [u32; SETTINGS.len()];

/// Per crowd.
pub(crate) struct Settings<'a>(&'a [Values]);

impl<'a> Settings<'a> {
    pub(crate) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        Self(arena.slice(def.crowds.len(), |crowd| SETTINGS.map(|(.., read)| read(def, &def.crowds[crowd]))))
    }

    /// The block for a snapshot of `subject`.
    pub(crate) fn bytes(&self, core: &Core, subject: Part) -> &[u8] {
        bytemuck::cast_slice(&self.0[crowds_of(core, subject)])
    }

    /// A crowd of one that has the state of the crowd whose block is `saved`, without its levels of detail.
    pub(crate) fn crowd(pack: &'a Pack<'a>, saved: &[u8]) -> Option<CrowdDef<'a, 'a>> {
        let saved: Values = pod_read_unaligned(saved.get(..size_of::<Values>())?);
        let get = |name: &str| SETTINGS.iter().zip(saved).find(|it| it.0.0 == name).map_or(0, |it| it.1);
        let modes = [RootMotionMode::Off, RootMotionMode::Report, RootMotionMode::Apply];
        Some(CrowdDef {
            graph: get("graph") != 0,
            max_layers: get("max_layers"),
            max_transitions: get("max_transitions").min(1),
            root_motion: modes.into_iter().find(|&mode| mode as u32 == get("root_motion"))?,
            max_events: get("max_events"),
            curves: get("curves") != 0,
            flock: get("flock") != 0,
            max_particles: get("max_particles").min(1 << 16),
            max_grounded: get("max_grounded").min(1),
            dynamics: get("dynamics") != 0,
            max_added_clips: get("max_added_clips").min(1),
            max_overrides: get("max_overrides"),
            max_warp_targets: get("max_warp_targets"),
            max_ragdolls: get("max_ragdolls").min(1),
            max_fluids: get("max_fluids").min(1),
            ..CrowdDef::new(pack, 1)
        })
    }

    /// The first setting that `saved`, the block of a snapshot of `subject`, has otherwise.
    pub(super) fn difference(&self, core: &Core, subject: Part, saved: &[u8]) -> Option<Error> {
        let saved = saved.chunks_exact(size_of::<Values>()).map(pod_read_unaligned::<Values>);
        crowds_of(core, subject).zip(saved).find_map(|(crowd, saved)| {
            let mut pairs = SETTINGS.iter().zip(saved.into_iter().zip(self.0[crowd]));
            let ((setting, ..), (saved, here)) =
                pairs.find(|((_, need, _), (saved, here))| match (need, subject) {
                    (Need::Same, _) | (_, Part::Shared) => saved != here,
                    (Need::SameUse, _) => (*saved == 0) != (*here == 0),
                    (Need::Nothing, _) => false,
                })?;
            Some(Error::OtherSetting { setting, crowd, saved, here })
        })
    }
}
