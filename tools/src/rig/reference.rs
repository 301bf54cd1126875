//! Every key of a rig file, as a JSON Schema for editors and as a page of the manual.

use serde_json::{Map, Value, json};

use super::keys::{Holds, Key, Keys, REQUIRED};

const INTRODUCTION: &str = "\
# Rig file keys

<!-- Generated from the `keys!` declarations in tools/src. Regenerate with: SINEW_WRITE_DOCS=1 cargo test --test cli reference -->

This page lists every key of a [rig file](rig-file.md). Your editor can show the same text as you type: see
[Completion in your editor](rig-file.md#completion-in-your-editor).

Lengths are in metres, times in seconds and angles in degrees, unless a key says otherwise. Where a list is expected, a single item
can stand alone. `NAME` stands for a name of your own, such as `walk` in `[clips.walk]`.
";

/// The JSON Schema (draft 7) of a rig file, with which a TOML editor completes and explains keys.
///
/// It checks keys and the forms of their values. Only reading the file checks ranges, names, and which keys go together.
pub fn schema() -> String {
    let definitions: Map<String, Value> =
        tables().into_iter().skip(1).map(|table| (anchor(table), table_schema(table))).collect();
    let mut schema =
        json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "Sinew rig file" });
    for (keyword, value) in table_schema(&super::KEYS).as_object().into_iter().flatten() {
        schema[keyword] = value.clone();
    }
    schema["description"] =
        "Says how source files become a character. `sinew bake` makes a pack of it.".into();
    schema["definitions"] = definitions.into();
    format!("{schema:#}\n")
}

/// The text of `docs/rig-keys.md`.
#[doc(hidden)]
pub fn page() -> String {
    let mut page: String = INTRODUCTION.into();
    for table in tables() {
        let is_main: bool = table.title.starts_with("`[") || std::ptr::eq(table, &super::KEYS);
        page += &format!("\n{} {}\n\n", if is_main { "##" } else { "###" }, table.title);
        page += &format!("{} [Read more]({}).\n\n", table.about, table.page);
        page += "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
        let (keys, groups) = listed(table);
        for Key { name, holds, default, meaning } in keys {
            page += &format!("| `{name}` | {} | {default} | {meaning} |\n", describe(holds));
        }
        if !groups.is_empty() {
            let links: Vec<String> = groups.into_iter().map(link).collect();
            page += &format!("\nIt also takes the keys of: {}.\n", links.join(", "));
        }
    }
    page
}

/// Every table that has a heading. Each `[table]` is followed by those that it is the first to use.
fn tables() -> Vec<&'static Keys> {
    fn visit(table: &'static Keys, found: &mut Vec<&'static Keys>) {
        if let Some(namesake) = found.iter().find(|other| anchor(other) == anchor(table)) {
            debug_assert!(std::ptr::eq(*namesake, table), "two tables have the heading {}", table.title);
            return;
        }
        found.push(table);
        let (keys, groups) = listed(table);
        for inner in groups.into_iter().chain(keys.into_iter().flat_map(|key| tables_in(&key.holds))) {
            visit(inner, found);
        }
    }
    let mut found: Vec<&Keys> = Vec::new();
    visit(&super::KEYS, &mut found);
    found
}

fn tables_in(holds: &Holds) -> Vec<&'static Keys> {
    match *holds {
        Holds::Of(table) => vec![table],
        Holds::List(item) | Holds::Each(item) => tables_in(item),
        Holds::Any(forms) => forms.iter().flat_map(tables_in).collect(),
        _ => Vec::new(),
    }
}

/// The keys that the manual lists under the table's heading, and the groups that it links to.
fn listed(table: &'static Keys) -> (Vec<&'static Key>, Vec<&'static Keys>) {
    let (mut keys, mut groups) = (Vec::from_iter(table.own), Vec::new());
    for &group in table.shared {
        if group.title.is_empty() {
            let (more_keys, more_groups) = listed(group);
            keys.extend(more_keys);
            groups.extend(more_groups);
        } else {
            groups.push(group);
        }
    }
    (keys, groups)
}

