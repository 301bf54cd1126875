//! Opening a pack.

use core::fmt;

use crate::clip::{Clip, ClipRecord, FrameTime};
use crate::drivers::DriverTables;
use crate::dynamics::DynamicsSections;
use crate::error::{PackError, require};
use crate::flock::FlockRecord;
use crate::graph::Graph;
use crate::ik::Ik;
use crate::layout::Row;
use crate::mask::{Mask, MaskRecord};
use crate::mesh::MeshSections;
use crate::motion::MotionSections;
use crate::names::Names;
use crate::packed::PackedSections;
use crate::particles::ParticleTables;
use crate::retarget::RetargetTables;
use crate::rows::RowSections;
use crate::section::{Header, SectionEntry, Sections, content_hash};
use crate::skeleton::Skeleton;

/// A validated view of a pack's bytes.
#[derive(Clone, Copy)]
pub struct Pack<'a> {
    bytes: &'a [u8],
    header: &'a Header,
    entries: &'a [SectionEntry],
    skeleton: Skeleton<'a>,
    ik: Ik<'a>,
    masks: &'a [MaskRecord],
    clips: &'a [ClipRecord],
    graph: Option<Graph<'a>>,
    retarget: Option<RetargetTables<'a>>,
    pub(crate) names: Names<'a>,
    pub(crate) rows: &'a [Row],
    pub(crate) frame_times: &'a [FrameTime],
    pub(crate) drivers: DriverTables<'a>,
    pub(crate) dynamics: DynamicsSections<'a>,
    pub(crate) flock: &'a [FlockRecord],
    pub(crate) meshes: MeshSections<'a>,
    pub(crate) motions: MotionSections<'a>,
    pub(crate) particles: ParticleTables<'a>,
    pub(crate) row_keys: RowSections<'a>,
    pub(crate) packed_keys: PackedSections<'a>,
}

impl<'a> Pack<'a> {
    /// The most clips in a pack. Their indices fit 16 bits, with one value to spare.
    pub const MAX_CLIPS: usize = 65_535;
    /// The most masks in a pack. Their indices fit 8 bits, with one value to spare.
    pub const MAX_MASKS: usize = 255;

    /// Checks every offset, count and index, without copying, allocating or reading any key.
    ///
    /// Afterwards no key data can make the runtime read out of bounds, though damaged keys give
    /// wrong poses: [`verify`](Self::verify) finds those. `bytes` must start on a multiple of
    /// [`ALIGNMENT`](crate::ALIGNMENT), and may go on after the pack.
    pub fn open(bytes: &'a [u8]) -> Result<Self, PackError> {
        let mut sections = Sections::parse(bytes)?;
        let names = Names::read(&mut sections)?;
        let rows = sections.read()?;
        let pack = Self {
            bytes: sections.bytes,
            header: sections.header,
            entries: sections.entries,
            skeleton: Skeleton::read(&mut sections, names, rows)?,
            masks: sections.read()?,
            ik: Ik::read(&mut sections, names)?,
            clips: sections.read()?,
            graph: Graph::read(&mut sections, names, rows)?,
            retarget: RetargetTables::read(&mut sections, names)?,
            names,
            rows,
            frame_times: sections.read()?,
            drivers: DriverTables::read(&mut sections)?,
            dynamics: DynamicsSections::read(&mut sections)?,
            flock: sections.read()?,
            meshes: MeshSections::read(&mut sections)?,
            motions: MotionSections::read(&mut sections)?,
            particles: ParticleTables::read(&mut sections)?,
            row_keys: RowSections::read(&mut sections)?,
            packed_keys: PackedSections::read(&mut sections)?,
        };
        sections.refuse_unread()?;
        pack.check()?;
        Ok(pack)
    }

