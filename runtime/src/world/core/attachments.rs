//! Characters carried by other characters' joints: a rider on a horse, a sword in a hand.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};

use bytemuck::{Pod, Zeroable};
use glam::Affine3A;
use sinew_formats::Skeleton;
use sinew_formats::records::NONE;
use sinew_jobs::Arena;

use super::{CharacterId, Core, Place, Writer};
use crate::error::{Error, Result, check_index};
use crate::pose::{LocalPose, Matrix3x4, Transform};
use crate::world::def::WorldDef;

/// A chain of attachments has fewer links than this, so that a word has a bit for each depth.
pub(crate) const MAX_DEPTH: u16 = 32;

pub(crate) struct Attachment {
    in_use: bool,
    pub(crate) parent: Place,
    pub(crate) child: Place,
    pub(crate) joint: u32,
    pub(crate) offset: Matrix3x4,
    /// The child in the model space of a parent that is in its rest pose.
    pub(crate) at_rest: Matrix3x4,
    /// The next attachment on the same parent, or the next free one.
    next: u32,
    /// The one before it on the same parent, or `NONE`.
    previous: u32,
    /// The child's transform, on its way from the parent's job to the child's. The edge between
    /// them orders the accesses.
    socket: [AtomicU32; 12],
    /// Whether the parent has been posed since the child last asked.
    parent_posed: AtomicBool,
    /// Whether the child is tracked, or carries a character that is. It is worked out before each frame.
    leads_to_tracked: AtomicBool,
}

impl Attachment {
    pub(crate) fn publish(&self, transform: Matrix3x4) {
        let words: [u32; 12] = bytemuck::cast(transform);
        self.socket.iter().zip(words).for_each(|(place, word)| place.store(word, Relaxed));
        self.parent_posed.store(true, Relaxed);
    }

    pub(crate) fn take_parent_posed(&self) -> bool {
        self.parent_posed.swap(false, Relaxed)
    }

    pub(crate) fn transform(&self) -> Matrix3x4 {
        bytemuck::cast(self.socket.each_ref().map(|word| word.load(Relaxed)))
    }
}

/// An attachment in a snapshot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SavedAttachment {
    child: CharacterId,
    parent: CharacterId,
    joint: u32,
    offset: Matrix3x4,
    socket: Matrix3x4,
    parent_posed: u32,
}

pub(crate) struct Attachments<'a> {
    all: &'a mut [Attachment],
    first_free: u32,
}

impl<'a> Attachments<'a> {
    pub(crate) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        let all = arena.slice(def.max_attachments as usize, |index| Attachment {
            in_use: false,
            parent: Place::default(),
            child: Place::default(),
            joint: 0,
            offset: Matrix3x4::IDENTITY,
            at_rest: Matrix3x4::IDENTITY,
            next: index as u32 + 1,
            previous: NONE,
            socket: Default::default(),
            parent_posed: AtomicBool::new(false),
            leads_to_tracked: AtomicBool::new(false),
        });
        Self { all, first_free: 0 }
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&Attachment> {
        self.all.get(index as usize)
    }

    /// The list that starts at a slot's `first_child`.
    #[inline]
    pub(crate) fn children(&self, first: u32) -> impl Iterator<Item = &Attachment> {
        core::iter::successors(self.get(first), |attachment| self.get(attachment.next))
    }

    /// Whether the character with this `first_child` carries a tracked one, through any number of links.
    #[inline]
    pub(crate) fn carries_tracked(&self, first_child: u32) -> bool {
        self.children(first_child).any(|link| link.leads_to_tracked.load(Relaxed))
    }

    pub(crate) fn capacity(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn in_use(&self) -> impl Iterator<Item = &Attachment> {
        self.all.iter().filter(|attachment| attachment.in_use)
    }
}

impl Core<'_> {
    /// Attaches `child`, which leaves its former parent.
    pub(crate) fn link(&mut self, child: Place, parent: Place, joint: usize, offset: Matrix3x4) -> Result {
        let joint_at_rest = rest_matrix(self.crowds[parent.crowd].pack.skeleton(), joint)?;
        if !offset.is_finite() {
            return Err(Error::NotFinite("offset"));
        }
        if parent == child || self.carriers_of(parent).any(|place| place == child) {
            return Err(Error::Invalid("the attachment would form a cycle"));
        }
        let depth = self.slot(parent).attachment_depth + 1;
        if depth + self.links_below(child) >= MAX_DEPTH {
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
            at_rest: joint_at_rest.times(&offset),
            next,
            previous: NONE,
            socket: Default::default(),
            parent_posed: AtomicBool::new(false),
            leads_to_tracked: AtomicBool::new(false),
        };
        // Until the next frame, the child stays where it is.
        free.publish(self.transforms.row(child)[0]);
        free.take_parent_posed();
        if let Some(sibling) = self.attachments.all.get_mut(next as usize) {
            sibling.previous = index;
        }
        self.slot_mut(parent).first_child = index;
        self.slot_mut(child).attachment = index;
        self.set_depth(child, depth);
        Ok(())
    }

