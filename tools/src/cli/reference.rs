//! The manual's page of commands, made from the same definitions as `--help`.

use clap::{Arg, Command};

const INTRODUCTION: &str = "\
# Commands and options

<!-- Generated from tools/src/cli. Regenerate with: SINEW_WRITE_DOCS=1 cargo test --test cli reference -->

This page has the text of `sinew COMMAND --help` for every command. [The command line](command-line.md) explains what the commands
have in common, and how to run them from a build system.

| Command | What it does |
|---|---|
";

pub(super) fn page(sinew: Command) -> String {
    let mut sinew: Command = sinew.disable_help_subcommand(true);
    sinew.build();
    let about =
        |command: &Command| escaped(&command.get_about().map(ToString::to_string).unwrap_or_default());
    let mut page: String = INTRODUCTION.into();
    for command in sinew.get_subcommands() {
        page += &format!("| [`{0}`](#sinew-{0}) | {1} |\n", command.get_name(), about(command));
    }
    for command in sinew.get_subcommands_mut() {
        let usage: String = command.render_usage().to_string().replace("Usage: ", "");
        page +=
            &format!("\n## `sinew {}`\n\n{}.\n\n```text\n{usage}\n```\n", command.get_name(), about(command));
        page += &options(command);
        page += &notes(&command.get_after_help().map(ToString::to_string).unwrap_or_default());
    }
    page
}

/// A table for each heading of the help.
fn options(command: &Command) -> String {
    let mut tables: Vec<(Option<&str>, String)> = vec![(None, String::new())];
    let (positional, named): (Vec<&Arg>, Vec<&Arg>) =
        command.get_arguments().partition(|it| it.is_positional());
    for argument in
        positional.into_iter().chain(named).filter(|it| it.get_id() != "help" && !it.is_hide_set())
    {
        let (heading, row) = (argument.get_help_heading(), row(argument));
        match tables.iter_mut().find(|table| table.0 == heading) {
            Some((_, rows)) => *rows += &row,
            None => tables.push((heading, row)),
        }
    }
    let table = |(heading, rows): (Option<&str>, String)| {
        format!("\n| {} | Meaning |\n|---|---|\n{rows}", heading.unwrap_or("Argument"))
    };
    tables.into_iter().map(table).collect()
}

fn row(argument: &Arg) -> String {
    let mut help: String = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if argument.get_action().takes_values() {
        let defaults = Vec::from_iter(argument.get_default_values().iter().map(|it| it.to_string_lossy()));
        let words = Vec::from_iter(argument.get_possible_values().iter().map(|it| it.get_name().to_string()));
        if !defaults.is_empty() {
            help += &format!(" [default: {}]", defaults.join(", "));
        }
        if !words.is_empty() {
            help += &format!(" [one of: {}]", words.join(", "));
        }
    }
    let short: String = argument.get_short().map(|letter| format!("`-{letter}`, ")).unwrap_or_default();
    format!("| {short}`{argument}` | {} |\n", escaped(&help).replace('\n', " "))
}

/// The text after the options. Its indented lines are examples or tables, which keep their layout.
fn notes(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let is_indented = |line: &str| line.starts_with("  ");
    let block = |lines: &[&str]| match lines[0] {
        "" => String::new(),
        first if is_indented(first) => {
            format!("\n```text\n{}\n```\n", Vec::from_iter(lines.iter().map(|line| &line[2..])).join("\n"))
        }
        _ => format!("\n{}\n", escaped(&lines.join("\n"))),
    };
    lines
        .chunk_by(|a, b| (a.is_empty(), is_indented(a)) == (b.is_empty(), is_indented(b)))
        .map(block)
        .collect()
}

/// Help is plain text, but for what it has between backticks.
fn escaped(text: &str) -> String {
    let (mut markdown, mut is_code) = (String::new(), false);
    for character in text.chars() {
        is_code ^= character == '`';
        if character == '|' || !is_code && "*<\\".contains(character) {
            markdown.push('\\');
        }
        markdown.push(character);
    }
    markdown
}
