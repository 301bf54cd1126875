//! Describes a channel by three numbers that are small, and as independent of each other as can be.

use glam::{DMat3, DQuat, DVec3, DVec4, Vec4Swizzles};
use sinew_formats::records::packed::ORIGIN_LENGTH;

use crate::frames::HALF_TURN;

const WORD: f64 = (1u32 << 31) as f64;
/// How far past half a turn from the origin a rotation may go before it takes the other hemisphere.
const LOWEST_W: f64 = -0.35;
/// Past this the numbers grow without bound, so the hemisphere changes whatever comes of it.
const LOWEST_W_IN_HALF_TURNS: f64 = -0.95;

/// One lane of `sinew_formats::records::packed::Chart`, or the offset of a scalar.
#[derive(Clone, Debug)]
pub(super) enum Chart {
    Rotation { origin: DQuat, axes: DMat3, words: [i32; 5] },
    Offset(DVec3),
}

impl Chart {
    /// With its origin near `middle`, and plain axes.
    pub fn around(middle: DVec4) -> Self {
        // The decoder normalizes, so every length is another chance of a close direction.
        let tries = (-32..32).map(|quarters| {
            let length = f64::from(ORIGIN_LENGTH) / 65_536.0 + f64::from(quarters) / 4.0;
            let [x, y, z, w] = (middle * length).to_array();
            [pack(x, y.round() as i16), pack(z, w.round() as i16)]
        });
        let read =
            |[xy, zw]: [i32; 2]| DVec4::from_array([xy, xy << 16, zw, zw << 16].map(f64::from)).normalize();
        let miss = |words: &[i32; 2]| read(*words).distance_squared(middle);
        let [xy, zw] = tries.min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or_default();
        Self::Rotation {
            origin: DQuat::from_vec4(read([xy, zw])),
            axes: DMat3::IDENTITY,
            words: [xy, zw, 0, 0, 0],
        }
    }

    /// The chart of a rotation that takes these `values`. Its origin is their mean, unless half turns would take them to
    /// the far side of that, as the glitches of a capture can.
    pub fn of_rotations(values: &[DVec4]) -> Self {
        let mean = DQuat::from_vec4(mean_rotation(values));
        let turns = [1.0, 2.0]
            .into_iter()
            .flat_map(|angle| DVec3::AXES.map(|axis| DQuat::from_axis_angle(axis, angle)));
        let mut charts =
            [DQuat::IDENTITY].into_iter().chain(turns).map(|turn| Self::around((mean * turn).into()));
        charts.find(|chart| chart.keeps_half_turns(values)).unwrap_or_else(|| Self::around(mean.into()))
    }

    /// Whether no half turn changes hemisphere.
    fn keeps_half_turns(&self, values: &[DVec4]) -> bool {
        let numbers: Vec<DVec3> = self.numbers(values);
        let is_negated = |frame: usize| self.value(numbers[frame]).dot(values[frame]) < 0.0;
        let mut half_turns =
            (1..values.len()).filter(|&frame| values[frame - 1].dot(values[frame]) < HALF_TURN);
        half_turns.all(|frame| is_negated(frame - 1) == is_negated(frame))
    }

    pub fn value(&self, numbers: DVec3) -> DVec4 {
        match self {
            Self::Rotation { origin, axes, .. } => {
                let v = *axes * numbers;
                let factor = 2.0 / (1.0 + v.length_squared());
                (*origin * DQuat::from_vec4((v * factor).extend(factor - 1.0))).into()
            }
            Self::Offset(offset) => (*offset + numbers).extend(0.0),
        }
    }

    /// The numbers of `values`, along plain axes. Each rotation is in the hemisphere of the one before.
    pub fn numbers(&self, values: &[DVec4]) -> Vec<DVec3> {
        let origin: DQuat = match self {
            Self::Rotation { origin, .. } => *origin,
            Self::Offset(offset) => return values.iter().map(|value| value.xyz() - *offset).collect(),
        };
        let turns: Vec<DQuat> =
            values.iter().map(|&it| origin.conjugate() * DQuat::from_vec4(it).normalize()).collect();
        let (mut sign, mut numbers): (f64, Vec<DVec3>) = (1.0, Vec::new());
        // The decoder couldn't tell a change of hemisphere from a half turn, so half turns keep their frames together.
        for run in turns.chunk_by(|before, after| before.dot(*after) < HALF_TURN) {
            let lowest = |sign: f64| run.iter().map(|turn| sign * turn.w).fold(1.0, f64::min);
            sign = if lowest(sign) < LOWEST_W && lowest(-sign) > lowest(sign) { -sign } else { sign };
            for turn in run {
                sign = if sign * turn.w < LOWEST_W_IN_HALF_TURNS { -sign } else { sign };
                numbers.push(turn.xyz() * sign / (1.0 + sign * turn.w));
            }
        }
        numbers
    }

    /// A word for each of the rows that hold a block's charts.
    pub fn words(&self) -> [i32; 5] {
        if let Self::Rotation { words, .. } = self { *words } else { [0; 5] }
    }

