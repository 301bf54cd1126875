//! The parts of a character's state that a recording writes one by one.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::world::core::Place;
use crate::world::{FeatureIndex, World};

pub(super) const TELEPORT: [u8; 4] = *b"tele";

/// A set of features' blocks and of [`Piece`]s.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Change(u64);

/// A small part of a feature's state that a game may set in every frame, which is written without the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Piece {
    /// The transform, where it was reached by a teleport.
    Teleport,
    Transform,
    /// What root motion keeps of the transform beyond `f32`.
    Remainders,
    Parameters,
    /// The graph's words, with its parameters, states, slots and trajectories.
    Graph,
    /// The inertialization that the host has asked for.
    Wish,
    /// The weight and the wind of secondary motion.
    Wind,
}

impl Change {
    pub(crate) const NONE: Self = Self(0);
    pub(super) const ANY: Self = Self(u64::MAX);
    pub(crate) const TRANSFORM: Self = Self::piece(Piece::Transform).and(Self::piece(Piece::Remainders));
    pub(crate) const TELEPORT: Self = Self::piece(Piece::Teleport);
    pub(crate) const PARAMETERS: Self = Self::piece(Piece::Parameters);
    pub(crate) const GRAPH: Self = Self::piece(Piece::Graph);
    pub(crate) const WISH: Self = Self::piece(Piece::Wish);
    pub(crate) const WIND: Self = Self::piece(Piece::Wind);
    /// Others have had a say in the present run, so a replay can't work out its result.
    pub(crate) const RESULT: Self = Self(1 << 63);
    /// What only saves time, or only reads the pose. A replay has its own.
    const NOT_RECORDED: Self = Self::of(FeatureIndex::details)
        .and(Self::of(FeatureIndex::meshes))
        .and(Self::of(FeatureIndex::particles))
        .and(Self::of(FeatureIndex::fluids))
        .and(Self::of(FeatureIndex::tracked));
    pub(crate) const ALL: Self =
        Self(u32::MAX as u64 & !Self::NOT_RECORDED.0).and(Self::piece(Piece::Transform));
    /// What an advance decides, and no pose changes.
    pub(super) const GAMEPLAY: Self =
        Self::CLIP_NUMBERS.and(Self::of(FeatureIndex::flock)).and(Self::TRANSFORM);
    /// All that holds the numbers of added clips, which a replay must renumber together.
    pub(super) const CLIP_NUMBERS: Self = Self::of(FeatureIndex::layers)
        .and(Self::of(FeatureIndex::animation))
        .and(Self::of(FeatureIndex::clips));

    /// A feature's whole block.
    pub(crate) const fn of(feature: FeatureIndex) -> Self {
        Self::block(feature as usize)
    }

    pub(super) const fn block(index: usize) -> Self {
        Self(1 << index)
    }

    pub(super) const fn piece(piece: Piece) -> Self {
        Self(1 << (32 + piece as u32))
    }

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn has_any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Those of [`Piece::ALL`] that it has. It visits no others, as most frames have one or none.
    #[inline(always)]
    pub(super) fn pieces(self) -> impl Iterator<Item = (Piece, [u8; 4])> {
        let mut bits = (self.0 >> 32) as u32;
        core::iter::from_fn(move || {
            let lowest = Piece::ALL.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(*lowest)
        })
    }

    pub(super) fn has_blocks(self) -> bool {
        self.0 as u32 != 0
    }
}

impl Piece {
    /// In their order above, each with its tag in a recording.
    pub(super) const ALL: [(Self, [u8; 4]); 7] = [
        (Self::Teleport, TELEPORT),
        (Self::Transform, *b"xfrm"),
        (Self::Remainders, *b"rmdr"),
        (Self::Parameters, *b"parm"),
        (Self::Graph, *b"grph"),
        (Self::Wish, *b"wish"),
        (Self::Wind, *b"wind"),
    ];
}

impl World<'_> {
    #[inline(always)]
    pub(super) fn piece(&self, place: Place, piece: Piece) -> &[u8] {
        let animation = &self.features.animation;
        match piece {
            Piece::Teleport | Piece::Transform => cast_slice(self.core.transforms.row(place)),
            Piece::Remainders => cast_slice(animation.root_remainders.row(place)),
            Piece::Parameters => self.graph_state(place).map_or(&[], |(_, state)| cast_slice(state.values)),
            Piece::Graph => cast_slice(animation.states.row(place)),
            Piece::Wish => cast_slice(animation.wishes.row(place)),
            Piece::Wind => cast_slice(self.features.dynamics.states.row(place).get(..1).unwrap_or_default()),
        }
    }

    pub(super) fn piece_mut(&mut self, place: Place, piece: Piece) -> &mut [u8] {
        match piece {
            Piece::Teleport | Piece::Transform => cast_slice_mut(self.core.transforms.row_mut(place)),
            Piece::Remainders => cast_slice_mut(self.features.animation.root_remainders.row_mut(place)),
            Piece::Parameters => {
                self.graph_state_mut(place).map_or(&mut [], |(_, state)| cast_slice_mut(state.values))
            }
            Piece::Graph => cast_slice_mut(self.features.animation.states.row_mut(place)),
            Piece::Wish => cast_slice_mut(self.features.animation.wishes.row_mut(place)),
            Piece::Wind => {
                cast_slice_mut(self.features.dynamics.states.row_mut(place).get_mut(..1).unwrap_or_default())
            }
        }
    }
}
