//! Every pose kernel, on every back end, against the f64 reference.

use glam::{DAffine3, DMat4, DVec3};
use proptest::prelude::*;
use sinew_runtime::{
    Axis, Backend, BlendInput, Error, Kernels, LocalPose, MaskBuffer, Matrix3x4, MatrixFormat, MatrixLayout,
    Pack, Playback, Row, Skeleton,
};
use sinew_tests::fixture::{baked, baked_in_rows, disturbed, matrix_error, random_character};
use sinew_tests::reference::{self, Pose};
use sinew_tests::seeded;
use sinew_tools::profile::Random;
use sinew_tools::source::Character;

pub const CLOSE: f64 = 1e-5;

pub struct Case<'a> {
    pub source: &'a Character,
    pub pack: &'a Pack<'a>,
    pub skeleton: &'a Skeleton<'a>,
    pub kernels: Kernels<'a>,
    pub random: Random,
}

/// `bake::guarantee` holds the packed encoding to its source, in model space.
pub fn on_every_backend(seed: u64, joints: usize, test: impl Fn(&mut Case)) {
    let source = random_character(seed, joints);
    let bytes = baked_in_rows(&source);
    let pack = Pack::open(&bytes).unwrap();
    for backend in Backend::available() {
        let (skeleton, kernels) = (pack.skeleton(), Kernels::with_backend(pack.skeleton(), backend));
        test(&mut Case { source: &source, pack: &pack, skeleton, kernels, random: Random(!seed) });
    }
}

impl Case<'_> {
    /// Each joint is within `radians` of its rest rotation.
    pub fn pose(&mut self, radians: f64) -> LocalPose {
        disturbed(&Pose::rest(self.skeleton), &mut self.random, radians).to_local(self.skeleton)
    }

    pub fn read(&self, pose: &LocalPose) -> Pose {
        Pose::read(self.skeleton, pose)
    }

    pub fn blend(&self, inputs: &[BlendInput]) -> Pose {
        let mut out = LocalPose::new(self.skeleton);
        self.kernels.blend(inputs, &mut out).unwrap();
        self.read(&out)
    }

    pub fn sample(&self, clip: usize, time: f64, playback: Playback) -> LocalPose {
        let mut out = LocalPose::new(self.skeleton);
        self.kernels.sample(self.pack.clip(clip).unwrap(), time, playback, &mut out).unwrap();
        out
    }

    fn model(&self, pose: &LocalPose) -> Vec<Matrix3x4> {
        let mut model = vec![Matrix3x4::IDENTITY; self.skeleton.joint_count()];
        self.kernels.local_to_model(pose, &mut model).unwrap();
        model
    }
}

/// A weight per joint and then per curve. Mask 2 stands for none.
pub fn weights(source: &Character, weight: f32, mask: usize) -> Vec<f64> {
    let all = || vec![1.0; source.skeleton.joints.len() + source.skeleton.curves.len()];
    let mask = source.masks.get(mask).map_or_else(all, |mask| [&mask.joints[..], &mask.curves].concat());
    mask.iter().map(|share| share * f64::from(weight)).collect()
}

#[track_caller]
pub fn assert_close(actual: &Pose, expected: &Pose, limit: f64) {
    let distance = actual.distance(expected);
    assert!(distance <= limit, "the poses are {distance:e} apart");
}

pub const FORMATS: [MatrixFormat; 4] = [
    MatrixFormat::RowMajor3x4,
    MatrixFormat::ColumnMajor3x4,
    MatrixFormat::RowMajor4x4,
    MatrixFormat::ColumnMajor4x4,
];

pub const FLIPS: [Option<Axis>; 4] = [None, Some(Axis::X), Some(Axis::Y), Some(Axis::Z)];

/// What bytes that nothing may write are filled with.
pub const UNTOUCHED: u8 = 0xa5;