/// The id that Markdown renderers give to the table's heading.
fn anchor(table: &Keys) -> String {
    table
        .title
        .to_lowercase()
        .replace(' ', "-")
        .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

fn link(table: &Keys) -> String {
    let mut title: String = table.title.into();
    title[..1].make_ascii_lowercase();
    format!("[{title}](#{})", anchor(table))
}

fn describe(holds: &Holds) -> String {
    let either = |forms: Vec<String>| match &forms[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => forms.concat(),
    };
    let grouped = |item: &Holds| match item {
        Holds::Any(_) | Holds::Words(_) => format!("({})", describe(item)),
        _ => describe(item),
    };
    match *holds {
        Holds::Bool => "bool".into(),
        Holds::False => "`false`".into(),
        Holds::Number => "number".into(),
        Holds::Whole => "integer".into(),
        Holds::Text => "string".into(),
        Holds::Expression => "expression".into(),
        Holds::Pair => "two numbers".into(),
        Holds::Vector => "`[x, y, z]`".into(),
        Holds::Names => "names".into(),
        Holds::Words(words) => either(words.iter().map(|word| format!("`\"{word}\"`")).collect()),
        Holds::List(item) => format!("list of {}", grouped(item)),
        Holds::Each(Holds::Of(table)) if table.title.starts_with("`[") => link(table),
        Holds::Each(item) => format!("`{{ NAME = … }}` of {}", grouped(item)),
        Holds::Of(table) => link(table),
        Holds::Any(forms) => either(forms.iter().map(describe).collect()),
    }
}

fn table_schema(table: &Keys) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for key in table.all() {
        let mut schema: Value = value_schema(&key.holds);
        schema["description"] = match key.default {
            "" => key.meaning.into(),
            REQUIRED => format!("{} Required.", key.meaning).into(),
            default => format!("{}\n\nDefault: {default}", key.meaning).into(),
        };
        required.extend((key.default == REQUIRED).then_some(key.name));
        // Two kinds of node have a `duration`, and the first description stands for both.
        properties.entry(key.name).or_insert(schema);
    }
    let mut schema = json!({
        "description": table.about,
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
    });
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

fn value_schema(holds: &Holds) -> Value {
    let numbers = |count: usize| json!({ "type": "array", "items": { "type": "number" }, "minItems": count, "maxItems": count });
    match *holds {
        Holds::Bool => json!({ "type": "boolean" }),
        Holds::False => json!({ "const": false }),
        Holds::Number => json!({ "type": "number" }),
        Holds::Whole => json!({ "type": "integer" }),
        Holds::Text => json!({ "type": "string" }),
        Holds::Expression => json!({ "type": ["string", "number", "boolean"] }),
        Holds::Pair => numbers(2),
        Holds::Vector => numbers(3),
        Holds::Names => json!({ "type": ["string", "array"], "items": { "type": "string" } }),
        Holds::Words(words) => json!({ "enum": words }),
        // Editors offer the keys of every table under an `anyOf`, to a depth of five. For nodes, which nest, that
        // would be 50,000 completions. They don't look under `else`.
        Holds::List(item) if !tables_in(item).is_empty() => {
            json!({ "items": value_schema(item), "if": { "type": "array" }, "else": value_schema(item) })
        }
        Holds::List(item) => {
            json!({ "anyOf": [{ "type": "array", "items": value_schema(item) }, value_schema(item)] })
        }
        Holds::Each(item) => json!({ "type": "object", "additionalProperties": value_schema(item) }),
        // Draft 7 ignores whatever stands beside a `$ref`, such as the key's description.
        Holds::Of(table) => json!({ "allOf": [{ "$ref": format!("#/definitions/{}", anchor(table)) }] }),
        Holds::Any(forms) => json!({ "anyOf": Vec::from_iter(forms.iter().map(value_schema)) }),
    }
}
