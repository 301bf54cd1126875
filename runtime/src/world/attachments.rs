//! Characters carried by other characters' joints: a rider on a horse, a sword in a hand.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};

use sinew_formats::records::NONE;
use sinew_jobs::Arena;

use super::characters::Place;
use super::{CharacterId, World};
use crate::error::{Error, Result, check_index};
use crate::pose::Matrix3x4;

/// A chain of attachments has fewer links than this, so that a chunk's levels fit a word.
pub(super) const LEVELS: u16 = 32;

pub(super) struct Attachment {
    in_use: bool,
    pub(super) parent: Place,
    pub(super) child: Place,
    pub(super) joint: u32,
    pub(super) offset: Matrix3x4,
    /// The next attachment on the same parent, or the next free one.
    next: u32,
    /// The child's transform, on its way from the parent's job to the child's. The edge between
    /// them orders the accesses.
    socket: [AtomicU32; 12],
    /// Whether the parent has been posed since the child last asked.
    news: AtomicBool,
}

impl Attachment {
    pub(super) fn publish(&self, transform: Matrix3x4) {
        let words: [u32; 12] = bytemuck::cast(transform);
        self.socket.iter().zip(words).for_each(|(place, word)| place.store(word, Relaxed));
        self.news.store(true, Relaxed);
    }

    pub(super) fn has_news(&self) -> bool {
        self.news.load(Relaxed)
    }

    pub(super) fn take_news(&self) -> bool {
        self.news.swap(false, Relaxed)
    }

    pub(super) fn transform(&self) -> Matrix3x4 {
        bytemuck::cast(self.socket.each_ref().map(|word| word.load(Relaxed)))
    }
}

pub(super) struct Attachments<'a> {
    all: &'a mut [Attachment],
    first_free: u32,
}

impl<'a> Attachments<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, capacity: usize) -> Self {
        let all = arena.slice(capacity, |index| Attachment {
            in_use: false,
            parent: Place::default(),
            child: Place::default(),
            joint: 0,
            offset: Matrix3x4::IDENTITY,
            next: index as u32 + 1,
            socket: Default::default(),
            news: AtomicBool::new(false),
        });
        Self { all, first_free: 0 }
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> Option<&Attachment> {
        self.all.get(index as usize)
    }

    /// The list that starts at a slot's `first_child`.
    #[inline]
    pub(super) fn children(&self, first: u32) -> impl Iterator<Item = &Attachment> {
        core::iter::successors(self.get(first), |attachment| self.get(attachment.next))
    }

    pub(super) fn capacity(&self) -> usize {
        self.all.len()
    }

    pub(super) fn in_use(&self) -> impl Iterator<Item = &Attachment> {
        self.all.iter().filter(|attachment| attachment.in_use)
    }
}

impl World<'_> {
    /// Makes `child` follow a joint of `parent`, in the same frame: its job waits for the parent's.
    ///
    /// The child's transform becomes the joint's world matrix times `offset`. It may belong to any
    /// crowd, and leaves its former parent. Chains can have 31 links.
    pub fn attach(
        &mut self,
        child: CharacterId,
        parent: CharacterId,
        joint: usize,
        offset: impl Into<Matrix3x4>,
    ) -> Result {
        let (child, parent) = (self.place(child)?, self.place(parent)?);
        self.link(child, parent, joint, offset.into())?;
        let mut carrier = Some(parent);
        while let Some(place) = carrier {
            self.details.hurry(place);
            carrier = self.parent_of(place);
        }
        Ok(())
    }

    /// [`attach`](Self::attach), leaving it open when the two are next posed.
    pub(super) fn link(&mut self, child: Place, parent: Place, joint: usize, offset: Matrix3x4) -> Result {
        check_index("joint", joint, self.crowds[parent.crowd].pack.skeleton().joint_count())?;
        if !offset.is_finite() {
            return Err(Error::NotFinite("offset"));
        }
        if core::iter::successors(Some(parent), |&place| self.parent_of(place)).any(|place| place == child) {
            return Err(Error::Invalid("the attachment would form a cycle"));
        }
        let level = self.slot(parent).level + 1;
        if level + self.links_below(child) >= LEVELS {
            return Err(Error::Invalid("a chain of attachments can have at most 31 links"));
        }
        self.unlink(child);

        let (index, capacity) = (self.attachments.first_free, self.attachments.all.len());
        let next = self.slot(parent).first_child;
        let free = self
            .attachments
            .all
            .get_mut(index as usize)
            .ok_or(Error::Full { what: "attachments", capacity })?;
        self.attachments.first_free = free.next;
        *free = Attachment {
            in_use: true,
            parent,
            child,
            joint: joint as u32,
            offset,
            next,
            socket: Default::default(),
            news: AtomicBool::new(false),
        };
        // For as long as the parent isn't posed, the child stays where it is.
        free.publish(self.transforms.row(child)[0]);
        free.take_news();
        self.slot_mut(parent).first_child = index;
        self.slot_mut(child).attachment = index;
        self.set_level(child, level);
        Ok(())
    }

    /// Lets go of `child`, if it is attached. It stays where its parent last held it.
    pub fn detach(&mut self, child: CharacterId) -> Result {
        self.unlink(self.place(child)?);
        Ok(())
    }

    /// Lets go of the character, and of all that it carries.
    pub(super) fn release_attachments(&mut self, place: Place) {
        self.unlink(place);
        while let Some(attachment) = self.attachments.get(self.slot(place).first_child) {
            self.unlink(attachment.child);
        }
    }

    fn unlink(&mut self, child: Place) {
        let index = core::mem::replace(&mut self.slot_mut(child).attachment, NONE);
        let Some(attachment) = self.attachments.all.get_mut(index as usize) else { return };
        attachment.in_use = false;
        // One that wasn't posed has yet to follow its parent. Only those with a pace ever take their news.
        if attachment.has_news() && !self.details.paces.row(child).is_empty() {
            self.transforms.row_mut(child).fill(attachment.transform());
        }
        let next = core::mem::replace(&mut attachment.next, self.attachments.first_free);
        self.attachments.first_free = index;

        let mut link = &mut self.slots.row_mut(attachment.parent)[0].first_child;
        while *link != index {
            let sibling = *link as usize;
            link = &mut self.attachments.all[sibling].next;
        }
        *link = next;
        self.set_level(child, 0);
    }

    fn parent_of(&self, child: Place) -> Option<Place> {
        self.attachments.get(self.slot(child).attachment).map(|attachment| attachment.parent)
    }

    fn links_below(&self, place: Place) -> u16 {
        let children = self.attachments.children(self.slot(place).first_child);
        children.map(|attachment| 1 + self.links_below(attachment.child)).max().unwrap_or(0)
    }

    fn set_level(&mut self, place: Place, level: u16) {
        self.schedule.invalidate();
        self.slot_mut(place).level = level;
        let mut next = self.slot(place).first_child;
        while let Some(attachment) = self.attachments.get(next) {
            next = attachment.next;
            self.set_level(attachment.child, level + 1);
        }
    }
}