/// Holds `bytes` to each joint's matrix as `layout` lays it out, and its gaps to being untouched.
pub fn assert_laid_out(bytes: &[u8], layout: &MatrixLayout, joints: &[DAffine3]) {
    let mut mirror = DVec3::ONE;
    layout.flip.inspect(|&axis| mirror[axis as usize] = -1.0);
    let mirror = DAffine3::from_scale(mirror);
    let order: Vec<u16> = layout.joints.map_or_else(|| (0..joints.len() as u16).collect(), Vec::from);
    let expected: Vec<DAffine3> =
        order.iter().map(|&joint| mirror * joints[usize::from(joint)] * mirror).collect();
    let size = layout.format.size();
    let actual = bytes.chunks(layout.stride.max(size)).map(|bytes| {
        assert!(bytes[size..].iter().all(|&byte| byte == UNTOUCHED));
        let mut floats: Vec<f64> =
            bytes[..size].as_chunks().0.iter().map(|&b| f32::from_ne_bytes(b).into()).collect();
        let matrix = match layout.format {
            MatrixFormat::ColumnMajor3x4 => DAffine3::from_cols_slice(&floats).into(),
            MatrixFormat::ColumnMajor4x4 => DMat4::from_cols_slice(&floats),
            _ => {
                floats.extend([0.0, 0.0, 0.0, 1.0]);
                DMat4::from_cols_slice(&floats).transpose()
            }
        };
        assert_eq!(matrix.row(3).to_array(), [0.0, 0.0, 0.0, 1.0]);
        DAffine3::from_mat4(matrix)
    });
    let error = matrix_error(&actual.collect::<Vec<_>>(), &expected);
    assert!(error <= 2.0 * CLOSE, "the matrices are {error:e} off in {layout:?}");
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn sampling_follows_the_source(seed: u64, joints in 1..70usize, clip in 0..3usize, time in -0.1..0.5) {
        on_every_backend(seed, joints, |case| {
            let expected = case.source.clips[clip].sample(&case.source.skeleton, time).into();
            // A turn that moves a point 3 cm away by 0.1 mm changes a quaternion by less than this.
            assert_close(&case.read(&case.sample(clip, time, Playback::Clamp)), &expected, 2e-3);
        });
    }

    #[test]
    fn playback_modes_wrap_time(seed: u64, phase in 0.01..0.99, cycle in -1000..1000i32) {
        on_every_backend(seed, 12, |case| {
            let duration = case.pack.clip(0).unwrap().duration();
            let at = |cycles: f64, playback| case.read(&case.sample(0, cycles * duration, playback));
            let (forward, backward) = (at(phase, Playback::Clamp), at(1.0 - phase, Playback::Clamp));
            let later = f64::from(cycle) + phase;
            assert_close(&at(later, Playback::Loop), &forward, CLOSE);
            assert_close(&at(later, Playback::ReverseLoop), &backward, CLOSE);
            assert_close(&at(later, Playback::PingPong), if cycle % 2 == 0 { &forward } else { &backward }, CLOSE);
            assert_close(&at(phase, Playback::ReverseClamp), &backward, CLOSE);
            assert_eq!(at(1.0 + phase, Playback::Clamp), at(1.0, Playback::Clamp));
            assert_eq!(at(1.0 + phase, Playback::ReverseClamp), at(-phase, Playback::Clamp));
        });
    }

    #[test]
    fn blending_matches(seed: u64, joints in 1..70usize, shares in prop::collection::vec((0.0..5f32, 0..3usize), 0..6)) {
        on_every_backend(seed, joints, |case| {
            let poses: Vec<LocalPose> = shares.iter().map(|_| case.pose(3.1)).collect();
            let inputs = poses.iter().zip(&shares).map(|(pose, &(weight, mask))| {
                case.pack.mask(mask).into_iter().fold(BlendInput::new(pose, weight), BlendInput::masked)
            });
            let plain: Vec<Pose> = poses.iter().map(|pose| case.read(pose)).collect();
            let terms = plain.iter().zip(&shares).map(|(pose, &(weight, mask))| (pose, weights(case.source, weight, mask)));
            let expected = Pose::average(&terms.collect::<Vec<_>>(), &Pose::rest(case.skeleton));
            assert_close(&case.blend(&inputs.collect::<Vec<_>>()), &expected, CLOSE);
        });
    }

    #[test]
    fn layering_matches(seed: u64, joints in 1..70usize, weight in 0.0..=1f32, mask in 0..3usize) {
        on_every_backend(seed, joints, |case| {
            let (base, layer) = (case.pose(3.1), case.pose(3.1));
            let (plain, plain_layer, shares) = (case.read(&base), case.read(&layer), weights(case.source, weight, mask));
            let [mut overlaid, mut added, mut added_in_mesh] = [(); 3].map(|()| base.clone());
            let mask = case.pack.mask(mask);
            case.kernels.overlay(&mut overlaid, &layer, weight, mask).unwrap();
            case.kernels.add(&mut added, &layer, weight, mask).unwrap();
            case.kernels.add_in_mesh_space(&mut added_in_mesh, &layer, weight, mask).unwrap();
            assert_close(&case.read(&overlaid), &plain.overlay(&plain_layer, &shares), CLOSE);
            assert_close(&case.read(&added), &plain.add(&plain_layer, &shares), CLOSE);
            assert_close(&case.read(&added_in_mesh), &plain.add_in_mesh_space(case.skeleton, &plain_layer, &shares), CLOSE);
        });
    }

    #[test]
    fn model_matrices_match(seed: u64, joints in 1..70usize) {
        on_every_backend(seed, joints, |case| {
            let pose = case.pose(3.1);
            let actual: Vec<DAffine3> = case.model(&pose).iter().map(reference::matrix).collect();
            assert!(matrix_error(&actual, &case.read(&pose).model(case.skeleton)) <= CLOSE);
        });
    }

    #[test]
    fn palettes_match_in_every_layout(
        seed: u64,
        (format, flip, gap, misalignment) in (0..4usize, 0..4usize, 0..20usize, 0..4usize),
        order in prop::option::of(prop::collection::vec(0..20u16, 0..30)),
    ) {
        on_every_backend(seed, 20, |case| {
            let mut layout = MatrixLayout::new(FORMATS[format]);
            (layout.stride, layout.flip, layout.joints) = (layout.format.size() + gap, FLIPS[flip], order.as_deref());
            let pose = case.pose(3.1);
            let mut bytes = vec![UNTOUCHED; misalignment + layout.size(case.skeleton)];
            case.kernels.palette(&case.model(&pose), &layout, &mut bytes[misalignment..]).unwrap();
            assert_laid_out(&bytes[misalignment..], &layout, &case.read(&pose).palette(case.skeleton));
        });
    }
}