    /// What a change of each number does at `numbers`: for a rotation, the turn in the space around it.
    pub fn slopes(&self, numbers: DVec3) -> DMat3 {
        let Self::Rotation { origin, axes, .. } = self else { return DMat3::IDENTITY };
        let v = *axes * numbers;
        let square = v.length_squared();
        let turn = |d: DVec3| {
            *origin
                * ((1.0 - square) * d + 2.0 * (v.cross(d) + v.dot(d) * v))
                * (4.0 / (1.0 + square).powi(2))
        };
        DMat3::from_cols(turn(axes.x_axis), turn(axes.y_axis), turn(axes.z_axis))
    }

    /// Replaces plain axes by those along which neither the spread of `numbers` nor the `cost` of an
    /// error couples one number with another, most expensive first. A hinge then needs one number, and
    /// the twist of a long bone gets an axis of its own, on which few bits are enough.
    pub fn align(&mut self, cost: DMat3, numbers: &mut [DVec3]) {
        let Self::Rotation { axes, words, .. } = self else { return };
        let spread = spread(numbers);
        let (costs, directions) = eigen(cost);
        // Axes that are nearly parallel wouldn't survive being stored.
        let stretch = costs.max(DVec3::splat(costs.x * 1e-3)).map(f64::sqrt);
        let even = DMat3::from_diagonal(stretch) * directions.transpose();
        let best = even.inverse() * eigen(even * spread * even.transpose()).1;

        let store = |axes: DMat3| -> [i32; 3] {
            let [a, b, c] = [0, 1, 2].map(|axis| axes.col(axis) / axes.col(axis).abs().max_element());
            [0, 1, 2]
                .map(|at| pack(a[at] * 32_000.0, pack_bytes(b[at] * 125.0, (c[at] * 125.0).round() as i8)))
        };
        let read = |words: [i32; 3]| {
            let [a, b, c] =
                [0, 16, 24].map(|shift| DVec3::from_array(words.map(|word| f64::from(word << shift))));
            DMat3::from_cols(a / WORD, b / WORD, c / WORD)
        };
        let usable = best.is_finite() && read(store(best)).determinant().abs() > 0.01;
        let stored = store(if usable { best } else { DMat3::IDENTITY });
        *axes = read(stored);
        words[2..].copy_from_slice(&stored);
        let inward = axes.inverse();
        numbers.iter_mut().for_each(|numbers| *numbers = inward * *numbers);
    }
}

/// The word that is closest to `high << 16`, given its low half.
fn pack(high: f64, low: i16) -> i32 {
    ((high - f64::from(low as u16) / 65_536.0).round() as i32) << 16 | i32::from(low as u16)
}

fn pack_bytes(high: f64, low: i8) -> i16 {
    ((high - f64::from(low as u8) / 256.0).round() as i16) << 8 | i16::from(low as u8)
}

/// The rotation in the middle of some, whatever their signs.
fn mean_rotation(rotations: &[DVec4]) -> DVec4 {
    let pull = |mean: DVec4| rotations.iter().map(|&it| it * it.dot(mean)).sum::<DVec4>().normalize_or(mean);
    let first = (0..4).fold(rotations[0], |mean, _| pull(mean));
    // The chart starts in this hemisphere.
    if first.dot(rotations[0]) < 0.0 { -first } else { first }
}

/// The directions in which `numbers` depart from a smooth path, each departure counting the same.
fn spread(numbers: &[DVec3]) -> DMat3 {
    let lag = (numbers.len() / 4).clamp(1, 4);
    let bends = numbers.windows(2 * lag + 1).map(|run| run[0] + run[2 * lag] - 2.0 * run[lag]);
    // The path itself counts a little, which settles clips that are too short or too even to bend.
    let all = bends.map(|bend| bend / (bend.length() + 1e-5)).chain(numbers.iter().map(|&at| at * 0.01));
    all.map(|v| DMat3::from_cols(v * v.x, v * v.y, v * v.z)).sum()
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors, by Jacobi's method.
fn eigen(mut matrix: DMat3) -> (DVec3, DMat3) {
    let mut vectors = DMat3::IDENTITY;
    for (a, b) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(24) {
        let (gap, coupling) = (matrix.col(a)[a] - matrix.col(b)[b], 2.0 * matrix.col(a)[b]);
        // The tangent of the smaller turn that removes the coupling.
        let tangent = coupling / (gap + (gap * gap + coupling * coupling).sqrt().copysign(gap));
        if tangent.is_finite() {
            let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
            let mut turn = DMat3::IDENTITY;
            (turn.col_mut(a)[a], turn.col_mut(a)[b]) = (cosine, tangent * cosine);
            (turn.col_mut(b)[a], turn.col_mut(b)[b]) = (-tangent * cosine, cosine);
            (matrix, vectors) = (turn.transpose() * matrix * turn, vectors * turn);
        }
    }
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| matrix.col(b)[b].total_cmp(&matrix.col(a)[a]));
    let [a, b, c] = order.map(|at| vectors.col(at));
    (DVec3::from_array(order.map(|at| matrix.col(at)[at])), DMat3::from_cols(a, b, c))
}
