//! The one place where bytes become numbers, with every bound checked.

use sinew_source::{Error, Result};

use super::buffers::{Reader, View};
use super::entry;
use super::schema::{Accessor, Sparse};

/// An accessor's elements, one after another.
pub(super) struct Numbers {
    pub values: Vec<f64>,
    /// Numbers in one element.
    pub width: usize,
}

/// Reads one component.
type Decode = fn(&[u8]) -> f64;

/// How one element is stored.
#[derive(Clone, Copy)]
struct Layout {
    width: usize,
    component_bytes: usize,
    component: Decode,
    /// What stands for 1 in a normalized integer.
    unit: Option<f64>,
}

impl Layout {
    fn new(component_type: u32, normalized: bool, width: usize) -> Result<Self> {
        let (component_bytes, largest, component): (usize, Option<f64>, Decode) = match component_type {
            5120 => (1, Some(127.0), |b| b[0].cast_signed().into()),
            5121 => (1, Some(255.0), |b| b[0].into()),
            5122 => (2, Some(32767.0), |b| i16::from_le_bytes([b[0], b[1]]).into()),
            5123 => (2, Some(65535.0), |b| u16::from_le_bytes([b[0], b[1]]).into()),
            5125 => (4, None, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            5126 => (4, None, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            other => return Err(Error::new(format!("{other} is not a componentType"))),
        };
        Ok(Self { width, component_bytes, component, unit: largest.filter(|_| normalized) })
    }

    fn read(self, view: &View, offset: usize, count: usize) -> Result<Vec<f64>> {
        let size: usize = self.width * self.component_bytes;
        let stride: usize = view.stride.unwrap_or(size);
        if stride < size {
            return Err(Error::new(format!(
                "its elements have {size} bytes, more than the stride of {stride}"
            )));
        }
        let Some(last) = count.checked_sub(1) else { return Ok(Vec::new()) };
        let end: usize = last.saturating_mul(stride).saturating_add(offset).saturating_add(size);
        let bytes: &[u8] = view.get(offset..end).ok_or_else(|| {
            Error::new(format!(
                "{count} elements end at byte {end}, but their buffer view has only {}",
                view.len()
            ))
        })?;
        let mut values: Vec<f64> = Vec::with_capacity(count * self.width);
        for element in bytes.chunks(stride) {
            let raw = element[..size].chunks_exact(self.component_bytes).map(self.component);
            values.extend(raw.map(|value| self.unit.map_or(value, |unit| (value / unit).max(-1.0))));
        }
        Ok(values)
    }
}

impl Reader<'_, '_> {
    /// All of an accessor's numbers, which are finite.
    pub(super) fn numbers(&mut self, index: usize) -> Result<Numbers> {
        let accessor: &Accessor = entry(&self.document.accessors, index, "accessors")?;
        self.read_accessor(accessor).map_err(|error| error.at(format!("accessors[{index}]")))
    }

    fn read_accessor(&mut self, accessor: &Accessor) -> Result<Numbers> {
        let width: usize = match accessor.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => return Err(Error::new(format!("the type {other:?} can't be used here"))),
        };
        let layout = Layout::new(accessor.component_type, accessor.normalized, width)?;
        let count: usize = accessor.count;
        let view: Option<View> = accessor.buffer_view.map(|view| self.view(view)).transpose()?;
        (self.context.budget.spend::<f64>(count.saturating_mul(width)))
            .map_err(|error| error.at(format!("count {count}")))?;
        let mut values: Vec<f64> = match view {
            Some(view) => layout.read(&view, accessor.byte_offset, count)?,
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, layout, &mut values).map_err(|error| error.at("sparse"))?;
        }
        match values.iter().position(|value| !value.is_finite()) {
            Some(bad) => Err(Error::new(format!("element {} is {}", bad / width, values[bad]))),
            None => Ok(Numbers { values, width }),
        }
    }

    /// The same from `bytes` that a decoder gave, whose elements are `width` components of this type.
    pub(super) fn decoded_numbers(
        &mut self,
        index: usize,
        bytes: Vec<u8>,
        component_type: u32,
        width: usize,
    ) -> Result<Numbers> {
        let accessor: &Accessor = entry(&self.document.accessors, index, "accessors")?;
        let layout = Layout::new(component_type, accessor.normalized, width)?;
        let count: usize = bytes.len() / (width * layout.component_bytes).max(1);
        self.context.budget.spend::<f64>(count * width)?;
        Ok(Numbers { values: layout.read(&View::whole(bytes, None), 0, count)?, width })
    }

    fn substitute(&mut self, sparse: &Sparse, layout: Layout, values: &mut [f64]) -> Result<()> {
        let count: usize = values.len() / layout.width;
        let Sparse { indices, values: substitutes, .. } = sparse;
        if sparse.count > count {
            return Err(Error::new(format!("it replaces {} elements of {count}", sparse.count)));
        }
        if !matches!(indices.component_type, 5121 | 5123 | 5125) {
            return Err(Error::new("its indices are not unsigned integers"));
        }
        let index_layout = Layout::new(indices.component_type, false, 1)?;
        let indices =
            index_layout.read(&self.view(indices.buffer_view)?, indices.byte_offset, sparse.count)?;
        let substitutes =
            layout.read(&self.view(substitutes.buffer_view)?, substitutes.byte_offset, sparse.count)?;
        for (&index, substitute) in indices.iter().zip(substitutes.chunks_exact(layout.width)) {
            let element: Option<&mut [f64]> = values.chunks_exact_mut(layout.width).nth(index as usize);
            element
                .ok_or_else(|| Error::new(format!("the index {index} is past the {count} elements")))?
                .copy_from_slice(substitute);
        }
        Ok(())
    }
}
