//! The images of a file's materials. One that can't be had costs its texture, and not the import.

use std::collections::HashMap;
use std::sync::Arc;

use sinew_source::look::Image;
use sinew_source::{Error, Result, Warning};

/// Those read so far, by their names in the file.
#[derive(Default)]
pub(crate) struct Images(HashMap<String, Option<Arc<Image>>>);

impl Images {
    pub fn known(&self, name: &str) -> Option<Option<Arc<Image>>> {
        self.0.get(name).cloned()
    }

    pub fn add(
        &mut self,
        name: &str,
        bytes: Result<&[u8], &Error>,
        warnings: &mut Vec<Warning>,
    ) -> Option<Arc<Image>> {
        let unsupported =
            || Error::new("glTF holds only PNG, JPEG, WebP and KTX2 images").with_help("save it as a PNG");
        let image = bytes.map_err(Error::clone).and_then(|bytes| Image::new(bytes).ok_or_else(unsupported));
        let left_out =
            |error: Error| Warning { cause: format!("left out: {}", error.cause), ..error }.at(name);
        let image: Option<Arc<Image>> =
            image.map(Arc::new).map_err(|error| warnings.push(left_out(error))).ok();
        self.0.insert(name.into(), image.clone());
        image
    }
}
