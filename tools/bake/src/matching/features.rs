//! The numbers that describe one frame of a clip, and how a mirror changes them.

use glam::{DVec2, DVec3, Vec3Swizzles};
use sinew_formats::records::matching::{FeatureKind, FeatureRecord, MAX_DIMENSIONS, MAX_TRAJECTORY_TIMES};
use sinew_source::matching::Measure;
use sinew_source::{Result, Skeleton, root_matrix};

use super::Recipe;
use super::posture::Postures;
use super::runs::{Run, seen_from, turned};

/// Velocities are taken from this many seconds before to as many after, which smooths the jitter of captures.
const HALF_SPAN: f64 = 1.0 / 60.0;

/// That of a number which no mirror changes.
const NO_AXIS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
struct Item {
    kind: FeatureKind,
    /// A joint, or the place of a time.
    subject: usize,
}

type Weighted = (Item, f64);

/// One number of a row.
#[derive(Clone, Copy)]
pub(super) struct Dimension {
    /// Those of one kind are normalized together, which keeps their proportions.
    pub kind: FeatureKind,
    /// What tells the joints apart that are normalized on their own. Partners share it.
    pub family: usize,
    pub weight: f64,
    /// In a mirror image it is `sign` times this other dimension.
    pub partner: usize,
    pub sign: f64,
}

pub(super) struct Features<'a> {
    skeleton: &'a Skeleton,
    items: Vec<Item>,
    pub dimensions: Vec<Dimension>,
    pub is_mirrored: bool,
    /// Ascending.
    pub times: Vec<f64>,
    /// The way that the character faces.
    pub forward: DVec2,
    /// A point of the plane of the mirror. Positions count from there.
    middle: DVec3,
    /// How far the furthest joint is from there at rest.
    size: f64,
    postures: Option<Postures>,
}

impl<'a> Features<'a> {
    /// A mirrored database also gets the partners of the joints that are listed.
    pub fn new(recipe: &Recipe, skeleton: &'a Skeleton, runs: &[Run]) -> Result<Self> {
        let partner =
            |joint: usize| recipe.mirror.as_ref().map_or(joint, |mirror| mirror.joints[joint].partner);
        let image = |item: Item| {
            if item.kind.dimensions() == 3 { Item { subject: partner(item.subject), ..item } } else { item }
        };
        let (mut weighted, times) = listed(recipe)?;
        for (item, weight) in weighted.clone() {
            weighted.extend(weighted.iter().all(|it| it.0 != image(item)).then_some((image(item), weight)));
        }
        let start_of =
            |index: usize| weighted[..index].iter().map(|it| it.0.kind.dimensions()).sum::<usize>();
        if start_of(weighted.len()) > MAX_DIMENSIONS {
            let cause = format!(
                "the features take {} numbers, but the limit is {MAX_DIMENSIONS}",
                start_of(weighted.len())
            );
            return Err(recipe
                .origin
                .error(cause)
                .with_help("a joint's takes 3, the posture 1, and a trajectory's 2 for each time"));
        }
        let across: Option<usize> = recipe.mirror.as_ref().map(|mirror| mirror.axis);
        let mut dimensions: Vec<Dimension> = Vec::new();
        for &(item, weight) in &weighted {
            let other: usize = weighted.iter().position(|it| it.0 == image(item)).unwrap_or(0);
            let (axes, family): (&[usize], usize) = match item.kind.dimensions() {
                3 => (&[0, 1, 2], item.subject.min(image(item).subject)),
                2 => (&[0, 2], 0),
                _ => (&[NO_AXIS], 0),
            };
            dimensions.extend(axes.iter().enumerate().map(|(part, &axis)| Dimension {
                kind: item.kind,
                family,
                weight: 0.5 * (weight + weighted[other].1),
                partner: start_of(other) + part,
                sign: if across == Some(axis) { -1.0 } else { 1.0 },
            }));
        }
        let (rest, sided) =
            (skeleton.rest_model(), (0..skeleton.joints.len()).find(|&joint| partner(joint) != joint));
        let middle: DVec3 = sided
            .map_or(DVec3::ZERO, |joint| 0.5 * (rest[joint].translation + rest[partner(joint)].translation));
        let size: f64 = rest.iter().map(|it| it.translation.distance(middle)).fold(1e-6, f64::max);
        let postures = || Postures::new(skeleton, runs, recipe.mirror.as_ref().map(|it| (it, middle)), size);
        Ok(Self {
            skeleton,
            items: weighted.iter().map(|it| it.0).collect(),
            dimensions,
            is_mirrored: across.is_some(),
            times,
            forward: forward(runs, across),
            middle,
            size,
            postures: weighted.iter().any(|it| it.0.kind == FeatureKind::Posture).then(postures),
        })
    }

