//! The names of a file's elements. Older editors write them in the system's own encoding.

use std::cell::RefCell;

use sinew_source::Warning;
use sinew_source::text::Encoding;

pub(super) struct Names {
    /// For a binary file that isn't in UTF-8. A text file is decoded as a whole.
    pub encoding: Option<Encoding>,
    /// The first name that had bytes which aren't text.
    pub garbled: RefCell<Option<String>>,
}

impl Names {
    pub fn of(&self, element: &ufbx::Element) -> String {
        let is_garbled = |name: &str| name.contains(char::REPLACEMENT_CHARACTER);
        let stated =
            self.encoding.zip(stored_name(element)).map(|(encoding, bytes)| encoding.decode_lossy(bytes));
        let name: String = stated.map_or_else(|| element.name.to_string(), Into::into);
        if is_garbled(&name) {
            self.garbled.borrow_mut().get_or_insert_with(|| name.clone());
        }
        name
    }

    pub fn warning(self) -> Option<Warning> {
        let cause =
            |name: String| format!("names such as {name:?} are garbled, since their encoding is another");
        self.garbled.into_inner().map(|name| Warning::new(cause(name)).with_help(Encoding::HELP))
    }
}

/// A binary file stores the name, the bytes 0 and 1, and the class.
fn stored_name(element: &ufbx::Element) -> Option<&[u8]> {
    element.dom_node.as_ref()?.values.iter().find_map(|value| {
        let bytes: &[u8] = &value.value_blob;
        Some(&bytes[..bytes.windows(2).position(|pair| pair == [0, 1])?])
    })
}