    fn check(&self) -> Result<(), PackError> {
        self.ik.check(self.skeleton.joint_records())?;
        require::<MaskRecord>(
            self.masks.len() <= Self::MAX_MASKS,
            Self::MAX_MASKS,
            "there are too many masks",
        )?;
        require::<ClipRecord>(
            self.clips.len() <= Self::MAX_CLIPS,
            Self::MAX_CLIPS,
            "there are too many clips",
        )?;
        self.graph.iter().try_for_each(|graph| graph.check(self))?;
        self.retarget.iter().try_for_each(|tables| tables.check(&self.skeleton))?;
        self.flock.iter().enumerate().try_for_each(|(index, flock)| flock.check(self, index))?;
        self.masks.iter().enumerate().try_for_each(|(index, mask)| mask.check(self, index))?;
        self.clips().enumerate().try_for_each(|(index, clip)| clip.check(index))?;
        self.drivers.check(&self.skeleton)?;
        self.meshes.check(self)?;
        self.particles.check(self)?;
        self.dynamics.check(self)?;
        self.motions.check(self)
    }

    /// Reads the whole pack and compares it with its [`hash`](Self::hash), and checks its meshes' indices.
    pub fn verify(&self) -> Result<(), PackError> {
        let (stored, computed) = (self.hash(), content_hash(self.bytes));
        if stored != computed {
            return Err(PackError::HashMismatch { stored, computed });
        }
        self.meshes().try_for_each(|mesh| mesh.verify())
    }

    /// The hash of the content, as it was written.
    pub fn hash(&self) -> u64 {
        self.header.hash
    }

    /// The whole pack.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The joints and curves.
    #[inline]
    pub fn skeleton(&self) -> &Skeleton<'a> {
        &self.skeleton
    }

    /// The IK solvers, joint limits and feet.
    #[inline]
    pub fn ik(&self) -> &Ik<'a> {
        &self.ik
    }

    /// The clips, in the order in which they were baked.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = Clip<'_>> {
        self.clips.iter().map(|record| Clip { pack: self, record })
    }

    /// The clip at `index`.
    #[inline]
    pub fn clip(&self, index: usize) -> Option<Clip<'_>> {
        self.clips.get(index).map(|record| Clip { pack: self, record })
    }

    /// The index of one of its own clip records.
    #[inline]
    pub(crate) fn index_of(&self, record: &ClipRecord) -> usize {
        core::ptr::from_ref(record).addr().wrapping_sub(self.clips.as_ptr().addr()) / size_of::<ClipRecord>()
    }

    /// The index of the clip with this name.
    pub fn find_clip(&self, name: &str) -> Option<usize> {
        self.clips().position(|clip| clip.name() == name)
    }

    /// The animation graph, if the rig file had one.
    #[inline]
    pub fn graph(&self) -> Option<&Graph<'a>> {
        self.graph.as_ref()
    }

    /// Whether it was baked to play another pack's clips, retargeted live.
    pub fn retargets(&self) -> bool {
        self.retarget.is_some()
    }

    #[doc(hidden)]
    #[inline]
    pub fn retarget_tables(&self) -> Option<&RetargetTables<'a>> {
        self.retarget.as_ref()
    }

    /// The masks.
    pub fn masks(&self) -> impl ExactSizeIterator<Item = Mask<'a>> {
        self.masks.iter().map(|record| self.view_mask(record))
    }

    /// The mask at `index`.
    #[inline]
    pub fn mask(&self, index: usize) -> Option<Mask<'a>> {
        self.masks.get(index).map(|record| self.view_mask(record))
    }

    /// The index of the mask with this name.
    pub fn find_mask(&self, name: &str) -> Option<usize> {
        self.masks().position(|mask| mask.name() == name)
    }

    #[inline]
    fn view_mask(&self, record: &MaskRecord) -> Mask<'a> {
        Mask::from_rows(self.names.get(record.name), self.skeleton.id(), record.weights.of(self.rows))
    }

    #[doc(hidden)]
    pub fn sections(&self) -> &'a [SectionEntry] {
        self.entries
    }
}

impl fmt::Debug for Pack<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pack")
            .field("bytes", &self.bytes.len())
            .field("joints", &self.skeleton.joint_count())
            .field("clips", &self.clips.len())
            .finish_non_exhaustive()
    }
}
