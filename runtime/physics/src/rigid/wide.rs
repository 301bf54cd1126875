//! Moving between one record for each thing, and eight things in the lanes.

use bytemuck::Pod;
use sinew_formats::Row;
use sinew_lanes::{Lanes, Quat, Vec3};

pub(super) use crate::matrix::{Matrix, reciprocal};

/// Declares a record of floats that fills whole rows, and its twin with a row for each float.
macro_rules! with_wide_twin {
    ($(#[$doc:meta])* $name:ident, $wide:ident { $($(#[$field_doc:meta])* $field:ident $([$len:literal])?,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C, align(32))]
        pub struct $name {
            $($(#[$field_doc])* pub $field: with_wide_twin!(@type f32, $($len)?),)*
        }

        /// Eight of them, one in each lane.
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $wide {
            $(pub $field: with_wide_twin!(@type sinew_formats::Row, $($len)?),)*
        }
    };
    (@type $each:ty,) => { $each };
    (@type $each:ty, $len:literal) => { [$each; $len] };
}
pub(super) use with_wide_twin;

#[inline(always)]
fn rows_of<T: Pod>(record: &T) -> &[Row] {
    bytemuck::cast_slice(core::slice::from_ref(record))
}

/// Fills a wide twin from eight records.
#[inline(always)]
pub fn widen<L: Lanes, T: Pod, Wide: Pod>([a, b, c, d, e, f, g, h]: [&T; 8], wide: &mut Wide) {
    const { assert!(size_of::<Wide>() == 8 * size_of::<T>()) };
    let [a, b, c, d, e, f, g, h] =
        [rows_of(a), rows_of(b), rows_of(c), rows_of(d), rows_of(e), rows_of(f), rows_of(g), rows_of(h)];
    let blocks: &mut [[L; 8]] = bytemuck::cast_slice_mut(core::slice::from_mut(wide));
    for (at, block) in blocks.iter_mut().enumerate() {
        *block = L::load_transposed([&a[at], &b[at], &c[at], &d[at], &e[at], &f[at], &g[at], &h[at]]);
    }
}

/// The eight records of a wide twin.
#[inline(always)]
pub fn narrow<L: Lanes, T: Pod, Wide: Pod>(wide: &Wide) -> [T; 8] {
    const { assert!(size_of::<Wide>() == 8 * size_of::<T>()) };
    let mut records = [T::zeroed(); 8];
    let (rows, height) = (bytemuck::cast_slice_mut::<T, L>(&mut records), size_of::<T>() / size_of::<Row>());
    for (at, block) in rows_of(wide).as_chunks::<8>().0.iter().enumerate() {
        for (lane, row) in L::load_transposed(block.each_ref()).into_iter().enumerate() {
            rows[lane * height + at] = row;
        }
    }
    records
}

/// A row for each body of a batch. Any byte is an index, so no lookup needs a check.
pub(super) type Table = [Row; 256];

/// The body that spare lanes read and write.
pub(super) const NO_BODY: u8 = 255;

#[inline(always)]
pub(super) fn gather<L: Lanes>(table: &Table, &[a, b, c, d, e, f, g, h]: &[u8; 8]) -> [L; 8] {
    let row = |body: u8| &table[usize::from(body)];
    L::load_transposed([row(a), row(b), row(c), row(d), row(e), row(f), row(g), row(h)])
}

#[inline(always)]
pub(super) fn scatter<L: Lanes>(table: &mut Table, bodies: &[u8; 8], values: [L; 8]) {
    let rows: [Row; 8] = bytemuck::cast(values);
    for (&body, row) in bodies.iter().zip(L::load_transposed(rows.each_ref())) {
        table[usize::from(body)] = row.row();
    }
}

/// A velocity and a spin, or how far a body has moved and turned.
#[derive(Clone, Copy)]
pub(super) struct Motion<L> {
    pub(super) linear: Vec3<L>,
    pub(super) angular: Vec3<L>,
}

impl<L: Lanes> Motion<L> {
    #[inline(always)]
    pub(super) fn gather(table: &Table, bodies: &[u8; 8]) -> Self {
        let [x, y, z, _, about_x, about_y, about_z, _] = gather(table, bodies);
        Self { linear: Vec3 { x, y, z }, angular: Vec3 { x: about_x, y: about_y, z: about_z } }
    }

    #[inline(always)]
    pub(super) fn scatter(self, table: &mut Table, bodies: &[u8; 8]) {
        let Self { linear: Vec3 { x, y, z }, angular } = self;
        scatter(table, bodies, [x, y, z, z, angular.x, angular.y, angular.z, angular.z]);
    }
}

/// Its axis times its angle, along the shorter arc. The angle is right to 0.3% at a quarter turn.
#[inline(always)]
pub fn rotation_vector<L: Lanes>(rotation: Quat<L>) -> Vec3<L> {
    rotation.xyz().scaled((L::splat(6.0) / (L::splat(2.0) + rotation.w.abs())) ^ rotation.w.sign())
}

/// The opposite of that, not normalized.
#[inline(always)]
pub fn rotation_by<L: Lanes>(vector: Vec3<L>) -> Quat<L> {
    Quat::from_parts(
        vector.scaled(L::splat(0.5)),
        vector.dot(vector).neg_mul_add(L::splat(1.0 / 12.0), L::one()),
    )
}

/// `vector`, shortened to `most` if it is longer.
#[inline(always)]
pub fn at_most<L: Lanes>(vector: Vec3<L>, most: L) -> Vec3<L> {
    let squared = vector.dot(vector);
    let is_long = (most * most).less(squared);
    if is_long.any() { Vec3::select(is_long, vector.scaled(most / squared.sqrt()), vector) } else { vector }
}

/// The most change of speed that an impulse between two bodies of a split heap may carry into the next substep.
///
/// Bodies that are jammed against those of other batches wind up large impulses that cancel. Once the bodies have turned,
/// those no longer do, and what is left spins them faster still.
#[inline(always)]
pub(super) fn most_carried<L: Lanes>([first, second]: [Motion<L>; 2]) -> L {
    /// In metres a second, at one radian a second.
    const MOST: f32 = 50.0;
    let squared = first.angular.dot(first.angular).max(second.angular.dot(second.angular));
    L::splat(MOST) / squared.max(L::splat(1e-6)).sqrt()
}
