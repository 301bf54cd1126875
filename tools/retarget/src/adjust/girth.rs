//! The outline of a trunk at each height, which follows a belly, a skirt or armour as no capsule does.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use sinew_source::Character;
use sinew_source::surface::{self, Sample, quantile};

use crate::body::{LEFT, Part};
use crate::figure::Figure;
use crate::stance::Stance;

const SLICES: usize = 10;
const SECTORS: usize = 16;
/// A slice with fewer points is left out.
const FEWEST_POINTS: usize = 24;
/// What sticks out by more than this many times the usual radius is a tail or a scabbard.
const WIDEST: f64 = 1.7;

/// It is empty if the character has no mesh.
#[derive(Default)]
pub(super) struct Trunk(Vec<Slice>);

struct Slice {
    joint: usize,
    /// From the joint's axes to the body's in a T.
    axes: DQuat,
    /// From the joint.
    centre: DVec3,
    thickness: f64,
    radii: [f64; SECTORS],
}

impl Trunk {
    pub fn new(character: &Character, stance: &Stance) -> Self {
        let Some(body) = &stance.body else { return Self::default() };
        let figure: Figure = stance.figure(&character.skeleton);
        let is_trunk = |joint: usize| {
            let part = character.skeleton.chain(joint).find_map(|it| body.part_of(it));
            part.is_some_and(|(part, _)| matches!(part, Part::Pelvis | Part::Chest | Part::Clavicle))
        };
        let is_trunk: Vec<bool> = (0..character.skeleton.joints.len()).map(is_trunk).collect();
        let mut points: Vec<Sample> = surface::samples(character, figure.model());
        points.retain(|it| is_trunk[it.joint]);
        let (low, high) =
            (quantile(points.iter().map(|it| it.place.y), 0.01), body.middle(&figure, Part::UpperArm).y);
        let (pelvis, thickness) = (body.joint(Part::Pelvis, LEFT), (high - low) / SLICES as f64);
        let spine: Vec<usize> =
            character.skeleton.chain(body.joint(Part::Chest, LEFT)).take_while(|&it| it >= pelvis).collect();
        let slice = |index: usize| {
            let height: f64 = low + thickness * (index as f64 + 0.5);
            let inside: Vec<&Sample> =
                points.iter().filter(|it| (it.place.y - height).abs() < 0.75 * thickness).collect();
            let share = |&joint: &usize| {
                let carrier =
                    |it: &Sample| character.skeleton.chain(it.joint).find(|above| spine.contains(above));
                inside.iter().filter(|it| carrier(it) == Some(joint)).count()
            };
            let joint: usize =
                spine.iter().copied().max_by_key(share).filter(|_| inside.len() >= FEWEST_POINTS)?;
            let local =
                inside.iter().map(|it| stance.facing.conjugate() * stance.reach(&figure, joint, it.place));
            Some(Slice::fit(
                joint,
                stance.rotations[joint].conjugate() * stance.facing,
                &Vec::from_iter(local),
                thickness,
            ))
        };
        Self((0..SLICES).filter_map(slice).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The least height of its outlines along `up`, a unit vector.
    pub fn lowest(&self, figure: &Figure, up: DVec3) -> Option<f64> {
        self.0
            .iter()
            .flat_map(|slice| slice.outline(figure))
            .map(|point| point.dot(up))
            .min_by(f64::total_cmp)
    }

    /// The level push that takes a ball out of the trunk, or zero.
    pub fn push(&self, figure: &Figure, point: DVec3, radius: f64) -> DVec3 {
        let each = self.0.iter().map(|slice| slice.push(figure, point, radius));
        each.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    }
}

impl Slice {
    fn fit(joint: usize, axes: DQuat, points: &[DVec3], thickness: f64) -> Self {
        let middle = |axis: usize| {
            [0.05, 0.95].map(|share| 0.5 * quantile(points.iter().map(|it| it[axis]), share)).iter().sum()
        };
        let centre = DVec3::from_array([0, 1, 2].map(middle));
        let around: Vec<DVec2> = points.iter().map(|&it| (it - centre).xz()).collect();
        let usual: f64 = quantile(around.iter().map(|it| it.length()), 0.6);
        let radius = |sector: usize| {
            let along = DVec2::from_angle(TAU * sector as f64 / SECTORS as f64);
            let near = around.iter().filter(|it| it.dot(along) > 0.92 * it.length());
            let found: f64 = quantile(near.map(|it| it.length()), 0.85);
            if found > 0.0 { found.min(WIDEST * usual) } else { usual }
        };
        Self { joint, axes, centre, thickness, radii: std::array::from_fn(radius) }
    }

    fn outline(&self, figure: &Figure) -> [DVec3; SECTORS] {
        let axes: DQuat = figure.rotation(self.joint) * self.axes;
        std::array::from_fn(|sector| {
            let out: DVec2 = DVec2::from_angle(TAU * sector as f64 / SECTORS as f64) * self.radii[sector];
            figure.position(self.joint) + axes * (self.centre + DVec3::new(out.x, 0.0, out.y))
        })
    }

    fn push(&self, figure: &Figure, point: DVec3, radius: f64) -> DVec3 {
        let axes: DQuat = figure.rotation(self.joint) * self.axes;
        let local: DVec3 = axes.conjugate() * (point - figure.position(self.joint)) - self.centre;
        // Its push fades out over the next slice, so that a limb which slides along the trunk meets no step.
        let weight: f64 = (1.5 - local.y.abs() / self.thickness).min(1.0);
        if weight <= 0.0 {
            return DVec3::ZERO;
        }
        let place: f64 = local.xz().to_angle().rem_euclid(TAU) / TAU * SECTORS as f64;
        let [before, after] = [0, 1].map(|it| self.radii[(place as usize + it) % SECTORS]);
        let depth: f64 = before + (after - before) * place.fract() + radius - local.xz().length();
        axes * local.with_y(0.0).normalize_or(DVec3::Z) * (weight * depth.max(0.0))
    }
}
