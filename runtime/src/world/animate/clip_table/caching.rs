//! How large a world's cache of decoded keys is, and filling it between frames.

use sinew_formats::Row;
use sinew_jobs::Arena;

use super::ClipTable;
use crate::pose::key_cache::{ClipId, KeyCache};
use crate::world::World;
use crate::world::def::WorldDef;

/// A page has room for this many poses of the widest crowd, within [`PAGE_ROWS`].
const POSES_PER_PAGE: usize = 8;
const PAGE_ROWS: [usize; 2] = [512, 8192];
/// The automatic size, in bytes: what a world starts with, what each character adds, and the most.
const AUTOMATIC_BYTES: [usize; 3] = [512 << 10, 32 << 10, 16 << 20];
/// What a clip that has yet to be added is taken to need.
const PAGES_PER_ADDED_CLIP: usize = 16;

/// The first crowd that plays the same pack, whose pages this one shares.
pub(super) fn owner(def: &WorldDef, crowd: usize) -> u16 {
    let bytes = def.crowds[crowd].source().bytes();
    def.crowds.iter().position(|other| core::ptr::eq(other.source().bytes(), bytes)).unwrap_or(crowd) as u16
}

pub(super) fn carve<'a>(arena: &mut Arena<'a>, def: &WorldDef) -> KeyCache<'a> {
    let widest = def.crowds.iter().map(|crowd| crowd.source().skeleton().layout().moving.rows()).max();
    let page_rows = (POSES_PER_PAGE * widest.unwrap_or(0)).clamp(PAGE_ROWS[0], PAGE_ROWS[1]);
    let characters = def.crowds.iter().map(|crowd| crowd.capacity as usize).fold(0, usize::saturating_add);
    let [least, each, most] = AUTOMATIC_BYTES;
    let (bytes, added_pages) = match def.key_cache_size {
        WorldDef::AUTOMATIC => {
            (characters.saturating_mul(each).saturating_add(least).min(most), PAGES_PER_ADDED_CLIP)
        }
        bytes => (bytes as usize, usize::MAX),
    };
    let owners = (0..def.crowds.len()).filter(|&crowd| usize::from(owner(def, crowd)) == crowd);
    let clips = owners.flat_map(|crowd| def.crowds[crowd].source().clips());
    let all_pages = clips
        .map(|clip| KeyCache::pages_for(clip, page_rows))
        .fold(def.added_clip_capacity().saturating_mul(added_pages), usize::saturating_add);
    KeyCache::carve(arena, all_pages.min(bytes / (page_rows * size_of::<Row>())), page_rows)
}

impl World<'_> {
    /// Decodes the keys that the last run of the jobs asked for.
    pub(crate) fn fill_key_cache(&mut self) {
        let ClipTable { libraries, cache, added, shared, .. } = &mut self.features.clips;
        cache.serve_requests(self.core.backend, |ClipId { owner, index }| match owner {
            ClipId::ADDED => {
                let entry = added.get(usize::from(index)).filter(|entry| entry.is_resident())?;
                entry.pack(shared)?.clip(entry.index.into())
            }
            crowd => libraries.get(usize::from(crowd))?.pack().clip(index.into()),
        });
    }

    /// How many bytes of its [cache](WorldDef::key_cache_size) hold decoded keys.
    pub fn cached_key_bytes(&self) -> usize {
        self.features.clips.cache.bytes_in_use()
    }
}
