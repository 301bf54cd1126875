//! From features to the bytes that are stored: normalized, turned onto their principal axes, and rounded.
//!
//! A turn changes no distance, and lets boxes around the first few components bound most of it.

use faer::{Mat, Side};
use sinew_formats::records::LANES;
use sinew_formats::records::matching::{BasisRow, DimensionRecord, basis_width};

use super::features::{Dimension, Features};

pub(super) struct Basis {
    dimensions: Vec<Dimension>,
    means: Vec<f64>,
    scales: Vec<f64>,
    /// Unit vectors, the one of the widest spread first.
    axes: Vec<Vec<f64>>,
    /// The widest axis that a mirror negates. Of a row and its image, the one on its positive side is stored.
    fold: Option<usize>,
    /// Each axis's least component.
    lows: Vec<f64>,
    pub step: f64,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Basis {
    /// `None` if a feature isn't finite.
    pub fn new(features: &Features, rows: &[Vec<f64>]) -> Option<Self> {
        let (dimensions, count) = (features.dimensions.clone(), rows.len() as f64);
        let mean = |of: &dyn Fn(&[f64]) -> f64| rows.iter().map(|row| of(row)).sum::<f64>() / count;
        let plain: Vec<f64> = (0..dimensions.len()).map(|at| mean(&|row| row[at])).collect();
        let means: Vec<f64> = dimensions
            .iter()
            .zip(&plain)
            .map(|(it, own)| 0.5 * (own + it.sign * plain[it.partner]))
            .collect();
        let deviations: Vec<f64> =
            (0..means.len()).map(|at| mean(&|row| (row[at] - means[at]).powi(2)).sqrt()).collect();
        deviations.iter().all(|it| it.is_finite()).then_some(())?;
        let scale = |own: &Dimension| {
            let kin = || {
                dimensions
                    .iter()
                    .zip(&deviations)
                    .filter(|(it, _)| (it.kind, it.family) == (own.kind, own.family))
            };
            let deviation: f64 = kin().map(|it| it.1).sum::<f64>() / kin().count() as f64;
            own.weight / deviation.max(features.least_deviation(own.kind))
        };
        let scales: Vec<f64> = dimensions.iter().map(scale).collect();
        let mut basis =
            Self { dimensions, means, scales, axes: Vec::new(), fold: None, lows: Vec::new(), step: 1.0 };

        basis.axes = basis.principal_axes(rows)?;
        let is_negated = |axis: &Vec<f64>| dot(axis, &basis.image(axis)) < -0.5;
        basis.fold = basis.axes.iter().position(is_negated).filter(|_| features.is_mirrored);
        let (mut lows, mut highs) = (vec![f64::MAX; basis.axes.len()], vec![f64::MIN; basis.axes.len()]);
        for row in rows {
            for (index, component) in basis.components(row).0.into_iter().enumerate() {
                (lows[index], highs[index]) = (lows[index].min(component), highs[index].max(component));
            }
        }
        basis.step = highs.iter().zip(&lows).map(|(high, low)| (high - low) / 255.0).fold(1e-2, f64::max);
        Some(Self { lows, ..basis })
    }

    /// Of the rows together with their images.
    fn principal_axes(&self, rows: &[Vec<f64>]) -> Option<Vec<Vec<f64>>> {
        let size: usize = self.dimensions.len();
        let mut products: Vec<Vec<f64>> = vec![vec![0.0; size]; size];
        for row in rows.iter().map(|row| self.normalized(row)) {
            for (sums, factor) in products.iter_mut().zip(&row) {
                sums.iter_mut().zip(&row).for_each(|(sum, value)| *sum += factor * value);
            }
        }
        let with_images = Mat::<f64>::from_fn(size, size, |row, column| {
            let [a, b] = [self.dimensions[row], self.dimensions[column]];
            products[row][column] + a.sign * b.sign * products[a.partner][b.partner]
        });
        let eigen = with_images.self_adjoint_eigen(Side::Lower).ok()?;
        Some((0..size).rev().map(|axis| (0..size).map(|at| eigen.U()[(at, axis)]).collect()).collect())
    }

    fn normalized(&self, features: &[f64]) -> Vec<f64> {
        features
            .iter()
            .zip(&self.means)
            .zip(&self.scales)
            .map(|((value, mean), scale)| (value - mean) * scale)
            .collect()
    }

    fn image(&self, normalized: &[f64]) -> Vec<f64> {
        self.dimensions.iter().map(|it| it.sign * normalized[it.partner]).collect()
    }

    /// And whether they are those of the mirror image.
    fn components(&self, features: &[f64]) -> (Vec<f64>, bool) {
        let own: Vec<f64> = self.normalized(features);
        let is_image: bool = self.fold.is_some_and(|fold| dot(&self.axes[fold], &own) < 0.0);
        let kept: Vec<f64> = if is_image { self.image(&own) } else { own };
        (self.axes.iter().map(|axis| dot(axis, &kept)).collect(), is_image)
    }

    pub fn stored(&self, features: &[f64]) -> (Vec<u8>, bool) {
        let (components, is_image) = self.components(features);
        (
            components
                .iter()
                .zip(&self.lows)
                .map(|(it, low)| ((it - low) / self.step).round() as u8)
                .collect(),
            is_image,
        )
    }

    pub fn dimensions(&self) -> Vec<DimensionRecord> {
        let record = |(index, it): (usize, &Dimension)| DimensionRecord {
            mean: self.means[index] as f32,
            scale: (self.scales[index] / self.step) as f32,
            partner: it.partner as u32,
            sign: it.sign as f32,
        };
        self.dimensions.iter().enumerate().map(record).collect()
    }

    pub fn rows(&self) -> Vec<BasisRow> {
        let size: usize = self.axes.len();
        let to_components = (0..size).map(|dimension| self.axes.iter().map(|axis| axis[dimension]).collect());
        let centre: Vec<f64> = self.lows.iter().map(|low| -low / self.step).collect();
        let mut rows = vec![BasisRow::default(); (2 * size + 1) * basis_width(size)];
        let places = bytemuck::cast_slice_mut::<_, f32>(&mut rows).chunks_mut(LANES * basis_width(size));
        for (place, vector) in places.zip(to_components.chain(self.axes.iter().cloned()).chain([centre])) {
            place.iter_mut().zip::<Vec<f64>>(vector).for_each(|(place, number)| *place = number as f32);
        }
        rows
    }
}
