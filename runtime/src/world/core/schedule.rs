//! The frame's job graph, rebuilt only when attachments or the caller's jobs change.
//!
//! A chunk has one job per attachment depth among its characters, run in order. So two chunks can
//! each carry riders of the other without a cycle.

use bytemuck::{Pod, Zeroable};
use sinew_jobs::{Arena, JobGraph, JobId};

use super::{Core, EdgeEnd, Place, chunk_count};
use crate::error::Result;
use crate::world::def::WorldDef;

/// The payload of a job.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Task {
    /// Of the chunk, the user job or the follower.
    pub(crate) index: u32,
    pub(crate) depth: u16,
    pub(crate) kind: u16,
}

impl Task {
    /// The characters of a chunk at one depth.
    pub(crate) const CHUNK: u16 = 0;
    /// The same, for the chunk's last depth.
    pub(crate) const CHUNK_END: u16 = 1;
    pub(crate) const USER: u16 = 2;
    /// A feature's own job, which follows one character's pose. Its `depth` is the crowd.
    pub(crate) const FOLLOWER: u16 = 4;
    /// Does nothing, but stands for a crowd's start or end.
    const MARK: u16 = 3;
}

#[derive(Clone, Copy, Default)]
struct ChunkJobs {
    first: u32,
    /// A bit per depth. Depth 0 is always there, so that spawning changes nothing.
    depths: u32,
}

impl ChunkJobs {
    fn at(self, depth: u16) -> JobId {
        JobId(self.first + (self.depths & ((1 << depth) - 1)).count_ones())
    }

    fn last(self) -> JobId {
        JobId(self.first + self.depths.count_ones() - 1)
    }
}

pub(crate) struct Schedule<'a> {
    pub(crate) graph: JobGraph<'a>,
    chunks: &'a mut [ChunkJobs],
    stale: bool,
}

impl<'a> Schedule<'a> {
    pub(crate) fn carve(arena: &mut Arena<'a>, def: &WorldDef, followers: usize) -> Self {
        let (chunks, crowds) = (chunk_count(def) as u32, def.crowds.len() as u32);
        let (marks, mark_edges) = if def.max_user_edges > 0 { (2 * crowds, 2 * chunks) } else { (0, 0) };
        let jobs = def.max_user_jobs + chunks + def.max_attachments + marks + followers as u32;
        let edges = def.max_user_edges + 2 * def.max_attachments + mark_edges + followers as u32;
        let graph = JobGraph::carve(arena, jobs, edges);
        Self { graph, chunks: arena.slice(chunks as usize, |_| ChunkJobs::default()), stale: true }
    }

    pub(crate) fn invalidate(&mut self) {
        self.stale = true;
    }

    fn add(&mut self, kind: u16, index: usize, depth: u16) -> Result<JobId> {
        Ok(self.graph.add_job(bytemuck::cast(Task { index: index as u32, depth, kind }))?)
    }

    fn add_chunk(&mut self, index: usize) -> Result {
        self.chunks[index].first = self.graph.job_count() as u32;
        let mut depths = self.chunks[index].depths;
        while depths != 0 {
            let depth = depths.trailing_zeros() as u16;
            depths &= depths - 1;
            let job = self.add(if depths == 0 { Task::CHUNK_END } else { Task::CHUNK }, index, depth)?;
            if depth > 0 {
                self.graph.add_edge(JobId(job.0 - 1), job)?;
            }
        }
        Ok(())
    }
}

impl Core<'_> {
    /// Brings the graph up to date, and looks for cycles. Each of the `followers` is a job's number and its character.
    pub(crate) fn prepare_schedule(&mut self, followers: impl Iterator<Item = (usize, Place)>) -> Result {
        if self.schedule.stale {
            self.schedule.graph.clear();
            // First, so that they have the same numbers in the graph's errors as for the caller.
            for index in 0..self.user_jobs.job_count() {
                self.schedule.add(Task::USER, index, 0)?;
            }
            self.add_chunk_jobs()?;
            for (index, place) in followers {
                let job = self.schedule.add(Task::FOLLOWER, index, place.crowd as u16)?;
                self.schedule.graph.add_edge(self.job_of(place), job)?;
            }
            if self.user_jobs.edges().next().is_some() {
                self.add_user_edges()?;
            }
            self.schedule.stale = false;
        }
        Ok(self.schedule.graph.check()?)
    }

    fn add_chunk_jobs(&mut self) -> Result {
        self.schedule.chunks.fill(ChunkJobs { first: 0, depths: 1 });
        for attachment in self.attachments.in_use() {
            let (chunk, depth) = self.chunk_and_depth(attachment.child);
            self.schedule.chunks[chunk].depths |= 1 << depth;
        }
        (0..self.chunks.len()).try_for_each(|index| self.schedule.add_chunk(index))?;
        let mut previous = None;
        for attachment in self.attachments.in_use() {
            let edge = (self.job_of(attachment.parent), self.job_of(attachment.child));
            if previous.replace(edge) != Some(edge) {
                self.schedule.graph.add_edge(edge.0, edge.1)?;
            }
        }
        Ok(())
    }

    fn add_user_edges(&mut self) -> Result {
        let first_mark = self.schedule.graph.job_count() as u32;
        for crowd in self.crowds.iter() {
            let (start, end) = (self.schedule.add(Task::MARK, 0, 0)?, self.schedule.add(Task::MARK, 0, 0)?);
            for chunk in crowd.chunks.clone().map(|chunk| self.schedule.chunks[chunk]) {
                self.schedule.graph.add_edge(start, chunk.at(0))?;
                self.schedule.graph.add_edge(chunk.last(), end)?;
            }
        }
        for [before, after] in self.user_jobs.edges() {
            if let (Some([_, end]), Some([start, _])) =
                (self.span_of(before, first_mark), self.span_of(after, first_mark))
            {
                self.schedule.graph.add_edge(end, start)?;
            }
        }
        Ok(())
    }

    /// The first and last job of one end of an edge.
    fn span_of(&self, of: EdgeEnd, first_mark: u32) -> Option<[JobId; 2]> {
        Some(match of {
            EdgeEnd::Job(job) => [JobId(job.0); 2],
            EdgeEnd::Crowd(crowd) => [0, 1].map(|end| JobId(first_mark + 2 * crowd as u32 + end)),
            EdgeEnd::Character(id) => {
                let (chunk, depth) = self.chunk_and_depth(self.place(id).ok()?);
                [self.schedule.chunks[chunk].at(depth), self.schedule.chunks[chunk].last()]
            }
        })
    }

    fn job_of(&self, place: Place) -> JobId {
        let (chunk, depth) = self.chunk_and_depth(place);
        self.schedule.chunks[chunk].at(depth)
    }

    fn chunk_and_depth(&self, place: Place) -> (usize, u16) {
        (self.crowds[place.crowd].chunk_of(place.slot), self.slot(place).attachment_depth)
    }
}