    /// Lets go of the character, and of all that it carries.
    pub(crate) fn release_attachments(&mut self, place: Place) {
        self.unlink(place);
        while let Some(attachment) = self.attachments.get(self.slot(place).first_child) {
            self.unlink(attachment.child);
        }
    }

    pub(crate) fn unlink(&mut self, child: Place) {
        let index = core::mem::replace(&mut self.slot_mut(child).attachment, NONE);
        let Some(attachment) = self.attachments.all.get_mut(index as usize) else { return };
        attachment.in_use = false;
        let (parent, previous) = (attachment.parent, attachment.previous);
        let next = core::mem::replace(&mut attachment.next, self.attachments.first_free);
        self.attachments.first_free = index;
        match self.attachments.all.get_mut(previous as usize) {
            Some(sibling) => sibling.next = next,
            None => self.slot_mut(parent).first_child = next,
        }
        if let Some(sibling) = self.attachments.all.get_mut(next as usize) {
            sibling.previous = previous;
        }
        self.set_depth(child, 0);
    }

    pub(crate) fn parent_of(&self, child: Place) -> Option<Place> {
        self.attachments.get(self.slot(child).attachment).map(|attachment| attachment.parent)
    }

    /// Its parent, that one's parent, and so on.
    pub(crate) fn carriers_of(&self, child: Place) -> impl Iterator<Item = Place> {
        core::iter::successors(self.parent_of(child), |&place| self.parent_of(place))
    }

    /// Brings [`Attachments::carries_tracked`] up to date.
    pub(crate) fn mark_links_to_tracked(&self, is_tracked: impl Fn(Place) -> bool) {
        self.attachments.in_use().for_each(|link| link.leads_to_tracked.store(false, Relaxed));
        let link_above = |link: &&Attachment| self.attachments.get(self.slot(link.parent).attachment);
        for link in self.attachments.in_use().filter(|link| is_tracked(link.child)) {
            core::iter::successors(Some(link), link_above)
                .for_each(|link| link.leads_to_tracked.store(true, Relaxed));
        }
    }

    /// Each character that carries another, once.
    pub(crate) fn carriers(&self) -> impl Iterator<Item = Place> {
        self.attachments.in_use().filter(|link| link.previous == NONE).map(|link| link.parent)
    }

    /// Visits a character and all that it carries.
    pub(crate) fn with_carried(&self, place: Place, visit: &mut impl FnMut(Place)) {
        visit(place);
        self.attachments
            .children(self.slot(place).first_child)
            .for_each(|link| self.with_carried(link.child, visit));
    }

    /// In the order of the children, since the pool's order depends on the world's past.
    pub(super) fn save_attachments(&self, out: &mut Writer) {
        out.put(&[self.attachments.in_use().count() as u32]);
        out.room(size_of::<SavedAttachment>(), self.attachments.capacity());
        let links = self.living().filter_map(|place| self.attachments.get(self.slot(place).attachment));
        out.put_each_in_room(links.map(|link| SavedAttachment {
            child: self.id(link.child),
            parent: self.id(link.parent),
            joint: link.joint,
            offset: link.offset,
            socket: link.transform(),
            parent_posed: link.parent_posed.load(Relaxed).into(),
        }));
    }

    pub(crate) fn restore_attachment(&mut self, saved: SavedAttachment) -> Result {
        let child = self.place(saved.child)?;
        self.link(child, self.place(saved.parent)?, saved.joint as usize, saved.offset)?;
        let link = &self.attachments.all[self.slot(child).attachment as usize];
        link.publish(saved.socket);
        link.parent_posed.store(saved.parent_posed != 0, Relaxed);
        Ok(())
    }

    fn links_below(&self, place: Place) -> u16 {
        let children = self.attachments.children(self.slot(place).first_child);
        children.map(|attachment| 1 + self.links_below(attachment.child)).max().unwrap_or(0)
    }

    fn set_depth(&mut self, place: Place, depth: u16) {
        self.schedule.invalidate();
        self.slot_mut(place).attachment_depth = depth;
        let mut next = self.slot(place).first_child;
        while let Some(attachment) = self.attachments.get(next) {
            next = attachment.next;
            self.set_depth(attachment.child, depth + 1);
        }
    }
}

/// A joint's model matrix in the rest pose.
fn rest_matrix(skeleton: &Skeleton, joint: usize) -> Result<Matrix3x4> {
    check_index("joint", joint, skeleton.joint_count())?;
    let (rest, mut matrix) = (LocalPose::in_rows(skeleton, skeleton.rest_rows())?, Matrix3x4::IDENTITY);
    let mut next = joint;
    while let Some(record) = skeleton.joint_records().get(next) {
        let Transform { translation, rotation, scale } = rest.joint(skeleton, next)?;
        let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
        (matrix, next) = (Matrix3x4::from(local).times(&matrix), record.parent as usize);
    }
    Ok(matrix)
}
