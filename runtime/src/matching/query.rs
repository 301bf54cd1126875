//! From the playing row and the wanted trajectory to a point among the stored rows.
//!
//! Nothing here fuses a multiplication with an addition, so every back end makes the same query.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_formats::records::matching::{
    Database, FeatureKind, MAX_DIMENSIONS, MAX_TRAJECTORY_TIMES, basis_width,
};
use sinew_lanes::{Backend, Lanes, QUERY_MARGIN, dispatch};

use super::Place;
use super::search::{Filter, Hit, search};
use crate::planar::Turn;

/// A number for each dimension, or for each component.
type Vector = [f32; MAX_DIMENSIONS];

/// What one search looks for, in the steps of the stored rows. It is here for tests and benchmarks.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Query {
    /// The query itself, and its mirror image. A row that is near the image is played the other way round.
    pub sides: [[i16; MAX_DIMENSIONS]; 2],
}

/// Twice a row, plus 1 if it is played mirrored.
#[derive(Clone, Copy)]
pub(super) struct RowId(pub(super) u32);

impl RowId {
    /// Its slot, and whether that holds its mirror image.
    #[inline(always)]
    fn stored(self, database: &Database) -> Option<(usize, bool)> {
        let slot = database.slots.get(self.0 as usize / 2)?.0 as usize;
        Some((slot, (database.rows.get(slot)?.0 ^ self.0) & 1 == 1))
    }

    /// Its normalized features.
    #[inline(always)]
    pub(super) fn features<L: Lanes>(self, database: &Database) -> Option<Vector> {
        let ((slot, is_image), count) = (self.stored(database)?, database.dimensions.len());
        let mut centred = centre(database)?;
        centred
            .iter_mut()
            .zip(database.components(slot))
            .for_each(|(it, stored)| *it = f32::from(stored) - *it);
        let features = combination::<L>(database, count, &centred, [0.0; MAX_DIMENSIONS]);
        Some(if is_image { mirrored(database, &features) } else { features })
    }
}

impl Query {
    #[inline(always)]
    pub(super) fn new<L: Lanes>(database: &Database, features: &Vector) -> Option<Self> {
        let (mut sides, centre) = ([[0; MAX_DIMENSIONS]; 2], centre(database)?);
        let image = mirrored(database, features);
        for (side, features) in sides.iter_mut().zip([features, &image]) {
            let components = combination::<L>(database, 0, features, centre);
            for (rounded, component) in side.iter_mut().zip(components).take(database.dimensions.len()) {
                const MARGIN: f32 = QUERY_MARGIN as f32;
                *rounded = ((component + (MARGIN + 0.5)) as i32).clamp(0, 2 * i32::from(QUERY_MARGIN) + 255)
                    as i16
                    - QUERY_MARGIN;
            }
        }
        Some(Self { sides })
    }

    #[inline(always)]
    pub(super) fn cost_of(&self, database: &Database, row: RowId) -> Option<i32> {
        let (slot, is_image) = row.stored(database)?;
        let differences = database.components(slot).zip(&self.sides[usize::from(is_image)]);
        Some(differences.map(|(stored, &wanted)| (i32::from(stored) - i32::from(wanted)).pow(2)).sum())
    }

    /// The cost of the nearest of all rows that can be jumped to, and twice that row, plus 1 if it is mirrored.
    pub fn nearest(&self, database: &Database, backend: Backend) -> Option<(i32, u32)> {
        let hit = dispatch!(backend, L => search::<L>(database, self, &Filter::ANY, Hit::NO_BOUND));
        hit.map(|hit| (hit.cost, hit.row))
    }
}

/// Each feature's kind and subject, with its first dimension.
#[inline(always)]
pub(super) fn layout<'d>(
    database: &Database<'d>,
) -> impl Iterator<Item = (FeatureKind, usize, usize)> + use<'d> {
    database.features.iter().scan(0, |next, feature| {
        let (kind, first) = (FeatureKind::from_code(feature.kind)?, *next);
        *next += kind.dimensions();
        Some((kind, feature.subject as usize, first))
    })
}