#[test]
fn a_mask_made_at_run_time_acts_as_a_baked_one() {
    on_every_backend(1, 30, |case| {
        let (mut mask, source) = (MaskBuffer::new(case.skeleton), &case.source.masks[0]);
        for (joint, &weight) in source.joints.iter().enumerate() {
            mask.set_joint(case.skeleton, joint, weight as f32).unwrap();
        }
        for (curve, &weight) in source.curves.iter().enumerate() {
            mask.set_curve(case.skeleton, curve, weight as f32).unwrap();
        }
        let (a, b) = (case.pose(1.0), case.pose(1.0));
        let with = |mask| case.blend(&[BlendInput::new(&a, 1.0), BlendInput::new(&b, 1.0).masked(mask)]);
        assert_eq!(with(mask.mask()), with(case.pack.mask(0).unwrap()));
    });
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let other = baked(&random_character(2, 9));
    let other = Pack::open(&other).unwrap();
    on_every_backend(1, 9, |case| {
        let (before, layer, stranger) = (case.pose(1.0), case.pose(1.0), LocalPose::new(other.skeleton()));
        let (kernels, clip, pose) = (case.kernels, case.pack.clip(0).unwrap(), &mut before.clone());
        assert_eq!(kernels.sample(clip, f64::NAN, Playback::Loop, pose), Err(Error::NotFinite("time")));
        assert_eq!(
            kernels.sample(other.clip(0).unwrap(), 0.0, Playback::Loop, pose),
            Err(Error::OtherSkeleton("clip"))
        );
        assert_eq!(kernels.overlay(pose, &layer, 0.5, other.mask(0)), Err(Error::OtherSkeleton("mask")));
        assert_eq!(
            kernels.blend(&[BlendInput::new(&stranger, 1.0)], pose),
            Err(Error::OtherSkeleton("pose"))
        );
        for weight in [-0.1, f32::NAN, f32::INFINITY] {
            assert!(matches!(
                kernels.blend(&[BlendInput::new(&layer, weight)], pose),
                Err(Error::BadWeight(_))
            ));
            assert!(matches!(kernels.add(pose, &layer, weight, None), Err(Error::BadWeight(_))));
        }
        assert_eq!(kernels.overlay(pose, &layer, 1.5, None), Err(Error::BadWeight(1.5)));
        assert_eq!(pose, &before);

        let short = |buffer, needed, given| Err(Error::ShortBuffer { buffer, needed, given });
        let mut model = [Matrix3x4::IDENTITY; 9];
        assert_eq!(kernels.local_to_model(pose, &mut model[1..]), short("model pose", 432, 384));
        assert_eq!(
            kernels.palette(&model, &MatrixLayout::default(), &mut [0; 431]),
            short("palette", 432, 431)
        );
        let rows = LocalPose::in_rows(case.skeleton, [Row::default()]).map(drop);
        assert_eq!(rows, short("pose", 32 * case.skeleton.pose_rows(), 32));
        let mut layout = MatrixLayout::default();
        layout.joints = Some(&[9]);
        assert_eq!(
            kernels.palette(&model, &layout, &mut [0; 48]),
            Err(Error::OutOfRange { what: "joint", index: 9, count: 9 })
        );
    });
}
