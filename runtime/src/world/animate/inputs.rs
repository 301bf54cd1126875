//! Giving a graph's pose inputs their poses.

use glam::{Quat, Vec3};
use sinew_formats::records::{JointRecord, LANES};
use sinew_formats::{Row, Skeleton};
use sinew_lanes::{self as lanes, Affine, FloatMode, Lanes, dispatch};

use super::AnimationCells;
use crate::error::{Error, Result, check_fraction, check_index};
use crate::graph::state::{State, StateView};
use crate::pose::input::{self, Input};
use crate::pose::{Matrix3x4, Transform, channels, relayout};
use crate::world::core::Place;
use crate::world::def::require;
use crate::world::{Change, CharacterId, FeatureIndex, World};

/// A pose from the host, with an item for each joint of the skeleton that the graph animates.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum HostPose<'p> {
    /// Each joint relative to its parent.
    Local(&'p [Transform]),
    /// The same as plain floats: a translation, a rotation and a scale.
    #[doc(hidden)]
    LocalFloats(&'p [[f32; 10]]),
    /// Each relative to the character. A joint is made local against the matrix given for its parent, and loses any shear.
    Model(&'p [Matrix3x4]),
    /// The same, with the character's transform as it now stands.
    World(&'p [Matrix3x4]),
}

impl HostPose<'_> {
    /// Its joints, if they are local.
    fn locals(self) -> impl Iterator<Item = Transform> {
        let (joints, floats) = match self {
            Self::Local(joints) => (joints, &[][..]),
            Self::LocalFloats(floats) => (&[][..], floats),
            _ => (&[][..], &[][..]),
        };
        joints.iter().copied().chain(floats.iter().map(|floats| Transform {
            translation: Vec3::from_slice(floats),
            rotation: Quat::from_slice(&floats[3..]),
            scale: Vec3::from_slice(&floats[7..]),
        }))
    }
}

impl World<'_> {
    /// Gives a pose to an input, as [`Graph::find_input`](crate::Graph::find_input) numbers them. It is the pose at the
    /// end of the next advance, and holds until it is set again. The step from the one before gives its velocity.
    ///
    /// `weights` has a number from 0 to 1 for each joint, and without it all have 1. Curves are left to what lies below.
    /// # Errors
    /// If `id` is stale, there is no such input, a list hasn't one item for each joint, a number isn't finite or out of
    /// range, or a local rotation isn't of unit length.
    pub fn set_pose(
        &mut self,
        id: CharacterId,
        input: usize,
        pose: HostPose,
        weights: Option<&[f32]>,
    ) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::animation))?;
        let (skeleton, inward) = (self.core.crowds[place.crowd].source.skeleton(), self.core.space.inward);
        let count = match pose {
            HostPose::Model(joints) | HostPose::World(joints) => joints
                .iter()
                .all(Matrix3x4::is_finite)
                .then_some(joints.len())
                .ok_or(Error::NotFinite("matrix"))?,
            _ => pose.locals().try_fold(0, |count, joint| joint.check().map(|()| count + 1))?,
        };
        let counts = [count, weights.map_or(count, <[f32]>::len)];
        require(
            counts == [skeleton.joint_count(); 2],
            "a pose and its weights need one item for each joint",
        )?;
        weights.unwrap_or_default().iter().copied().try_for_each(check_fraction)?;

        let (backend, transform) = (self.core.backend, self.core.transforms.row(place)[0]);
        self.write_input(
            place,
            input,
            weights.is_some_and(|weights| weights.iter().any(|&it| it < 1.0)),
            |rows, mask| {
                channels::copy(rows, skeleton.rest_rows());
                for (index, joint) in skeleton.joint_records().iter().enumerate() {
                    write_weight(mask, joint, weights.map_or(1.0, |weights| weights[index]));
                }
                let (matrices, origin) = match pose {
                    HostPose::Model(matrices) => (matrices, Matrix3x4::IDENTITY),
                    HostPose::World(matrices) => (matrices, transform),
                    _ => {
                        return pose
                            .locals()
                            .zip(skeleton.joint_records())
                            .for_each(|(it, joint)| inward.joint(it).write(rows, joint));
                    }
                };
                let matrix = |joint: u32| {
                    matrices.get(joint as usize).map_or(origin, |&matrix| inward.transform(matrix))
                };
                FloatMode::STANDARD.run(|| dispatch!(backend, L => make_local::<L>(skeleton, &matrix, rows)));
            },
        )
    }

    /// Has an input play nothing from now on. To leave it smoothly, fade its layer or its state, or call
    /// [`inertialize`](Self::inertialize) too.
    /// # Errors
    /// If `id` is stale, or there is no such input.
    pub fn clear_pose(&mut self, id: CharacterId, input: usize) -> Result {
        let place = self.changing(id, Change::GRAPH)?;
        let state = self.graph_state_mut(place)?.1;
        check_index("input", input, state.inputs.len())?;
        (state.inputs[input].is_set, state.header.commands_are_stale) = (0, 1);
        Ok(())
    }

    fn write_input(
        &mut self,
        place: Place,
        input: usize,
        is_partial: bool,
        write: impl FnOnce(&mut [Row], &mut [Row]),
    ) -> Result {
        let size = input::rows_needed(self.core.crowds[place.crowd].source.skeleton());
        let State { inputs, header, .. } = self.graph_state_mut(place)?.1;
        check_index("input", input, inputs.len())?;
        let was_set = core::mem::replace(&mut inputs[input].is_set, 1) != 0;
        inputs[input].is_partial = is_partial.into();
        header.commands_are_stale |= u8::from(!was_set);
        input::set(
            &mut self.features.animation.inputs.row_mut(place)[input * size..][..size],
            was_set,
            write,
        );
        Ok(())
    }

    /// Carries a character's inputs over from `old` by name, if the skeleton has the same joints.
    pub(in crate::world) fn take_over_inputs(&mut self, old: &World, place: Place) -> Option<()> {
        let (was, pack) = (old.core.crowds[place.crowd].source, self.core.crowds[place.crowd].source);
        for (index, name) in pack.graph()?.input_names().enumerate() {
            let Some(old_index) = was.graph()?.find_input(name) else { continue };
            let state = old.graph_state(place).ok()?.1.inputs[old_index];
            let given = Input::new(was.skeleton(), old.features.animation.inputs.row(place), old_index)?;
            relayout::check_same_joints(pack.skeleton(), was.skeleton()).ok()?;
            let write = |rows: &mut [Row], mask: &mut [Row]| {
                channels::copy(rows, pack.skeleton().rest_rows());
                relayout::copy((was.skeleton(), given.later), (pack.skeleton(), rows));
                relayout::copy((was.skeleton(), given.weights), (pack.skeleton(), mask));
            };
            if state.is_set != 0 {
                self.write_input(place, index, state.is_partial != 0, write).ok()?;
            }
        }
        Some(())
    }
}

