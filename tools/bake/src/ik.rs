//! Writes solvers, limits and feet, with their vectors taken from the rest pose's model space into
//! the joints' own.

mod feet;
mod limb;
mod limit;

use glam::{DAffine3, DVec3};
use sinew_formats::PackWriter;
use sinew_formats::records::{EffectorRecord, HalfAngle, LimbRecord, LinkRecord, NONE, SolverRecord, Span};
use sinew_source::fields::{floats, index_or_none};
use sinew_source::ik::{Effector, IkMethod, IkSpace, LimitKind, Solver};
use sinew_source::{Character, Result, Skeleton};

use super::channel::{Channel, Kind};

/// The IK of a character that has been checked.
pub(super) struct BakedIk<'a> {
    character: &'a Character,
    skeleton: &'a Skeleton,
    /// The rest pose's.
    model: Vec<DAffine3>,
}

impl<'a> BakedIk<'a> {
    pub fn new(character: &'a Character) -> Result<Self> {
        character.ik.check(&character.skeleton)?;
        Ok(Self { character, skeleton: &character.skeleton, model: character.skeleton.rest_model() })
    }

    /// Every channel that the runtime may write, which must therefore be in a pose's moving part.
    pub fn channels(&self) -> Result<Vec<Channel>> {
        let (ik, mut channels) = (&self.character.ik, Vec::new());
        let mut add = |kind: Kind, joints: &[usize]| {
            channels.extend(joints.iter().map(|&index| Channel { kind, index }))
        };
        for solver in &ik.solvers {
            add(Kind::Rotation, &solver.joints);
            add(
                Kind::Rotation,
                &solver.effectors.iter().map(|effector| effector.joint).collect::<Vec<usize>>(),
            );
            if solver.method == IkMethod::TwoBone && solver.limb.stretch > 0.0 {
                add(Kind::Translation, &solver.links(self.skeleton)?[1..]);
            }
        }
        for limit in &ik.limits {
            add(
                if limit.kind == LimitKind::Prismatic { Kind::Translation } else { Kind::Rotation },
                &[limit.joint],
            );
        }
        if let Some(feet) = &ik.feet {
            let pelvis: usize = feet.pelvis(self.skeleton)?;
            add(Kind::Translation, &[pelvis]);
            add(Kind::Rotation, &[pelvis]);
            for leg in &feet.legs {
                add(Kind::Rotation, &leg.joints);
                if leg.limb.stretch > 0.0 {
                    add(Kind::Translation, &self.skeleton.path(leg.joints[0], leg.joints[2])?[1..]);
                }
            }
        }
        Ok(channels)
    }

    pub fn write(&self, writer: &mut PackWriter) -> Result<()> {
        let ik = &self.character.ik;
        writer.push(&ik.limits.iter().map(|limit| self.limit(limit)).collect::<Vec<_>>());
        ik.solvers.iter().try_for_each(|solver| self.write_solver(solver, writer))?;
        ik.feet.iter().try_for_each(|feet| self.write_feet(feet, writer))
    }

    fn write_solver(&self, solver: &Solver, writer: &mut PackWriter) -> Result<()> {
        let (joints, is_aim) = (solver.links(self.skeleton)?, solver.method == IkMethod::Aim);
        let ends: Vec<usize> = solver.effectors.iter().map(|effector| effector.joint).collect();
        let links: Vec<LinkRecord> = self.links(&joints, &solver.joints, &shares(solver), &ends);
        let mut effectors: Vec<EffectorRecord> = Vec::new();
        for (effector, name) in solver.effectors.iter().zip(solver.effector_names(self.skeleton)) {
            effectors.push(self.effector(solver, effector, writer.push_name(&name), &links));
        }
        let limited: bool = links.iter().any(|link| link.share > 0.0 && link.limit != NONE);
        let flag = |set: bool, flag: u32| if set { flag } else { 0 };
        let record = SolverRecord {
            name: writer.push_name(&solver.name),
            links: writer.push(&links),
            effectors: writer.push(&effectors),
            method: solver.method as u32,
            flags: flag(solver.keep_end_rotation, SolverRecord::KEEP_END_ROTATION)
                | flag(solver.finish, SolverRecord::FINISH),
            // One pass is exact, unless a limit holds a joint back.
            iterations: if is_aim && !limited { 1 } else { solver.iterations },
            tolerance: solver.tolerance as f32,
            limb: match solver.method {
                IkMethod::TwoBone => self.limb(&solver.limb, &joints, solver.joints[1]),
                _ => LimbRecord::default(),
            },
            forward: floats(self.in_joint(ends[0], solver.forward).normalize_or(DVec3::Z)),
            up: floats(self.in_joint(ends[0], solver.up).normalize_or(DVec3::Y)),
            max_turn: half_angle(if is_aim { solver.max_angle } else { solver.max_step }),
            region: solver.region as f32,
            damping: solver.damping as f32,
        };
        writer.push(&[record]);
        Ok(())
    }

