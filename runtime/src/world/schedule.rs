//! The frame's job graph, rebuilt only when attachments or the caller's jobs change.
//!
//! A chunk has one job per attachment level among its characters, run in order. So two chunks can
//! each carry riders of the other without a cycle.

use bytemuck::{Pod, Zeroable};
use sinew_jobs::{Arena, JobGraph, JobId};

use super::World;
use super::characters::Place;
use super::def::WorldDef;
use super::user_jobs::EdgeEnd;
use crate::error::Result;

/// The payload of a job.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Task {
    /// Of the chunk or the user job.
    pub(super) index: u32,
    pub(super) level: u16,
    pub(super) kind: u16,
}

impl Task {
    /// The characters of a chunk at one level.
    pub(super) const CHUNK: u16 = 0;
    /// The same, for the chunk's last level.
    pub(super) const CHUNK_END: u16 = 1;
    pub(super) const USER: u16 = 2;
    /// A stretch of one character's meshes. Its `level` is the crowd.
    pub(super) const DEFORM: u16 = 4;
    /// Does nothing, but stands for a crowd's start or end.
    const MARK: u16 = 3;
}

#[derive(Clone, Copy, Default)]
struct ChunkJobs {
    first: u32,
    /// A bit per level. Level 0 is always there, so that spawning changes nothing.
    levels: u32,
}

impl ChunkJobs {
    fn at(self, level: u16) -> JobId {
        JobId(self.first + (self.levels & ((1 << level) - 1)).count_ones())
    }

    fn last(self) -> JobId {
        JobId(self.first + self.levels.count_ones() - 1)
    }
}

pub(super) struct Schedule<'a> {
    pub(super) graph: JobGraph<'a>,
    chunks: &'a mut [ChunkJobs],
    stale: bool,
}

impl<'a> Schedule<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef, chunk_count: usize) -> Self {
        let (chunks, crowds) = (chunk_count as u32, def.crowds.len() as u32);
        let (marks, mark_edges) = if def.max_user_edges > 0 { (2 * crowds, 2 * chunks) } else { (0, 0) };
        let deforms = super::deform::job_count(def) as u32;
        let jobs = def.max_user_jobs + chunks + def.max_attachments + marks + deforms;
        let edges = def.max_user_edges + 2 * def.max_attachments + mark_edges + deforms;
        let graph = JobGraph::carve(arena, jobs, edges);
        Self { graph, chunks: arena.slice(chunk_count, |_| ChunkJobs::default()), stale: true }
    }

    pub(super) fn invalidate(&mut self) {
        self.stale = true;
    }

    fn add(&mut self, kind: u16, index: usize, level: u16) -> Result<JobId> {
        Ok(self.graph.add_job(bytemuck::cast(Task { index: index as u32, level, kind }))?)
    }

    fn add_chunk(&mut self, index: usize) -> Result {
        self.chunks[index].first = self.graph.job_count() as u32;
        let mut levels = self.chunks[index].levels;
        while levels != 0 {
            let level = levels.trailing_zeros() as u16;
            levels &= levels - 1;
            let job = self.add(if levels == 0 { Task::CHUNK_END } else { Task::CHUNK }, index, level)?;
            if level > 0 {
                self.graph.add_edge(JobId(job.0 - 1), job)?;
            }
        }
        Ok(())
    }
}

impl World<'_> {
    /// Brings the graph up to date, and looks for cycles.
    pub(super) fn prepare_schedule(&mut self) -> Result {
        if self.schedule.stale {
            self.schedule.graph.clear();
            // First, so that they have the same numbers in the graph's errors as for the caller.
            for index in 0..self.user_jobs.job_count() {
                self.schedule.add(Task::USER, index, 0)?;
            }
            self.add_chunk_jobs()?;
            self.add_deform_jobs()?;
            if self.user_jobs.edges().next().is_some() {
                self.add_user_edges()?;
            }
            self.schedule.stale = false;
        }
        Ok(self.schedule.graph.check()?)
    }

    fn add_chunk_jobs(&mut self) -> Result {
        self.schedule.chunks.fill(ChunkJobs { first: 0, levels: 1 });
        for attachment in self.attachments.in_use() {
            let (chunk, level) = self.chunk_and_level(attachment.child);
            self.schedule.chunks[chunk].levels |= 1 << level;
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

    fn add_deform_jobs(&mut self) -> Result {
        for (index, place) in self.deformation.jobs() {
            let job = self.schedule.add(Task::DEFORM, index, place.crowd as u16)?;
            self.schedule.graph.add_edge(self.job_of(place), job)?;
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
                let (chunk, level) = self.chunk_and_level(self.place(id).ok()?);
                [self.schedule.chunks[chunk].at(level), self.schedule.chunks[chunk].last()]
            }
        })
    }

    fn job_of(&self, place: Place) -> JobId {
        let (chunk, level) = self.chunk_and_level(place);
        self.schedule.chunks[chunk].at(level)
    }

    fn chunk_and_level(&self, place: Place) -> (usize, u16) {
        (self.crowds[place.crowd].chunk_of(place.slot), self.slot(place).level)
    }
}
