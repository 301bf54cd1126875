//! Prints the public items in rustdoc's JSON files, one a line. `.ci/frozen` compares them with the frozen list.

use std::collections::BTreeSet;

use public_api::Builder;

fn main() -> Result<(), public_api::Error> {
    let mut lines: BTreeSet<String> = BTreeSet::new();
    for file in std::env::args().skip(1) {
        let api = Builder::from_rustdoc_json(file).omit_blanket_impls(true).build()?;
        lines.extend(api.items().map(ToString::to_string));
    }
    // Some public types are also stored records, by a trait that is hidden and so not promised.
    lines.retain(|line| {
        !["section::Record ", "::TAG: ", "::VERSION: u16", "::REQUIRED: "].iter().any(|it| line.contains(it))
    });
    lines.iter().for_each(|line| println!("{line}"));
    Ok(())
}
