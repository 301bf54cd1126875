//! Where the bytes of a world and of a pack go.

use sinew_formats::Pack;
use sinew_jobs::Account;

use super::World;
use crate::error::{Result, check_index};

/// A world's bytes by kind. All but `output` add up to [`World::memory_size`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldMemory {
    /// What every slot keeps from frame to frame, whether or not a character lives in it.
    pub state: usize,
    /// What characters borrow for a while: for transitions, interpolation, foot placement and decoded keys.
    pub pools: usize,
    /// The workers' room for one batch each.
    pub scratch: usize,
    /// What each crowd works out once: its plans and its table of clips.
    pub plans: usize,
    /// The job graph, its chunks and their flags, attachments and the caller's jobs.
    pub schedule: usize,
    /// The caller's buffer, which isn't part of the world's block.
    pub output: usize,
}

impl WorldMemory {
    /// Each kind with its name in reports.
    pub fn kinds(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        let Self { state, pools, scratch, plans, schedule, output } = *self;
        let names = ["state", "pools", "scratch", "plans", "schedule", "output"];
        names.into_iter().zip([state, pools, scratch, plans, schedule, output])
    }
}

impl World<'_> {
    /// The bytes that a frame's output buffer needs. Crowds follow one another, each starting on a
    /// multiple of 64, with a place for every slot. A buffer aligned to 64 is written fastest.
    /// The deformed meshes come last.
    pub fn output_size(&self) -> usize {
        self.features.meshes.output_range(self.matrices_size()).end
    }

    /// The bytes that each character of `crowd` keeps from frame to frame, outside the pools. It is 0 if there is
    /// no such crowd.
    pub fn state_size(&self, crowd: usize) -> usize {
        let own = || self.core.slots.row_size(crowd) + self.core.transforms.row_size(crowd);
        self.feature_sizes(crowd)
            .map_or(0, |features| own() + features.map(|(_, bytes)| bytes).sum::<usize>())
    }

    /// Each feature's name and its share of [`state_size`](Self::state_size), which is 0 if `crowd` doesn't use it.
    /// # Errors
    /// If there is no such crowd.
    pub fn feature_sizes(&self, crowd: usize) -> Result<impl Iterator<Item = (&'static str, usize)> + use<>> {
        check_index("crowd", crowd, self.core.crowds.len())?;
        Ok(self.features.state_sizes(crowd).into_iter())
    }

    /// Its bytes by kind, which never change. Those of its packs are in [`PackMemory`].
    pub fn memory(&self) -> WorldMemory {
        WorldMemory {
            state: self.ledger.of(Account::State),
            pools: self.ledger.of(Account::Pools),
            scratch: self.ledger.of(Account::Scratch),
            plans: self.ledger.of(Account::Plans),
            schedule: self.ledger.of(Account::Schedule),
            output: self.output_size(),
        }
    }
}

/// A pack's bytes by kind, which add up to its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackMemory {
    /// Joints, the rest pose, inverse bind matrices, masks, mirroring and live retargeting.
    pub skeleton: usize,
    /// The clips' keys and tables.
    pub clips: usize,
    /// Root motion, events, markers and foot contacts.
    pub motion: usize,
    /// The animation graph with its matching databases, and the flock that drives it.
    pub graph: usize,
    /// Solvers, joint limits and feet.
    pub ik: usize,
    /// Colliders, spring bones, mass-spring systems, cloth, rigid bodies and particle systems.
    pub dynamics: usize,
    /// Meshes, their skins, morph targets and vertex caches, drivers, and any textures.
    pub meshes: usize,
    /// Names, the header, padding, and sections of a newer release.
    pub other: usize,
}

impl PackMemory {
    /// Reads only the pack's table of sections.
    pub fn of(pack: &Pack) -> Self {
        let mut memory = Self { other: pack.bytes().len(), ..Self::default() };
        for section in pack.sections() {
            let kind = match &section.tag.0 {
                b"SKEL" | b"JNTS" | b"IBND" | b"CURV" | b"ROWS" | b"MASK" | b"SOCK" => &mut memory.skeleton,
                b"MIRR" | b"MSRC" | b"MJNT" | [b'L', b'V', ..] => &mut memory.skeleton,
                b"CLIP" | b"TIME" | b"RCLP" | b"RTGT" | b"RKEY" => &mut memory.clips,
                b"PCLP" | b"PROW" | b"PKEY" | b"CNUM" | b"CSTN" => &mut memory.clips,
                b"MOTN" | b"ROOT" | b"FOOT" | b"CSEC" | [b'E', b'V', ..] => &mut memory.motion,
                [b'G', ..] | [b'M', b'M', ..] | b"FLOK" => &mut memory.graph,
                [b'I', b'K', ..] => &mut memory.ik,
                [b'D', b'Y', ..] | [b'P', b'T', ..] | [b'F', b'L', ..] | [b'R', b'B', ..] => {
                    &mut memory.dynamics
                }
                b"MESH"
                | b"PRIM"
                | b"VERT"
                | b"TANG"
                | b"INDX"
                | b"SKIN"
                | b"INFL"
                | b"SBLK"
                | b"SJNT"
                | b"SWGT"
                | b"SORT"
                | b"SVTX"
                | b"SPOS"
                | b"MRPH"
                | b"MDLT"
                | b"MTAN"
                | b"VCAC"
                | b"VBLK"
                | [b'D', b'R', ..]
                | [b'T', b'X', ..] => &mut memory.meshes,
                // After the meshes, which have `SBLK`.
                [b'S', b'B', ..] => &mut memory.dynamics,
                _ => continue,
            };
            *kind += section.size as usize;
            memory.other -= section.size as usize;
        }
        memory
    }

    /// Each kind with its name in reports.
    pub fn kinds(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        let Self { skeleton, clips, motion, graph, ik, dynamics, meshes, other } = *self;
        let names = ["skeleton", "clips", "motion", "graph", "ik", "dynamics", "meshes", "other"];
        names.into_iter().zip([skeleton, clips, motion, graph, ik, dynamics, meshes, other])
    }
}
