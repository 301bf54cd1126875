//! Parses and type-checks expressions, by precedence climbing, straight into postfix terms.

use std::ops::Range;

use sinew_formats::ParameterKind;
use sinew_formats::records::{MAX_EXPRESSION_STACK, MAX_EXPRESSION_TERMS, Operator, Term};
use sinew_source::graph::{Parameter, Text};
use sinew_source::{Error, Result};

use super::Compiler;
use super::tables::extend;

/// Words that can't name a parameter.
pub(super) const RESERVED: [&str; 10] =
    ["time", "progress", "phase", "remaining", "finished", "true", "false", "and", "or", "not"];
const FUNCTIONS: [&str; 5] = ["abs", "min", "max", "clamp", "length"];
const DEEPEST: usize = 32;

/// Binary operators with their precedence. A longer spelling comes before its prefix.
const BINARY: [(&str, u8, Operator); 14] = [
    ("||", 1, Operator::Or),
    ("or", 1, Operator::Or),
    ("&&", 2, Operator::And),
    ("and", 2, Operator::And),
    ("==", COMPARISON, Operator::Equal),
    ("!=", COMPARISON, Operator::NotEqual),
    ("<=", COMPARISON, Operator::LessOrEqual),
    (">=", COMPARISON, Operator::GreaterOrEqual),
    ("<", COMPARISON, Operator::Less),
    (">", COMPARISON, Operator::Greater),
    ("+", 4, Operator::Add),
    ("-", 4, Operator::Subtract),
    ("*", 5, Operator::Multiply),
    ("/", 5, Operator::Divide),
];
const COMPARISON: u8 = 3;
const UNARY: u8 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Float,
    Int,
    Bool,
}

/// What an expression is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Number,
    /// A number, or a bool as 0 or 1.
    Weight,
    /// An int, or a bool as 0 or 1.
    Index,
    Bool,
    /// A bool that may also read the state's progress.
    Condition,
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The value of an expression that is a lone number or bool.
pub(super) fn constant(term: Term) -> Option<f32> {
    (term.operator == Operator::Constant as u16).then(|| f32::from_bits(term.argument))
}

impl Compiler<'_> {
    pub(super) fn expression(&mut self, text: &Text, purpose: Use) -> Result<Term> {
        self.store(&parse(text, purpose, &self.graph.parameters)?, text)
    }

    /// For a machine under constant speeds whose product is `speed`. Its times are read in real seconds.
    pub(super) fn condition(&mut self, text: &Text, speed: f64) -> Result<Term> {
        let mut terms: Vec<Term> = Vec::new();
        let mut height: usize = 0;
        for term in parse(text, Use::Condition, &self.graph.parameters)? {
            let operator: Option<Operator> = Operator::from_code(term.operator);
            height = height + 1 - operator.map_or(0, Operator::operands);
            terms.push(term);
            if speed != 1.0 && matches!(operator, Some(Operator::Time | Operator::Remaining)) {
                terms.extend([Term::constant(speed as f32), Term::new(Operator::Multiply, 0)]);
                if height >= MAX_EXPRESSION_STACK {
                    return Err(text
                        .origin
                        .error("this condition is nested too deeply to lie under a `speed`"));
                }
            }
        }
        if terms.len() > MAX_EXPRESSION_TERMS {
            return Err(text.origin.error("this condition is too long to lie under a `speed`"));
        }
        self.store(&terms, text)
    }

    fn store(&mut self, terms: &[Term], text: &Text) -> Result<Term> {
        if let [lone] = terms[..] {
            return Ok(lone);
        }
        let span = extend(&mut self.tables.terms, terms, &text.origin)?;
        Ok(Term { len: span.len as u16, ..Term::new(Operator::Program, span.start) })
    }
}

pub(super) fn parse(text: &Text, purpose: Use, parameters: &[Parameter]) -> Result<Vec<Term>> {
    let mut parser = Parser { text, parameters, purpose, at: 0, depth: 0, height: 0, terms: Vec::new() };
    let (found, bytes) = parser.binary(0)?;
    if !parser.token().is_empty() {
        return Err(parser.unexpected("an operator"));
    }
    match (purpose, found) {
        (Use::Number, _) => parser.require_number(found, bytes)?,
        (Use::Bool | Use::Condition, _) => parser.require_bool(found, bytes)?,
        (Use::Index, Type::Float) => {
            return Err(parser.error(bytes, "expected an int or a bool, but this is a float"));
        }
        _ => {}
    }
    Ok(parser.terms)
}

struct Parser<'a> {
    text: &'a Text,
    parameters: &'a [Parameter],
    purpose: Use,
    at: usize,
    depth: usize,
    height: usize,
    terms: Vec<Term>,
}

