//! Opening a pack.

mod parts;
mod rigid;
mod streaming;

use core::fmt;

use crate::base::Base;
use crate::clip::{Clip, ClipRecord, ClipSections};
use crate::container::{Header, SectionEntry, Sections, content_hash};
use crate::drivers::DriverTables;
use crate::dynamics::DynamicsSections;
use crate::error::{PackError, require};
use crate::flock::FlockRecord;
use crate::fluids::FluidTables;
use crate::graph::Graph;
use crate::ik::Ik;
use crate::mask::{Mask, MaskRecord};
use crate::mesh::MeshSections;
use crate::particles::ParticleTables;
use crate::retarget::RetargetTables;
use crate::rigid::RigidTables;
use crate::skeleton::Skeleton;
use crate::socket::SocketRecord;

/// A validated view of a pack's bytes.
#[derive(Clone, Copy)]
pub struct Pack<'a> {
    bytes: &'a [u8],
    header: &'a Header,
    entries: &'a [SectionEntry],
    base: Base<'a>,
    masks: &'a [MaskRecord],
    ik: Ik<'a>,
    clips: ClipSections<'a>,
    graph: Option<Graph<'a>>,
    retarget: Option<RetargetTables<'a>>,
    drivers: DriverTables<'a>,
    dynamics: DynamicsSections<'a>,
    flock: &'a [FlockRecord],
    meshes: MeshSections<'a>,
    particles: ParticleTables<'a>,
    fluids: FluidTables<'a>,
    rigid: RigidTables<'a>,
    sockets: &'a [SocketRecord],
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
    /// # Errors
    /// If the bytes aren't a pack, are misaligned, cut short or corrupt, or need a later release.
    pub fn open(bytes: &'a [u8]) -> Result<Self, PackError> {
        let mut sections = Sections::parse(bytes)?;
        let base = Base::read(&mut sections)?;
        let pack = Self {
            bytes: sections.bytes,
            header: sections.header,
            entries: sections.entries,
            base,
            masks: sections.read()?,
            ik: Ik::read(&mut sections, base.names)?,
            clips: ClipSections::read(&mut sections, base)?,
            graph: Graph::read(&mut sections, base.names, base.rows)?,
            retarget: RetargetTables::read(&mut sections, base.names)?,
            drivers: DriverTables::read(&mut sections)?,
            dynamics: DynamicsSections::read(&mut sections, base.names)?,
            flock: sections.read()?,
            meshes: MeshSections::read(&mut sections, base)?,
            particles: ParticleTables::read(&mut sections)?,
            fluids: FluidTables::read(&mut sections)?,
            rigid: RigidTables::read(&mut sections)?,
            sockets: sections.read()?,
        };
        sections.refuse_unread()?;
        pack.check()?;
        Ok(pack)
    }

    fn check(&self) -> Result<(), PackError> {
        let (base, clip_count, mask_count) = (&self.base, self.clips().len(), self.masks.len());
        self.ik.check(base.skeleton.joint_records())?;
        require::<MaskRecord>(mask_count <= Self::MAX_MASKS, Self::MAX_MASKS, "there are too many masks")?;
        require::<ClipRecord>(clip_count <= Self::MAX_CLIPS, Self::MAX_CLIPS, "there are too many clips")?;
        self.graph.iter().try_for_each(|graph| graph.check(&base.skeleton, clip_count, mask_count))?;
        self.retarget.iter().try_for_each(|tables| tables.check(&base.skeleton))?;
        self.flock.iter().enumerate().try_for_each(|(index, flock)| flock.check(self.graph(), index))?;
        self.masks.iter().enumerate().try_for_each(|(index, mask)| mask.check(base, index))?;
        self.sockets.iter().enumerate().try_for_each(|(index, socket)| socket.check(base, index))?;
        self.clips.check()?;
        self.drivers.check(&base.skeleton)?;
        self.meshes.check()?;
        self.rigid.check(base)?;
        self.fluids.check(base)?;
        self.particles.check(base, self.dynamics.colliders.len())?;
        self.dynamics.check(base, &self.meshes)
    }

    /// Reads the whole pack and compares it with its [`hash`](Self::hash), and checks its meshes' indices.
    /// # Errors
    /// If the hash differs, or an index of a mesh is out of range.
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
        &self.base.skeleton
    }

    /// The IK solvers, joint limits and feet.
    #[inline]
    pub fn ik(&self) -> &Ik<'a> {
        &self.ik
    }

    /// The clips, in the order in which they were baked.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = Clip<'_>> {
        self.clips.iter()
    }

    /// The clip at `index`.
    #[inline]
    pub fn clip(&self, index: usize) -> Option<Clip<'_>> {
        self.clips.get(index)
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

    /// The weights of the mask at `index`, without the work of finding its name.
    #[doc(hidden)]
    #[inline]
    pub fn mask_rows(&self, index: usize) -> Option<&'a [crate::Row]> {
        self.masks.get(index).map(|record| record.weights.of(self.base.rows))
    }

    /// The index of the mask with this name.
    pub fn find_mask(&self, name: &str) -> Option<usize> {
        self.masks().position(|mask| mask.name() == name)
    }

    #[inline]
    fn view_mask(&self, record: &MaskRecord) -> Mask<'a> {
        Mask::from_rows(
            self.base.names.get(record.name),
            self.base.skeleton.id(),
            record.weights.of(self.base.rows),
        )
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
            .field("joints", &self.base.skeleton.joint_count())
            .field("clips", &self.clips().len())
            .finish_non_exhaustive()
    }
}
