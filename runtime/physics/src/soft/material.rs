//! From strain to stress: Hooke's law, and flow above the yield stress.
//!
//! A tetrahedron yields when it holds more energy than a rod does at the yield stress (Beltrami's criterion). At a Poisson's
//! ratio near a half that is von Mises's. At a low one the material is crushed without bulging, as a hollow car is.

use sinew_formats::records::lattice::MaterialRecord;
use sinew_lanes::Lanes;

/// No more strain than this stays. A crushed cell then resists, where it would otherwise turn inside out.
const MOST_STRAIN: f32 = 0.7;

/// The diagonal of a symmetric matrix, and then its parts xy, xz and yz.
pub(super) type Symmetric<L> = [L; 6];

/// What a tetrahedron remembers: the strain that stays, and then the sum of all its flow.
pub(super) type Flow<L> = [L; 7];

#[inline(always)]
fn inner<L: Lanes>(a: &Symmetric<L>, b: &Symmetric<L>) -> L {
    let across = a[5].mul_add(b[5], a[4].mul_add(b[4], a[3] * b[3]));
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0].mul_add(b[0], across + across)))
}

#[inline(always)]
pub(super) fn stress<L: Lanes>(material: &MaterialRecord, strain: &Symmetric<L>) -> Symmetric<L> {
    let (shear, [xx, yy, zz, xy, xz, yz]) = (L::splat(2.0 * material.shear_modulus), *strain);
    let all_round = (xx + yy + zz) * L::splat(material.own_lame);
    [
        xx.mul_add(shear, all_round),
        yy.mul_add(shear, all_round),
        zz.mul_add(shear, all_round),
        xy * shear,
        xz * shear,
        yz * shear,
    ]
}

/// Leaves only the elastic part of `strain`, and tells what share of that part has just flowed. `of_cell` is twice the
/// energy in each unit of the whole cell's volume.
#[inline(always)]
pub(super) fn flow<L: Lanes>(
    material: &MaterialRecord,
    strain: &mut Symmetric<L>,
    of_cell: L,
    memory: &mut Flow<L>,
) -> L {
    let [kept @ .., total] = memory;
    for part in 0..6 {
        strain[part] = strain[part] - kept[part];
    }
    let modulus = L::splat(material.youngs_modulus);
    let squared = (inner(&stress(material, strain), strain) + of_cell) * modulus;
    let limit = total.mul_add(L::splat(material.hardening), L::splat(material.yield_stress));
    let yields = (limit * limit).less(squared);
    if !yields.any() {
        return L::zero();
    }
    let is_spent =
        L::splat(MOST_STRAIN * MOST_STRAIN).less(inner(kept, kept)) & L::zero().less(inner(kept, strain));
    let (load, yields) = (squared.sqrt(), yields & is_spent.not());
    let flowed = ((load - limit) * L::splat(1.0 / (material.youngs_modulus + material.hardening))) & yields;
    let share = (flowed * modulus / load) & yields;
    for part in 0..6 {
        kept[part] = strain[part].mul_add(share, kept[part]);
        strain[part] = strain[part].neg_mul_add(share, strain[part]);
    }
    *total = *total + flowed;
    share
}