/// What a search asks for, beside the pose that is playing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Wanted {
    /// One for each of the database's times.
    pub(crate) places: [Place; MAX_TRAJECTORY_TIMES],
    /// The velocity that the leash adds to every joint. Without it, a stand that is dragged along could seem a good match.
    pub(super) drag: [f32; 2],
}

impl Wanted {
    /// Turns the playing row's normalized `features` into the query's.
    #[inline]
    pub(super) fn put_among(&self, database: &Database, features: &mut Vector) -> Option<()> {
        for (kind, time, first) in layout(database) {
            let own = features.get_mut(first..)?.iter_mut().zip(database.dimensions.get(first..)?);
            let value = match kind {
                FeatureKind::PathPosition => self.places.get(time)?.position,
                FeatureKind::PathFacing => {
                    Turn::by(self.places.get(time)?.yaw).of(database.record.forward.into()).into()
                }
                FeatureKind::JointVelocity => {
                    own.zip([self.drag[0], 0.0, self.drag[1]])
                        .for_each(|((feature, dimension), drag)| *feature += drag * dimension.scale);
                    continue;
                }
                FeatureKind::Posture => [0.0; 2],
                FeatureKind::JointPosition => continue,
            };
            own.zip(value).take(kind.dimensions()).for_each(|((feature, dimension), value)| {
                *feature = (value - dimension.mean) * dimension.scale
            });
        }
        Some(())
    }
}

/// The position that normalized `features` have from dimension `first` on.
#[inline]
pub(super) fn position_at(database: &Database, features: &Vector, first: usize) -> Option<Vec2> {
    let part = |at: usize| {
        let dimension = database.dimensions.get(at)?;
        Some(features.get(at)? / dimension.scale + dimension.mean)
    };
    Some(Vec2::new(part(first)?, part(first + 1)?))
}

#[inline(always)]
fn mirrored(database: &Database, features: &Vector) -> Vector {
    let mut image = [0.0; MAX_DIMENSIONS];
    for (place, dimension) in image.iter_mut().zip(database.dimensions) {
        *place = dimension.sign * features[dimension.partner as usize % MAX_DIMENSIONS];
    }
    image
}

/// The components of the mean.
#[inline(always)]
fn centre(database: &Database) -> Option<Vector> {
    let (count, mut centre) = (database.dimensions.len(), [0.0; MAX_DIMENSIONS]);
    let stored: &[f32] = bytemuck::cast_slice(database.basis.get(2 * count * basis_width(count)..)?);
    centre.get_mut(..stored.len())?.copy_from_slice(stored);
    Some(centre)
}

/// `sum`, plus the vectors of the basis from number `first` on, each times its weight.
#[inline(always)]
fn combination<L: Lanes>(database: &Database, first: usize, weights: &Vector, sum: Vector) -> Vector {
    let (count, mut sum) =
        (database.dimensions.len(), bytemuck::cast::<_, [[Row; 4]; MAX_DIMENSIONS / LANES / 4]>(sum));
    let fours = basis_width(count) / 4;
    let vectors = database.basis.as_chunks::<4>().0.get(first * fours..).unwrap_or_default();
    for (four, rows) in sum.iter_mut().enumerate().take(fours) {
        let mut sums = [L::load(&rows[0]), L::load(&rows[1]), L::load(&rows[2]), L::load(&rows[3])];
        for (index, &weight) in weights.iter().enumerate().take(count) {
            let Some(vector) = vectors.get(index * fours + four) else { break };
            for (sum, row) in sums.iter_mut().zip(vector) {
                *sum = *sum + L::load(&row.0) * L::splat(weight);
            }
        }
        *rows = bytemuck::cast(sums);
    }
    bytemuck::cast(sum)
}