/// The type of a part of an expression, and where it stands.
type Parsed = (Type, Range<usize>);

impl<'a> Parser<'a> {
    fn binary(&mut self, above: u8) -> Result<Parsed> {
        let (mut left, mut bytes) = self.unary()?;
        loop {
            let token: &str = self.token();
            let Some(&(_, level, operator)) = BINARY.iter().find(|it| it.0 == token && it.1 > above) else {
                return Ok((left, bytes));
            };
            self.at += token.len();
            let (right, right_bytes) = self.binary(level)?;
            let compares_bools =
                matches!(operator, Operator::Equal | Operator::NotEqual) && left == Type::Bool;
            let require =
                if level < COMPARISON || compares_bools { Self::require_bool } else { Self::require_number };
            require(self, left, bytes.clone())?;
            require(self, right, right_bytes.clone())?;
            self.emit(Term::new(operator, 0))?;
            left = match (left, right) {
                _ if level <= COMPARISON => Type::Bool,
                (Type::Int, Type::Int) if operator != Operator::Divide => Type::Int,
                _ => Type::Float,
            };
            bytes.end = right_bytes.end;
        }
    }

    fn unary(&mut self) -> Result<Parsed> {
        let (token, start) = (self.token(), self.at);
        if self.depth > DEEPEST {
            return Err(
                self.error(start..start + token.len(), format!("an expression can nest only {DEEPEST} deep"))
            );
        }
        self.depth += 1;
        let found: Type = match token {
            "-" | "!" | "not" => self.prefixed(token)?,
            "(" => {
                self.at += 1;
                let inner: Type = self.binary(0)?.0;
                self.expect(")").map(|()| inner)?
            }
            _ if token.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
                self.number(token)?
            }
            _ if token.starts_with(is_word_character) => self.word(token)?,
            _ => return Err(self.unexpected("a number, a parameter or (")),
        };
        self.depth -= 1;
        Ok((found, start..self.text.text[..self.at].trim_end().len()))
    }

    fn prefixed(&mut self, prefix: &str) -> Result<Type> {
        self.at += prefix.len();
        // As in Python, `not a < b` negates the comparison.
        let (found, bytes) = self.binary(if prefix == "not" { COMPARISON - 1 } else { UNARY })?;
        if prefix != "-" {
            self.require_bool(found, bytes)?;
            return self.emit(Term::new(Operator::Not, 0)).map(|()| found);
        }
        self.require_number(found, bytes)?;
        match self.terms.last_mut().and_then(|last| Some((constant(*last)?, last))) {
            Some((value, last)) => *last = Term::constant(-value),
            None => self.emit(Term::new(Operator::Negate, 0))?,
        }
        Ok(found)
    }

    fn number(&mut self, token: &str) -> Result<Type> {
        let value = token.parse::<f32>().ok().filter(|value| value.is_finite());
        let value: f32 =
            value.ok_or_else(|| self.error(self.at..self.at + token.len(), "this isn't a number"))?;
        self.at += token.len();
        self.emit(Term::constant(value))?;
        Ok(if token.bytes().all(|byte| byte.is_ascii_digit()) { Type::Int } else { Type::Float })
    }

    fn word(&mut self, word: &str) -> Result<Type> {
        let bytes: Range<usize> = self.at..self.at + word.len();
        self.at = bytes.end;
        if self.token() == "(" {
            return self.call(word, bytes);
        }
        let (operator, argument, found) = match word {
            "true" | "false" => (Operator::Constant, f32::from(word == "true").to_bits(), Type::Bool),
            "time" => (Operator::Time, 0, Type::Float),
            "progress" | "finished" => (Operator::Progress, 0, Type::Float),
            "phase" => (Operator::Phase, 0, Type::Float),
            "remaining" => (Operator::Remaining, 0, Type::Float),
            _ => self.parameter(word, bytes.clone())?,
        };
        if RESERVED[..5].contains(&word) && self.purpose != Use::Condition {
            return Err(self.error(bytes, format!("only a transition's condition can read `{word}`")));
        }
        self.emit(Term::new(operator, argument))?;
        if word == "finished" {
            self.emit(Term::constant(1.0))?;
            return self.emit(Term::new(Operator::GreaterOrEqual, 0)).map(|()| Type::Bool);
        }
        Ok(found)
    }

    fn parameter(&self, name: &str, bytes: Range<usize>) -> Result<(Operator, u32, Type)> {
        let names = self.parameters.iter().map(|parameter| parameter.name.text.as_str());
        let index: usize = names.clone().position(|known| known == name).ok_or_else(|| {
            let error = self.error(bytes, format!("there is no parameter named {name:?}"));
            error
                .with_help("declare it under [graph.parameters]")
                .with_suggestion(name, names.chain(RESERVED))
        })?;
        Ok(match self.parameters[index].kind {
            ParameterKind::Float => (Operator::Parameter, index as u32, Type::Float),
            ParameterKind::Int => (Operator::Parameter, index as u32, Type::Int),
            ParameterKind::Bool => (Operator::Parameter, index as u32, Type::Bool),
            _ => (Operator::Trigger, index as u32, Type::Bool),
        })
    }

    fn call(&mut self, name: &str, bytes: Range<usize>) -> Result<Type> {
        // What follows each argument.
        let steps: &[Option<Operator>] = match name {
            "abs" => &[Some(Operator::Abs)],
            "min" => &[None, Some(Operator::Min)],
            "max" => &[None, Some(Operator::Max)],
            "clamp" => &[None, Some(Operator::Max), Some(Operator::Min)],
            "length" => &[None, Some(Operator::Length)],
            _ => {
                let error = self.error(bytes, format!("there is no function named {name:?}"));
                return Err(error
                    .with_help(format!("there are {}", FUNCTIONS.join(", ")))
                    .with_suggestion(name, FUNCTIONS));
            }
        };
        let mut whole: bool = name != "length";
        for (index, step) in steps.iter().enumerate() {
            self.expect(if index == 0 { "(" } else { "," })?;
            let (found, bytes) = self.binary(0)?;
            self.require_number(found, bytes)?;
            whole &= found == Type::Int;
            step.map_or(Ok(()), |operator| self.emit(Term::new(operator, 0)))?;
        }
        self.expect(")").map(|()| if whole { Type::Int } else { Type::Float })
    }

    fn emit(&mut self, term: Term) -> Result<()> {
        self.height = self.height + 1 - Operator::from_code(term.operator).map_or(0, Operator::operands);
        self.terms.push(term);
        if self.height > MAX_EXPRESSION_STACK || self.terms.len() > MAX_EXPRESSION_TERMS {
            let limits =
                format!("{MAX_EXPRESSION_TERMS} terms, or {MAX_EXPRESSION_STACK} waiting for an operator");
            return Err(self
                .text
                .origin
                .error(format!("this expression is too long: the limit is {limits}")));
        }
        Ok(())
    }

    /// Skips white space, and gives the next token without taking it. It is empty at the end.
    fn token(&mut self) -> &'a str {
        let text: &'a str = &self.text.text;
        let rest: &'a str = text[self.at..].trim_start();
        self.at = text.len() - rest.len();
        let is_number: bool = rest.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        let goes_on = |&(at, character): &(usize, char)| {
            let in_exponent = || matches!(character, '+' | '-') && rest[..at].ends_with(['e', 'E']);
            is_word_character(character) || (is_number && (character == '.' || in_exponent()))
        };
        let word = rest.char_indices().take_while(goes_on).last().map(|(at, last)| at + last.len_utf8());
        let symbol = || BINARY.iter().find(|it| rest.starts_with(it.0)).map(|it| it.0.len());
        &rest[..word.or_else(symbol).unwrap_or_else(|| rest.chars().next().map_or(0, char::len_utf8))]
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.token() != symbol {
            return Err(self.unexpected(&format!("`{symbol}`")));
        }
        self.at += symbol.len();
        Ok(())
    }

    fn unexpected(&mut self, wanted: &str) -> Error {
        let token: &str = self.token();
        let found: String =
            if token.is_empty() { "the end".into() } else { format!("`{}`", token.escape_debug()) };
        let error =
            self.error(self.at..self.at + token.len(), format!("expected {wanted}, but found {found}"));
        let slips = [
            ("=", "=="),
            ("&", "&&"),
            ("|", "||"),
            ("≤", "<="),
            ("≥", ">="),
            ("≠", "!="),
            ("−", "-"),
            ("–", "-"),
        ];
        match slips.iter().find(|slip| slip.0 == token) {
            Some((_, meant)) => error.with_help(format!("did you mean `{meant}`?")),
            None => error.with_suggestion(token, ["and", "or"]),
        }
    }

    fn require_number(&self, found: Type, bytes: Range<usize>) -> Result<()> {
        if found == Type::Bool {
            Err(self.error(bytes, "expected a number, but this is true or false"))
        } else {
            Ok(())
        }
    }

    fn require_bool(&self, found: Type, bytes: Range<usize>) -> Result<()> {
        let error = || self.error(bytes, "expected true or false, but this is a number");
        if found == Type::Bool { Ok(()) } else { Err(error().with_help("compare it, as in `speed > 0`")) }
    }

    fn error(&self, bytes: Range<usize>, cause: impl std::fmt::Display) -> Error {
        self.text.origin.error_within(Some(bytes), cause)
    }
}
