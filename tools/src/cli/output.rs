//! Results go to stdout, and warnings and errors to stderr. Nothing here panics on a closed pipe.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};

use serde_json::Value;

use crate::{Error, Result, Warning};

/// Prints `text` and a line end. A reader that has stopped listening is no error.
pub(super) fn print(text: impl Display) -> Result<()> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    match writeln!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("can't write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn print_json(value: &Value) -> Result<()> {
    print(value)
}

/// With the fewest digits that give the same `f32` back.
pub(super) fn json_f32(number: f32) -> Value {
    number.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

/// A warning that many files give alike is printed once, so that it doesn't bury the others.
pub(super) fn warn(warnings: &[Warning]) {
    const MOST_ALIKE: usize = 5;
    let mut alike: HashMap<(&Option<String>, &str), Vec<usize>> = HashMap::new();
    for (index, warning) in warnings.iter().enumerate() {
        alike.entry((&warning.place, &warning.cause)).or_default().push(index);
    }
    for (index, warning) in warnings.iter().enumerate() {
        match &alike[&(&warning.place, warning.cause.as_str())][..] {
            all if all.len() <= MOST_ALIKE => report("warning", warning),
            [first, others @ ..] if *first == index => {
                let cause: String =
                    format!("{} (and likewise in {} more files)", warning.cause, others.len());
                report("warning", &Warning { cause, ..warning.clone() });
            }
            _ => {}
        }
    }
}

pub(super) fn report(level: &str, error: &Error) {
    let lines: Vec<String> = error.to_string().lines().map(printable).collect();
    writeln!(io::stderr(), "{level}: {}", lines.join("\n")).ok();
}

/// `text` with the characters that would steer a terminal spelled out.
pub(super) fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// Columns that line up.
pub(super) struct Table {
    to_right: Vec<bool>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A heading that starts with `>` has its column set to the right.
    pub(super) fn new(headings: &[&str]) -> Self {
        Self {
            to_right: headings.iter().map(|heading| heading.starts_with('>')).collect(),
            rows: vec![headings.iter().map(|heading| heading.trim_start_matches('>').into()).collect()],
        }
    }

    pub(super) fn row(&mut self, cells: &[&dyn Display]) {
        self.rows.push(cells.iter().map(|cell| printable(&cell.to_string())).collect());
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // One very long name shouldn't push every other row off the screen.
        const WIDEST: usize = 60;
        let width = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count().min(WIDEST)).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.to_right.len()).map(width).collect();
        for (index, row) in self.rows.iter().enumerate() {
            let cells = row.iter().zip(&widths).zip(&self.to_right).map(|((cell, &width), &to_right)| {
                if to_right { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") }
            });
            write!(f, "{}{}", if index > 0 { "\n" } else { "" }, cells.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}

/// "1 clip" or "2 clips".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
