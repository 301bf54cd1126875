//! What every other part of a pack refers to.

use crate::container::Sections;
use crate::error::PackError;
use crate::layout::Row;
use crate::names::Names;
use crate::skeleton::Skeleton;

/// A part reads and checks itself with this, and with the parts that it names. Only `Pack` knows them all.
#[derive(Clone, Copy)]
pub(crate) struct Base<'a> {
    pub(crate) names: Names<'a>,
    pub(crate) rows: &'a [Row],
    pub(crate) skeleton: Skeleton<'a>,
}

impl<'a> Base<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        let (names, rows) = (Names::read(sections)?, sections.read()?);
        Ok(Self { names, rows, skeleton: Skeleton::read(sections, names, rows)? })
    }
}
