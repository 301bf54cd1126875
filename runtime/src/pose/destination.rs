//! Transposing finished matrices back, and writing them a cache line of each character at a time.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_lanes::{LINE, Lanes, Line, LineRuns, load_transposed_half, outlined};

/// A row per float of a cache line.
type LineRows = [Row; LINE / 4];

/// Where each character's matrices go, with no gaps. A lane that is longer than they are may get
/// zeros up to the end of their last line, and a spare lane is empty.
pub(crate) struct Destination<'a> {
    pub(crate) lanes: [&'a mut [u8]; LANES],
    /// Whether the lanes that are aligned to lines are written past the caches.
    pub(crate) streamed: bool,
}

pub(super) enum LineWriter<'a> {
    /// All eight lanes are whole, aligned lines.
    Even {
        lanes: LineRuns<'a>,
        streamed: bool,
    },
    Uneven(Destination<'a>),
}

impl<'a> LineWriter<'a> {
    /// For matrices that reach into this many `lines`.
    #[inline(always)]
    pub(super) fn new(mut to: Destination<'a>, lines: usize) -> Self {
        match LineRuns::new(&mut to.lanes, lines) {
            Some(lanes) => Self::Even { lanes, streamed: to.streamed },
            None => Self::Uneven(to),
        }
    }

    /// Writes a line for each of `lines`, from line number `first` on. It is out of line, where its eight pointers don't
    /// crowd the caller's registers.
    #[inline(always)]
    pub(super) fn write<L: Lanes>(&mut self, lines: &[LineRows], first: usize) {
        L::kernel(
            #[inline(always)]
            move || match self {
                Self::Even { lanes, streamed: true } => {
                    for (line, rows) in (first..).zip(lines) {
                        let Some(mut lines) = lanes.lines(line) else { return };
                        transpose::<L>(
                            rows,
                            #[inline(always)]
                            move |lane, values| L::stream_line(lines.of(lane), values),
                        );
                    }
                }
                Self::Even { lanes, streamed: false } => {
                    for (line, rows) in (first..).zip(lines) {
                        let Some(mut lines) = lanes.lines(line) else { return };
                        transpose::<L>(
                            rows,
                            #[inline(always)]
                            move |lane, [first, second]| *lines.of(lane) = Line([first.row(), second.row()]),
                        );
                    }
                }
                Self::Uneven(to) => outlined!(to.write::<L>(lines, first)),
            },
        );
    }

    /// Writes the line that matrices of this many `floats` fill only in part, if there is one.
    #[inline(always)]
    pub(super) fn write_last<L: Lanes>(mut self, rows: &mut LineRows, floats: usize) {
        outlined!({
            let (line, filled) = (floats / rows.len(), floats % rows.len());
            if filled == 0 {
                return;
            }
            rows[filled..].fill(Row::default());
            self.write::<L>(core::slice::from_ref(rows), line);
            let Self::Uneven(to) = self else { return };
            for (lane, bytes) in
                to.lanes.into_iter().enumerate().filter(|(_, bytes)| bytes.len() / LINE == line)
            {
                for (bytes, row) in bytes[line * LINE..].as_chunks_mut().0.iter_mut().zip(&*rows) {
                    *bytes = row.0[lane].to_ne_bytes();
                }
            }
        })
    }
}

impl Destination<'_> {
    /// For lanes that may be empty, short or unaligned.
    #[inline(always)]
    fn write<L: Lanes>(&mut self, lines: &[LineRows], first: usize) {
        for (line, rows) in (first..).zip(lines) {
            transpose::<L>(
                rows,
                #[inline(always)]
                |lane, [first, second]| {
                    let Some(bytes) = self.lanes[lane].as_chunks_mut::<LINE>().0.get_mut(line) else {
                        return;
                    };
                    match bytemuck::try_cast_mut(bytes) {
                        Ok(aligned) if self.streamed => L::stream_line(aligned, [first, second]),
                        _ => *bytes = bytemuck::cast([first.row(), second.row()]),
                    }
                },
            );
        }
    }
}

/// Four characters at a time, so that each line is written whole before the next is begun.
#[inline(always)]
fn transpose<L: Lanes>(rows: &LineRows, mut store: impl FnMut(usize, [L; 2])) {
    let [first, second] = rows.as_chunks().0 else { return };
    for half in 0..2 {
        let (first, second) =
            (load_transposed_half::<L>(first, half), load_transposed_half::<L>(second, half));
        for lane in 0..4 {
            store(4 * half + lane, [first[lane], second[lane]]);
        }
    }
}
