//! The same XPBD steps as a plain `glam` loop, one character at a time. It is spared all that a frame
//! of uneven length, a teleport or a far place needs, and is given its local poses.

use glam::{Affine3A, Quat, Vec3A};
use sinew_runtime::{Pack, Simulation, Transform};

/// What all characters share.
pub struct Plain<'p> {
    pack: &'p Pack<'p>,
    simulation: Simulation<'p>,
    /// The joints that it needs, parents first, with their parents.
    joints: Vec<(usize, Option<usize>)>,
    model: Vec<Affine3A>,
    guides: Vec<Vec3A>,
    now: Vec<Vec3A>,
}

/// One character's points in the world, and its last guides with its colliders' ends.
#[derive(Clone, Default)]
pub struct State {
    pub positions: Vec<Vec3A>,
    velocities: Vec<Vec3A>,
    guides: Vec<Vec3A>,
}

impl<'p> Plain<'p> {
    /// For the pack's first simulation, which has only spheres and capsules, no cones and one group of pins.
    pub fn new(pack: &'p Pack) -> Self {
        let simulation: Simulation = pack.simulation(0).expect("a simulation");
        let parents: Vec<Option<usize>> = pack.skeleton().joints().map(|joint| joint.parent).collect();
        let anchors = simulation.tables().anchors.iter().map(|anchor| anchor.joint as usize);
        let used = anchors.chain(pack.colliders().filter_map(|collider| collider.joint));
        let above = used.flat_map(|joint| std::iter::successors(Some(joint), |&joint| parents[joint]));
        let joints = std::collections::BTreeSet::from_iter(above).into_iter().map(|it| (it, parents[it]));
        let guides: Vec<Vec3A> =
            vec![Vec3A::ZERO; simulation.point_count() + 2 * simulation.colliders().len()];
        let (model, now) = (vec![Affine3A::IDENTITY; parents.len()], guides.clone());
        Self { pack, simulation, joints: joints.collect(), model, guides, now }
    }

    /// A frame of a whole number of steps. It leaves each bone's new local rotation in `turned`.
    pub fn frame(
        &mut self,
        state: &mut State,
        pose: &[Transform],
        place: Affine3A,
        seconds: f32,
        turned: &mut [Quat],
    ) {
        self.find_guides(pose, place);
        if state.positions.is_empty() {
            let positions: Vec<Vec3A> = self.guides[..self.simulation.point_count()].to_vec();
            *state = State {
                velocities: vec![Vec3A::ZERO; positions.len()],
                positions,
                guides: self.guides.clone(),
            };
            return;
        }
        let steps: f32 = (seconds * self.simulation.rate()).round();
        // From here on they are the guides' velocities.
        state
            .guides
            .iter_mut()
            .zip(&self.guides)
            .for_each(|(last, guide)| *last = (*guide - *last) / seconds);
        for step in 1..=steps as u32 {
            let back: f32 = seconds * (step as f32 / steps - 1.0);
            self.step(state, back);
            if self.collide(state, back) {
                self.hold_bones(state, 0.0);
            }
        }
        state.guides.copy_from_slice(&self.guides);

        let mut parent = Affine3A::IDENTITY;
        for (bone, turned) in self.simulation.tables().bones.iter().zip(turned) {
            let (tip, local) = (bone.point as usize, &pose[bone.joint as usize]);
            if self.simulation.tables().points[tip - 1].lightness == 0.0 {
                parent =
                    self.model[self.pack.skeleton().joint_records()[bone.joint as usize].parent as usize];
            }
            let from =
                local.rotation * pose.get(bone.child as usize).map_or(bone.tip.into(), |it| it.translation);
            let to: Vec3A = parent.matrix3.inverse() * (state.positions[tip] - state.positions[tip - 1]);
            *turned = Quat::from_rotation_arc(from.normalize(), to.normalize().into()) * local.rotation;
            parent *= Affine3A::from_scale_rotation_translation(local.scale, *turned, local.translation);
        }
    }

