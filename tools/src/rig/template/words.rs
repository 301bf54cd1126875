//! Writing TOML.

/// A TOML string on one line.
pub(super) fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

pub(super) fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const LONGEST_LINE: usize = 100;
    let items: Vec<String> = names.map(quoted).collect();
    let line: String = items.join(", ");
    if line.len() > LONGEST_LINE && items.len() > 1 {
        format!("[\n    {},\n]", items.join(",\n    "))
    } else {
        format!("[{line}]")
    }
}

/// The head of a clip's table.
pub(super) fn clip_heading(name: &str) -> String {
    let is_bare: bool =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    format!("[clips.{}]", if is_bare { name.into() } else { quoted(name) })
}
