//! Where the host wants ranges of clips to end. `graph/window.rs` bends the root to get there.

use bytemuck::Zeroable;
use glam::Vec3;
use sinew_jobs::Arena;

use super::RootMotionMode;
use crate::error::{Error, Result};
use crate::graph::warp::Target;
use crate::world::core::{BlockKind, Cells, Chunk, Column, Part, Place, Reader, SharedColumn, Writer};
use crate::world::def::{CrowdDef, WorldDef, require};
use crate::world::feature::{Feature, Jump, Run};
use crate::world::{Change, CharacterId, FeatureIndex, World};

pub(super) const MOST_TARGETS: usize = 16;

/// Where a character's root is to be at the end of a range, in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WarpTarget {
    /// With none, it travels as its clip does.
    pub position: Option<[f32; 3]>,
    /// A direction of any length. With none, it turns as its clip does.
    pub facing: Option<[f32; 3]>,
    /// Whether it rises and falls as its clip does, whatever the height of the position.
    pub ignores_height: bool,
}

impl WarpTarget {
    /// A position, with the clip's own turn.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: Some(position.into().into()), ..Self::default() }
    }

    /// Sets the facing.
    #[must_use]
    pub fn facing(self, direction: impl Into<Vec3>) -> Self {
        Self { facing: Some(direction.into().into()), ..self }
    }
}

pub(crate) struct WarpTargets<'a> {
    pub(super) targets: Column<'a, Target>,
}

impl<'a> Feature<'a> for WarpTargets<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"WARP", version: 1 };
    type Shared<'f> = SharedColumn<'f, Target>;
    type Cells<'j> = Cells<'j, Target>;

    fn check(crowd: &CrowdDef) -> Result {
        require(crowd.max_warp_targets as usize <= MOST_TARGETS, "max_warp_targets can be at most 16")?;
        require(
            crowd.max_warp_targets == 0 || crowd.root_motion != RootMotionMode::Off,
            "a crowd with max_warp_targets must report or apply its root motion",
        )
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        Self { targets: Column::carve(arena, def, |crowd| crowd.max_warp_targets as usize, Target::zeroed()) }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.targets.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(self.targets.share())
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        shared.claim(chunk)
    }

    fn reset(&mut self, place: Place) {
        self.targets.clear(place);
    }

    /// They lie where it has come from.
    fn teleport(&mut self, place: Place, _: &Jump) {
        self.targets.clear(place);
    }

    fn save(&self, part: Part, out: &mut Writer) {
        self.targets.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        self.targets.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        for place in old.core.living() {
            let (old_clips, clips) = (old.features.clips.of(place.crowd), new.features.clips.of(place.crowd));
            let kept = old.features.warp_targets.targets.row(place).iter().filter(|target| target.flags != 0);
            for (target, kept) in new.features.warp_targets.targets.row_mut(place).iter_mut().zip(kept) {
                let name = old_clips.event_text(kept.name).map_or(kept.name, |name| clips.event_id_of(name));
                *target = Target { name, ..*kept };
            }
        }
    }
}

impl WarpTargets<'_> {
    pub(crate) fn gameplay_state(&self, place: Place) -> &[u8] {
        bytemuck::cast_slice(self.targets.row(place))
    }
}

impl World<'_> {
    /// Bends the character's root motion within every range with this [id](Self::event_id), so that it ends on `target`.
    /// Set it again whenever the target moves. It holds until it is set to `None`, or the character is teleported.
    /// # Errors
    /// If `id` is stale, a number isn't finite, the facing has no length, or the character has
    /// [`max_warp_targets`](CrowdDef::max_warp_targets) others.
    pub fn set_warp_target(&mut self, id: CharacterId, range: u32, target: Option<WarpTarget>) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::warp_targets))?;
        let (targets, inward) = (self.features.warp_targets.targets.row_mut(place), &self.core.space.inward);
        require(!targets.is_empty(), "the crowd was made with max_warp_targets at 0")?;
        let own = targets.iter().position(|it| it.flags != 0 && it.name == range);
        let Some(WarpTarget { position, facing, ignores_height }) = target else {
            own.into_iter().for_each(|own| targets[own] = Target::zeroed());
            return Ok(());
        };
        let moves = position.map_or(0, |_| Target::MOVES | if ignores_height { 0 } else { Target::RISES });
        let new = Target {
            name: range,
            flags: Target::IS_SET | moves,
            position: inward.point(position.unwrap_or_default()),
            facing: inward.direction(facing.unwrap_or_default()),
        };
        if !new.position.iter().chain(&new.facing).all(|number| number.is_finite()) {
            return Err(Error::NotFinite("warp target"));
        }
        require(
            facing.is_none() || [new.facing[0], new.facing[2]] != [0.0; 2],
            "the facing has no length along the ground",
        )?;
        let place = own.or_else(|| targets.iter().position(|it| it.flags == 0));
        targets[place
            .ok_or(Error::Invalid("the character has max_warp_targets targets already: clear one"))?] = new;
        Ok(())
    }
}