    fn find_guides(&mut self, pose: &[Transform], place: Affine3A) {
        for &(joint, parent) in &self.joints {
            let Transform { scale, rotation, translation } = pose[joint];
            let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
            self.model[joint] = parent.map_or(place, |parent| self.model[parent]) * local;
        }
        let (points, ends) = self.guides.split_at_mut(self.simulation.point_count());
        points.fill(Vec3A::ZERO);
        for anchor in self.simulation.tables().anchors {
            points[anchor.point as usize] +=
                self.model[anchor.joint as usize].transform_point3a(anchor.offset.into()) * anchor.weight;
        }
        for (ends, &collider) in ends.as_chunks_mut().0.iter_mut().zip(self.simulation.colliders()) {
            let collider = &self.pack.collider_records()[collider as usize];
            *ends =
                collider.ends.map(|end| self.model[collider.joint as usize].transform_point3a(end.into()));
        }
    }

    /// It ends `back` seconds from the end of the frame.
    fn step(&mut self, state: &mut State, back: f32) {
        let (record, tables) = (self.simulation.record(), self.simulation.tables());
        let (h, gravity) = (1.0 / record.rate, Vec3A::from(record.gravity));
        let (x, v) = (&mut state.positions[..], &mut state.velocities[..]);
        for (index, (point, v)) in tables.points.iter().zip(&mut *v).enumerate() {
            if point.lightness == 0.0 || !tables.bones.is_empty() {
                self.now[index] = self.guides[index] + state.guides[index] * back;
            }
            *v = if point.lightness == 0.0 {
                (self.now[index] - x[index]) * record.rate
            } else {
                *v + (gravity - *v * record.drag) * h
            };
        }
        for link in tables.links {
            let ([a, b], [of_stretch, of_speed]) = (link.points.map(usize::from), link.pull.gains);
            let motion: Vec3A = v[b] - v[a];
            let span: Vec3A = x[b] - x[a] + motion * h;
            let inverse: f32 = span.length_recip();
            let pull: f32 =
                of_stretch * (1.0 - link.length * inverse) + of_speed * motion.dot(span) * inverse * inverse;
            v[a] += span * (pull * link.lightness[0]);
            v[b] -= span * (pull * link.lightness[1]);
        }
        for bone in tables.bones {
            let (tip, [of_gap, of_lag]) = (bone.point as usize, bone.pull.gains);
            let gap: Vec3A =
                (self.now[tip] - self.now[tip - 1]) - (x[tip] - x[tip - 1] + (v[tip] - v[tip - 1]) * h);
            v[tip] += gap * of_gap + (state.guides[tip] - v[tip]) * of_lag;
        }
        for (index, (point, v)) in tables.points.iter().zip(v).enumerate() {
            x[index] += *v * h;
            if let Some(&pin) = self.now.get(point.tethers[0].pin as usize) {
                let tied: Vec3A = pin + (x[index] - pin).clamp_length_max(point.tethers[0].length);
                *v += (tied - x[index]) * record.rate;
                x[index] = tied;
            }
        }
        self.hold_bones(state, record.rate);
    }

    fn hold_bones(&self, State { positions: x, velocities, .. }: &mut State, rate: f32) {
        for tip in self.simulation.tables().bones.iter().map(|bone| bone.point as usize) {
            let span: Vec3A = x[tip] - x[tip - 1];
            let held: Vec3A = x[tip - 1]
                + span * (self.now[tip].distance_squared(self.now[tip - 1]) / span.length_squared()).sqrt();
            velocities[tip] += (held - x[tip]) * rate;
            x[tip] = held;
        }
    }

    fn collide(&self, state: &mut State, back: f32) -> bool {
        let (points, mut hit) = (self.simulation.tables().points, false);
        for (&collider, first) in self.simulation.colliders().iter().zip((points.len()..).step_by(2)) {
            let [start, end] = [first, first + 1].map(|it| self.guides[it] + state.guides[it] * back);
            let (axis, radius) = (end - start, self.pack.collider_records()[collider as usize].radius);
            let inverse: f32 = axis.length_squared().max(1e-30).recip();
            for ((point, x), velocity) in points.iter().zip(&mut state.positions).zip(&mut state.velocities) {
                let along: f32 = ((*x - start).dot(axis) * inverse).clamp(0.0, 1.0);
                let (away, reach) = (*x - start - axis * along, radius + point.radius);
                if away.length_squared() < reach * reach && point.lightness != 0.0 {
                    let (normal, distance) = away.normalize_and_length();
                    let surface: Vec3A = state.guides[first].lerp(state.guides[first + 1], along);
                    *x += normal * (reach - distance);
                    *velocity += normal * (surface - *velocity).dot(normal).max(0.0);
                    hit = true;
                }
            }
        }
        hit
    }
}