    /// `moved` and `shares` go together.
    fn links(&self, joints: &[usize], moved: &[usize], shares: &[f64], ends: &[usize]) -> Vec<LinkRecord> {
        let link = |&joint: &usize| {
            let carries = |end: usize| self.skeleton.chain(end).any(|above| above == joint);
            LinkRecord {
                joint: joint as u32,
                parent: index_or_none(
                    joints.iter().position(|&other| Some(other) == self.skeleton.joints[joint].parent),
                ),
                limit: index_or_none(self.character.ik.limits.iter().position(|limit| limit.joint == joint)),
                effectors: ends.iter().rev().fold(0, |bits, &end| bits << 1 | u32::from(carries(end))),
                share: moved.iter().position(|&other| other == joint).map_or(0.0, |at| shares[at] as f32),
            }
        };
        joints.iter().map(link).collect()
    }

    fn effector(
        &self,
        solver: &Solver,
        effector: &Effector,
        name: Span,
        links: &[LinkRecord],
    ) -> EffectorRecord {
        let link: usize = links.iter().position(|link| link.joint as usize == effector.joint).unwrap_or(0);
        let moves_nothing: bool = effector.offset == DVec3::ZERO && links[link].effectors.count_ones() == 1;
        let reach: [f64; 2] = self.reach(solver, effector);
        let nearby = |radius: f64| (IkSpace::OFFSET, [DVec3::splat(-radius), DVec3::splat(radius)]);
        let (space, range) = effector.range.unwrap_or(nearby(if solver.method == IkMethod::Aim {
            0.5
        } else {
            0.1 * reach[1]
        }));
        EffectorRecord {
            name,
            joint: effector.joint as u32,
            link: link as u32,
            turns_freely: u32::from(moves_nothing && solver.method != IkMethod::Aim),
            offset: floats(self.in_joint(effector.joint, effector.offset)),
            reach: reach.map(|radius| radius as f32),
            range_space: space.0,
            range: range.map(floats),
        }
    }

    /// The inner and outer radius.
    fn reach(&self, solver: &Solver, effector: &Effector) -> [f64; 2] {
        let (mut end, mut longest, mut sum, mut travel) =
            (self.place(effector.joint) + effector.offset, 0f64, 0.0, 0.0);
        for joint in self.skeleton.chain(effector.joint).filter(|joint| solver.joints.contains(joint)) {
            let limits = &self.character.ik.limits;
            if let Some(slide) =
                limits.iter().find(|limit| limit.joint == joint && limit.kind == LimitKind::Prismatic)
            {
                travel += slide.range[0].abs().max(slide.range[1].abs());
                continue;
            }
            let length: f64 = end.distance(self.place(joint));
            (end, longest, sum) = (self.place(joint), longest.max(length), sum + length);
        }
        let stretch: f64 = if solver.method == IkMethod::TwoBone { solver.limb.stretch } else { 0.0 };
        [(2.0 * longest - sum - travel).max(0.0), sum * (1.0 + stretch) + travel]
    }

    fn place(&self, joint: usize) -> DVec3 {
        self.model[joint].translation
    }

    /// A vector of model space, in a joint's own. Unchanged if the joint is scaled to nothing.
    fn in_joint(&self, joint: usize, vector: DVec3) -> DVec3 {
        Some(self.model[joint].matrix3.inverse() * vector)
            .filter(|local| local.as_vec3().is_finite())
            .unwrap_or(vector)
    }

    fn in_parent(&self, joint: usize, vector: DVec3) -> DVec3 {
        self.skeleton.joints[joint].parent.map_or(vector, |parent| self.in_joint(parent, vector))
    }
}

/// An aim's joints each take their part of what those before have left.
fn shares(solver: &Solver) -> Vec<f64> {
    let ignored: bool = solver.shares.is_empty() || solver.method == IkMethod::TwoBone;
    let mut shares: Vec<f64> = if ignored { vec![1.0; solver.joints.len()] } else { solver.shares.clone() };
    if solver.method == IkMethod::Aim {
        let mut left: f64 = 0.0;
        for share in shares.iter_mut().rev().filter(|share| **share > 0.0) {
            left += *share;
            *share /= left;
        }
    }
    shares
}

/// Half a turn gives a cosine of exactly 0, which the runtime takes as no limit.
fn half_angle(angle: f64) -> HalfAngle {
    let (sine, cosine) = libm::sincos(angle / 2.0);
    [sine as f32, if cosine < 1e-9 { 0.0 } else { cosine as f32 }]
}
