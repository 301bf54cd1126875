//! One command of an update, with all that the clocks and the outputs need to know of it.

use bytemuck::Zeroable;
use sinew_formats::records::{NO_INDEX, PlayerRecord};

use super::travel::Playing;
use crate::pose::Playback;
use crate::pose::command::{Command, Op};

#[derive(Clone, Copy)]
pub(crate) struct Cue {
    pub(crate) command: Command,
    /// Meaningful only for a clip.
    pub(crate) playing: Playing,
    /// Its clock is none for all but a clip that runs.
    pub(super) player: PlayerRecord,
    pub(super) path: Path,
    /// The node that it belongs to: see `branch.rs`.
    pub(crate) node: u16,
    /// It isn't sampled, having no weight or lying under an opaque layer, but its clock runs.
    pub(crate) hidden: bool,
    /// Its clock has yet to move.
    pub(super) waiting: bool,
}

/// What the nodes above hand down.
#[derive(Clone, Copy)]
pub(super) struct Path {
    /// Its weight in the sum that it is part of.
    pub(super) share: f32,
    /// Its weight in the whole graph, before any layer covers it. Sync groups follow this.
    pub(super) pull: f32,
    pub(super) speed: f32,
    /// The position at which `held_clock` is frozen for this branch.
    pub(super) held: f32,
    pub(super) held_clock: u16,
    /// How many sums it is nested in.
    pub(super) level: u8,
    /// The depth of the outermost machine whose progress it may stand for.
    pub(super) leads_from: u8,
    pub(super) mirrored: bool,
    pub(super) fading: Fading,
    pub(super) frozen: bool,
    /// It has just been entered, and starts afresh even if it was playing.
    pub(super) restart: bool,
}

/// Whether a branch is fading out, in which case its machines take no more transitions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fading {
    No,
    /// It has run its course.
    Out,
    /// The game has cut it short.
    Cancelled,
    /// The same, and the new state already has more weight.
    CancelledAndLighter,
}

impl Path {
    pub(super) const ROOT: Self = Self {
        share: 1.0,
        pull: 1.0,
        speed: 1.0,
        held: 0.0,
        held_clock: NO_INDEX,
        level: 0,
        leads_from: 0,
        mirrored: false,
        fading: Fading::No,
        frozen: false,
        restart: false,
    };

    #[inline(always)]
    pub(super) fn is_leaving(&self) -> bool {
        self.fading != Fading::No
    }

    #[inline(always)]
    pub(super) fn weighted(&self, weight: f32) -> Self {
        Self { share: self.share * weight, pull: self.pull * weight, ..*self }
    }

    /// For a branch that makes a pose of its own.
    #[inline(always)]
    pub(super) fn nested(&self, weight: f32) -> Self {
        Self { share: 1.0, pull: self.pull * weight, level: self.level.saturating_add(1), ..*self }
    }
}

impl Cue {
    /// A command that isn't a clip.
    #[inline]
    pub(crate) fn of(command: Command) -> Self {
        Self {
            command,
            playing: Playing::NOTHING,
            player: PlayerRecord { clock: NO_INDEX, ..Zeroable::zeroed() },
            path: Path::ROOT,
            node: 0,
            hidden: false,
            waiting: false,
        }
    }

    /// A clip that has already been placed, and whose travel has this `period`.
    #[inline]
    pub(crate) fn of_clip(command: Command, playing: Playing, period: f64) -> Self {
        let time = playing.travel.clip_time(playing.travel.to, period);
        let plain = Self::of(Command { time, ..command });
        Self { playing, player: PlayerRecord { period, ..plain.player }, ..plain }
    }

    #[inline(always)]
    pub(crate) fn is_clip(&self) -> bool {
        self.command.op.is_sample()
    }

    /// Seconds of its clip per second. On its way back, a ping-pong clip runs against its clock.
    #[inline(always)]
    pub(crate) fn clip_rate(&self) -> f32 {
        if self.command.time == self.playing.travel.to { self.playing.rate } else { -self.playing.rate }
    }

    /// Whether its clip will move when time passes, which one that has played to its end won't.
    pub(crate) fn will_move(&self, is_forward: bool) -> bool {
        let end = if (self.playing.rate > 0.0) == is_forward { self.player.period } else { 0.0 };
        self.playing.travel.playback != Playback::Clamp || self.playing.travel.to != end
    }

    /// Whether its clip's time moves, by a clock or by a slot that is a term of a sum.
    #[inline(always)]
    pub(super) fn runs(&self) -> bool {
        self.player.clock != NO_INDEX || self.player.period * self.player.pace > 0.0
    }

    /// Whether its weight is a share of a sum.
    #[inline(always)]
    pub(super) fn is_term(&self) -> bool {
        self.is_clip() || matches!(self.command.op, Op::WEIGH | Op::MERGE)
    }
}
