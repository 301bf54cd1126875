//! The rotation that best matches a covariance: the one with the greatest trace of `Rᵀ C`.

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};

/// What the covariance leaves open, such as the roll of points on a line, stays as in `guess`.
pub(super) fn best_rotation(covariance: DMat3, guess: DMat3) -> DMat3 {
    let left: DMat3 = covariance * guess.transpose();
    let size: f64 = (left.x_axis.abs() + left.y_axis.abs() + left.z_axis.abs()).element_sum();
    if !size.is_normal() {
        return guess;
    }
    let left: DMat3 = left * size.recip() + DMat3::IDENTITY * 1e-7;
    let trace: f64 = left.x_axis.x + left.y_axis.y + left.z_axis.z;
    let torque = DVec3::new(
        left.y_axis.z - left.z_axis.y,
        left.z_axis.x - left.x_axis.z,
        left.x_axis.y - left.y_axis.x,
    );
    let stiffness: DMat3 = DMat3::IDENTITY * (2.0 * trace) - left - left.transpose();
    let turn: DVec4 = newton(stiffness, torque).unwrap_or_else(|| horn(stiffness, torque));
    DMat3::from_quat((DQuat::from_vec4(turn) * DQuat::from_mat3(&guess)).normalize())
}

/// One step, where the best rotation is near enough for that to be all but exact.
fn newton(stiffness: DMat3, torque: DVec3) -> Option<DVec4> {
    let minor: f64 = stiffness.x_axis.x * stiffness.y_axis.y - stiffness.x_axis.y * stiffness.y_axis.x;
    let is_convex: bool = stiffness.x_axis.x > 0.0 && minor > 0.0 && stiffness.determinant() > 0.0;
    let step: DVec3 = is_convex.then(|| stiffness.inverse() * torque)?;
    (step.length_squared() < 0.01).then(|| step.extend(1.0))
}

/// The quaternion is the leading eigenvector of this matrix (Horn, 1987), which squaring brings out.
fn horn(stiffness: DMat3, torque: DVec3) -> DVec4 {
    let column = |axis: usize| (-stiffness.col(axis)).extend(torque[axis]);
    let mut power =
        DMat4::from_cols(column(0), column(1), column(2), torque.extend(0.0)) + DMat4::IDENTITY * 4.0;
    for _ in 0..32 {
        power *= power;
        power *= (0..4).map(|at| power.col(at)[at]).sum::<f64>().recip();
    }
    let longest = (0..4).max_by(|&a, &b| power.col(a)[a].total_cmp(&power.col(b)[b]));
    power.col(longest.unwrap_or(3))
}