fn write_weight(mask: &mut [Row], joint: &JointRecord, weight: f32) {
    channels::write(mask, joint.rotation, [weight; 4]);
    channels::write(mask, joint.translation, [weight; 3]);
    channels::write(mask, joint.scale, [weight; 3]);
}

/// `matrix` gives a joint's, and for `NONE` what the roots hang from. A joint that can't be made local stays as it is.
#[inline(always)]
fn make_local<L: Lanes>(skeleton: &Skeleton, matrix: &dyn Fn(u32) -> Matrix3x4, pose: &mut [Row]) {
    for (first, joints) in (0..).step_by(LANES).zip(skeleton.joint_records().chunks(LANES)) {
        let own: [_; LANES] = core::array::from_fn(|lane| matrix(first + lane as u32).0);
        let parents: [_; LANES] =
            core::array::from_fn(|lane| matrix(joints[lane.min(joints.len() - 1)].parent).0);
        let local = Affine::<L>::gather(parents.each_ref()).inverse().then(&Affine::gather(own.each_ref()));
        let (x, y, z) = (local.column(0), local.column(1), local.column(2));
        let mirror = L::one() ^ x.cross(y).dot(z).sign();
        let rotation = lanes::Quat::from_axes(x.scaled(mirror), y).rows();
        let scale = lanes::Vec3 { x: x.length() * mirror, y: y.length(), z: z.length() }.rows();
        let translation = local.column(3).rows();
        for (lane, joint) in joints.iter().enumerate() {
            let transform = Transform {
                translation: Vec3::from_array(translation.map(|row| row.0[lane])),
                rotation: Quat::from_array(rotation.map(|row| row.0[lane])),
                scale: Vec3::from_array(scale.map(|row| row.0[lane])),
            };
            if transform.check().is_ok() {
                transform.write(pose, joint);
            }
        }
    }
}

impl AnimationCells<'_> {
    /// Dates the poses that have been set since the last advance, for one of `seconds`.
    #[inline]
    pub(super) fn date_inputs(&mut self, index: usize, seconds: f64) {
        let graph = self.options.graph.filter(|graph| !graph.pose_inputs.is_empty());
        let Some(state) = graph.and_then(|graph| StateView::new(graph, self.states.row(index))) else {
            return;
        };
        let rows = self.inputs.row_mut(index);
        for (own, input) in rows.chunks_mut(rows.len() / state.inputs.len()).zip(state.inputs) {
            input::date(own, input.now + seconds.abs());
        }
    }
}