    pub fn of(&self, (index, run): (usize, &Run), time: f64) -> Vec<f64> {
        let ([start, end], root) = (run.span, run.root_at(time));
        let in_world = |joint: usize, time: f64| {
            let within: f64 = if time > end { time % end } else { time };
            root_matrix(run.root_at(time))
                .transform_point3(run.clip.model_matrix(self.skeleton, joint, within).translation)
        };
        let [before, after] = [
            (time - HALF_SPAN).max(start),
            if run.loops { time + HALF_SPAN } else { (time + HALF_SPAN).min(end) },
        ];
        let mut numbers: Vec<f64> = Vec::with_capacity(self.dimensions.len());
        for &Item { kind, subject } in &self.items {
            let later = || seen_from(root, run.root_at(time + self.times[subject]));
            match kind {
                FeatureKind::JointPosition => numbers.extend(
                    (run.clip.model_matrix(self.skeleton, subject, time).translation - self.middle)
                        .to_array(),
                ),
                FeatureKind::JointVelocity => {
                    let velocity: DVec3 =
                        (in_world(subject, after) - in_world(subject, before)) / (after - before);
                    numbers.extend(turned(velocity, -root.w).to_array());
                }
                FeatureKind::Posture => numbers.extend(self.postures.as_ref().map(|it| it.at(index, time))),
                FeatureKind::PathPosition => numbers.extend(later().truncate().xz().to_array()),
                FeatureKind::PathFacing => numbers.extend(
                    turned(DVec3::new(self.forward.x, 0.0, self.forward.y), later().w).xz().to_array(),
                ),
            }
        }
        numbers
    }

    /// A feature that hardly varies in the clips mustn't be blown up, as the facing of straight walks would be.
    pub fn least_deviation(&self, kind: FeatureKind) -> f64 {
        match kind {
            FeatureKind::JointPosition | FeatureKind::Posture => 0.03 * self.size,
            FeatureKind::JointVelocity | FeatureKind::PathPosition => 0.15 * self.size,
            FeatureKind::PathFacing => 0.3,
        }
    }

    /// Each with its name.
    pub fn records(&self) -> Vec<(String, FeatureRecord)> {
        let record = |&Item { kind, subject }: &Item| {
            let name: String = match kind {
                FeatureKind::JointPosition => format!("{} position", self.skeleton.joints[subject].name),
                FeatureKind::JointVelocity => format!("{} velocity", self.skeleton.joints[subject].name),
                FeatureKind::PathPosition => format!("position in {:.2} s", self.times[subject]),
                FeatureKind::Posture => "posture".into(),
                FeatureKind::PathFacing => format!("facing in {:.2} s", self.times[subject]),
            };
            (name, FeatureRecord { kind: kind as u32, subject: subject as u32, ..FeatureRecord::default() })
        };
        self.items.iter().map(record).collect()
    }
}

/// The items of the recipe with their weights, and the times that they name.
fn listed(recipe: &Recipe) -> Result<(Vec<Weighted>, Vec<f64>)> {
    let same = |a: f64, b: f64| (a - b).abs() < 0.01;
    let mut times: Vec<f64> = Vec::new();
    for feature in &recipe.features {
        if let Measure::PathPosition(own) | Measure::PathFacing(own) = &feature.measure {
            own.iter()
                .for_each(|&time| times.extend((!times.iter().any(|&it| same(it, time))).then_some(time)));
        }
    }
    times.sort_by(f64::total_cmp);
    if !(1..=MAX_TRAJECTORY_TIMES).contains(&times.len())
        || !times.iter().all(|time| (1e-3..=10.0).contains(time))
    {
        let error = recipe.origin.error(format!(
            "the features need a trajectory at from 1 to {MAX_TRAJECTORY_TIMES} times, up to 10 s ahead"
        ));
        return Err(error.with_help("as in { trajectory = \"position\", times = [0.33, 0.67, 1] }"));
    }
    let mut items: Vec<Weighted> = Vec::new();
    for feature in &recipe.features {
        let places = |own: &[f64]| {
            own.iter().filter_map(|&time| times.iter().position(|&it| same(it, time))).collect()
        };
        let (kind, subjects): (FeatureKind, Vec<usize>) = match &feature.measure {
            Measure::Position(joint) => (FeatureKind::JointPosition, vec![*joint]),
            Measure::Velocity(joint) => (FeatureKind::JointVelocity, vec![*joint]),
            Measure::Posture => (FeatureKind::Posture, vec![0]),
            Measure::PathPosition(own) => (FeatureKind::PathPosition, places(own)),
            Measure::PathFacing(own) => (FeatureKind::PathFacing, places(own)),
        };
        for item in subjects.into_iter().map(|subject| Item { kind, subject }) {
            if items.iter().any(|it| it.0 == item) || !(1e-3..=1e3).contains(&feature.weight) {
                return Err(recipe
                    .origin
                    .error("a feature is listed twice, or its weight isn't from 0.001 to 1,000"));
            }
            items.push((item, feature.weight));
        }
    }
    Ok((items, times))
}

/// The axis along which the clips mostly travel, which isn't the one `across` the body. +Z wins unless another clearly does.
fn forward(runs: &[Run], across: Option<usize>) -> DVec2 {
    let steps = runs.iter().flat_map(|run| {
        (1..run.rows.len()).map(|row| seen_from(run.root_at(run.time(row - 1)), run.root_at(run.time(row))))
    });
    let (sum, length) = steps
        .map(|step| step.truncate().xz())
        .fold((DVec2::ZERO, 0.0), |(sum, length), step| (sum + step, length + step.length()));
    let axes = [(2, DVec2::Y), (2, DVec2::NEG_Y), (0, DVec2::X), (0, DVec2::NEG_X)].into_iter();
    let mut axes = axes.filter(|it| Some(it.0) != across).map(|it| it.1);
    axes.clone().find(|axis| axis.dot(sum) > 0.6 * length).or_else(|| axes.next()).unwrap_or(DVec2::Y)
}
