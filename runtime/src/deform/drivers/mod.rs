//! Runs a pack's drivers on finished local poses, with characters in the lanes.

mod learned;
mod measure;
mod outputs;
mod rbf;

use sinew_formats::records::LANES;
use sinew_formats::records::drivers::{DriverRecord, MAX_WEIGHTS, TermRecord};
use sinew_formats::{Pack, Row, Skeleton};
use sinew_lanes::{Invariant, Lanes, Quat, Vec3, compact, dispatch};

use crate::error::{Error, Result};
use crate::pose::{Kernels, LocalPose, channels};

/// The floats of one pose in every lane, or of eight.
pub(crate) enum Poses<'p> {
    One(&'p mut [Row]),
    /// A row per float of the moving part.
    Eight(&'p mut [Row]),
}

impl Kernels<'_> {
    /// Applies the correctives, twist joints, expressions, flipbooks and learned deformers of `pack` to a
    /// finished pose. Do so once, after IK: most of them add to what is there.
    /// # Errors
    /// If the pack or the pose belongs to another skeleton.
    pub fn drive(&self, pack: &Pack, pose: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>) -> Result {
        if pack.skeleton().id() != self.skeleton.id() {
            return Err(Error::OtherSkeleton("pack"));
        }
        self.drive_rows(pack, pose.rows_mut(self.skeleton)?);
        Ok(())
    }

    fn drive_rows(&self, pack: &Pack, rows: &mut [Row]) {
        dispatch!(self.backend, L => drive::<L>(pack, Poses::One(rows)));
    }
}

impl<S: AsRef<[Row]>> LocalPose<S> {
    /// Every curve's value.
    /// # Errors
    /// If the pose belongs to another skeleton.
    pub fn curves(&self, skeleton: &Skeleton) -> Result<&[f32]> {
        let floats: &[f32] = bytemuck::cast_slice(self.rows(skeleton)?);
        Ok(&floats[LANES * skeleton.layout().moving.curve_start()..][..skeleton.curves().len()])
    }
}

#[inline(always)]
pub(crate) fn drive<L: Lanes>(pack: &Pack, poses: Poses) {
    L::kernel(
        #[inline(always)]
        || {
            let (tables, mut pose) = (pack.driver_tables(), Driven { skeleton: pack.skeleton(), poses });
            let mut weights = [L::zero(); MAX_WEIGHTS];
            for driver in tables.drivers {
                let weights = weights
                    .get_mut(..driver.weight_count as usize)
                    .because("opening a pack limits a driver's weights");
                let (inputs, numbers) = (
                    driver.inputs.of(tables.inputs),
                    bytemuck::cast_slice(driver.numbers.of(tables.numbers)),
                );
                match (driver.kind, inputs) {
                    (DriverRecord::ANGLE, [input]) => {
                        weights.fill(measure::ramps(measure::angle(&pose, input), numbers))
                    }
                    (DriverRecord::TWIST, [input]) => {
                        measure::shares(measure::angle(&pose, input), numbers, weights)
                    }
                    (DriverRecord::RBF, _) => rbf::weigh(&pose, inputs, numbers, weights),
                    (DriverRecord::LEARNED, _) => learned::weigh(&pose, inputs, numbers, weights),
                    _ => {}
                }
                for output in driver.outputs.of(tables.outputs) {
                    let sum = pose.sum(driver.kind, output.terms.of(tables.terms), weights);
                    outputs::apply(&mut pose, output, sum);
                }
            }
        },
    );
}

struct Driven<'p> {
    skeleton: &'p Skeleton<'p>,
    poses: Poses<'p>,
}

impl Driven<'_> {
    #[inline(always)]
    fn sum<L: Lanes>(&self, kind: u32, terms: &[TermRecord], weights: &[L]) -> Vec3<L> {
        let (mut sum, mut highest) = (Vec3::zero(), L::splat(f32::NEG_INFINITY));
        for term in terms {
            let value = Vec3::splat(term.value);
            let weight = match weights.get(term.source as usize) {
                Some(&weight) => weight,
                None => self.get(self.curve(term.source)),
            };
            if kind == DriverRecord::STRONGEST {
                (sum, highest) = (Vec3::select(highest.less(weight), value, sum), weight.max(highest));
            } else {
                sum = value.mul_add(weight, sum);
            }
        }
        sum
    }

    #[inline(always)]
    fn curve(&self, curve: u32) -> u32 {
        (LANES * self.skeleton.layout().moving.curve_start()) as u32 + curve
    }

    #[inline(always)]
    fn get<L: Lanes>(&self, at: u32) -> L {
        let rows = match &self.poses {
            Poses::Eight(rows) => match rows.get(at as usize) {
                Some(row) => return L::load(row),
                None => self.skeleton.rest_rows(),
            },
            Poses::One(rows) => rows,
        };
        L::splat(channels::read::<1>(rows, at)[0])
    }

    /// Sets a channel's components. Eight poses can't change a fixed one, and the baker leaves none fixed that would.
    #[inline(always)]
    fn set<const N: usize>(&mut self, at: u32, components: [Row; N]) {
        let Poses::Eight(rows) = &mut self.poses else { return self.set_lone(at, &components) };
        if let Some(rows) = rows.get_mut(at as usize..at as usize + (N - 1) * LANES + 1) {
            (0..N).for_each(|component| rows[component * LANES] = components[component]);
        }
    }

    #[inline(never)]
    fn set_lone(&mut self, at: u32, components: &[Row]) {
        if let Poses::One(rows) = &mut self.poses {
            (at..).step_by(LANES).zip(components).for_each(|(at, row)| channels::write(rows, at, [row.0[0]]));
        }
    }

    #[inline(always)]
    fn vector<L: Lanes>(&self, at: u32) -> Vec3<L> {
        compact!(Vec3 { x: self.get(at), y: self.get(at + LANES as u32), z: self.get(at + 2 * LANES as u32) })
    }

    #[inline(always)]
    fn rotation<L: Lanes>(&self, at: u32) -> Quat<L> {
        compact!(Quat::from_parts(self.vector(at), self.get(at + 3 * LANES as u32)))
    }

    #[inline(always)]
    fn rest_rotation<L: Lanes>(&self, at: u32) -> Quat<L> {
        Quat::splat(channels::read(self.skeleton.rest_rows(), at))
    }
}
