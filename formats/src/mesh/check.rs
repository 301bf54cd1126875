//! Validation in two steps: the tables when a pack is opened, and what lies per vertex when asked.

use super::records::{CacheRecord, MeshRecord, MorphRecord, RUN_VERTICES, SkinJointRecord, SortedVertex};
use super::{Mesh, MeshSections};
use crate::error::{PackError, require};
use crate::layout::LANES;
use crate::section::{NONE, Span};

impl MeshSections<'_> {
    /// Linear in the tables, however the meshes share them.
    pub(crate) fn check(&self) -> Result<(), PackError> {
        let (joints, curves) = (self.base.skeleton.joint_count(), self.base.skeleton.curves().len());
        for (index, record) in self.skins.iter().enumerate() {
            let known = record.joint == NONE || (record.joint as usize) < joints;
            require::<SkinJointRecord>(known, index, "its joint isn't in the skeleton")?;
        }
        for (index, morph) in self.morphs.iter().enumerate() {
            let require = |holds, cause| require::<MorphRecord>(holds, index, cause);
            require((morph.curve as usize) < curves, "its curve isn't in the skeleton")?;
            require(morph.deltas.fits(self.deltas), "its deltas lie outside their section")?;
            let tangents = sized(morph.tangent_deltas, self.tangent_deltas, &[0, morph.deltas.len as usize]);
            require(tangents, "its tangent deltas don't match its deltas")?;
            let sloped = morph.zeros.iter().all(|zero| (morph.peak - zero).is_normal());
            require(sloped && morph.range[0] <= morph.range[1], "its weight isn't defined")?;
        }
        for (index, cache) in self.caches.iter().enumerate() {
            let usable = (cache.curve as usize) < curves && cache.frame_count > 0;
            require::<CacheRecord>(usable, index, "it has no curve or no frames")?;
        }
        let mut ends = [0; 3];
        self.iter().try_for_each(|mesh| {
            let tables = [mesh.record.primitives, mesh.record.skin, mesh.record.morphs];
            for (end, table) in ends.iter_mut().zip(tables).filter(|(_, table)| table.len > 0) {
                mesh.require(table.range().start >= *end, "it shares a table with an earlier mesh")?;
                *end = table.range().end;
            }
            mesh.check_spans().and_then(|()| mesh.check_tables())
        })
    }
}

/// Whether `span` fits `table` and has one of these lengths.
fn sized<T>(span: Span, table: &[T], lengths: &[usize]) -> bool {
    span.fits(table) && lengths.contains(&(span.len as usize))
}

impl Mesh<'_> {
    fn require(&self, holds: bool, cause: &'static str) -> Result<(), PackError> {
        require::<MeshRecord>(holds, self.index, cause)
    }

    fn check_spans(&self) -> Result<(), PackError> {
        let (record, all, blocks) = (self.record, self.all, self.block_count());
        let padded = blocks.saturating_mul(LANES);
        self.all.base.names.check::<MeshRecord>(record.name, self.index)?;
        let known = MeshRecord::DUAL_QUATERNION | MeshRecord::SHARES_BINDS | MeshRecord::SORTED;
        self.require(record.flags & !known == 0, "it has unknown flags")?;
        let whole = sized(record.vertices, all.vertices, &[padded])
            && sized(record.tangents, all.tangents, &[0, padded])
            && sized(record.influences, all.influences, &[0, padded, padded.saturating_mul(2)]);
        self.require(whole, "its vertex data doesn't match its vertex count")?;
        let triangles = record.indices.fits(all.indices) && record.indices.len.is_multiple_of(3);
        self.require(triangles, "its indices aren't whole triangles inside their section")?;
        let skinned = sized(record.blocks, all.blocks, &[if record.influences.len > 0 { blocks } else { 0 }])
            && record.shared_joints.fits(all.shared_joints)
            && sized(record.shared_weights, all.shared_weights, &[record.shared_joints.len as usize]);
        let counts = [self.sorted().0.len(), self.sorted().1.len(), record.blocks.len as usize];
        let sorted = record.flags & MeshRecord::SORTED == 0 || counts == [padded, blocks, blocks];
        self.require(sorted, "its sorted vertices don't match its vertex count")?;
        self.require(skinned, "its blocks don't match its influences")?;
        let tables = record.primitives.fits(all.primitives)
            && record.morphs.fits(all.morphs)
            && sized(record.cache, all.caches, &[0, 1]);
        self.require(tables, "one of its tables lies outside its section")?;
        self.require(record.skin.fits(all.skins) && record.skin.len > 0, "it has no skin")
    }

    fn check_tables(&self) -> Result<(), PackError> {
        for primitive in self.record.primitives.of(self.all.primitives) {
            self.all.base.names.check::<MeshRecord>(primitive.material, self.index)?;
            let inside = primitive.vertices.range().end <= self.vertex_count()
                && primitive.indices.range().end <= self.record.indices.len as usize;
            self.require(inside, "a primitive lies outside it")?;
        }
        let mut skin = self.skin_records().iter().zip(0..);
        let ordered = skin.all(|(joint, place)| joint.parent == NONE || joint.parent < place);
        self.require(ordered, "a joint of its skin comes before its parent")?;
        let framed = self.cache().is_none_or(|(cache, _)| {
            let blocks = self.block_count().saturating_mul(cache.frame_count as usize);
            sized(cache.blocks, self.all.cache_blocks, &[blocks])
        });
        self.require(framed, "its vertex cache doesn't match its vertex count")
    }

    /// Reads every index that [`Pack::open`](crate::Pack::open) leaves unread, and fails if one is out of range.
    /// # Errors
    /// At the first index that is out of range.
    pub fn verify(&self) -> Result<(), PackError> {
        self.verify_indices()?;
        self.verify_influences()?;
        let (blocks, shared, _) = self.skin_blocks();
        self.require(blocks.iter().all(|block| block.0.fits(shared)), "a block lies outside its joints")?;
        let inside = |run: &[SortedVertex]| run.iter().all(|vertex| usize::from(vertex.0) < run.len());
        self.require(
            self.sorted().0.chunks(RUN_VERTICES).all(inside),
            "a sorted vertex lies outside its run",
        )?;
        self.require_in_skin(shared.iter().map(|joint| joint.0))?;
        self.morph_records().iter().try_for_each(|morph| self.verify_deltas(morph))
    }

    pub(super) fn verify_indices(&self) -> Result<(), PackError> {
        let highest = self.record.indices.of(self.all.indices).iter().map(|index| index.0).max();
        let inside = highest.is_none_or(|index| index < self.record.vertex_count);
        self.require(inside, "a triangle names a vertex that it doesn't have")
    }

    pub(super) fn verify_influences(&self) -> Result<(), PackError> {
        self.require_in_skin(self.padded_influences().iter().flat_map(|four| four.joints))
    }

    fn require_in_skin(&self, places: impl Iterator<Item = u16>) -> Result<(), PackError> {
        let inside = places.max().is_none_or(|place| u32::from(place) < self.record.skin.len);
        self.require(inside, "a vertex names a joint that its skin doesn't have")
    }

    pub(super) fn verify_deltas(&self, morph: &MorphRecord) -> Result<(), PackError> {
        let (deltas, _) = self.deltas_of(morph);
        let inside = deltas.is_sorted_by(|a, b| a.vertex < b.vertex)
            && deltas.last().is_none_or(|last| last.vertex < self.record.vertex_count);
        self.require(inside, "a morph target's vertices are out of order or out of range")
    }
}
