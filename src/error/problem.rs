//! What is wrong with a scene, and where.

use std::{fmt, ops::Range};

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Problem {
    /// The key at fault. Empty if it is the scene as a whole.
    pub key: KeyPath,
    /// The cause, and the fix where there is an obvious one.
    pub message: String,
    /// Where the key stands, if the scene came from a file.
    pub location: Option<Location>,
}

impl Problem {
    pub(crate) fn new(key: KeyPath, message: impl Into<String>) -> Self {
        Self { key, message: message.into(), location: None }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Location { file, line, column, .. }) = &self.location {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        if !self.key.0.is_empty() {
            write!(f, "{}: ", shorten(&self.key.to_string(), 100))?;
        }
        f.write_str(&shorten(&self.message, 400))?;
        if let Some(Location { line, excerpt, marked, .. }) = &self.location {
            let marks = format!("{}{}", " ".repeat(marked.start), "^".repeat(marked.len().max(1)));
            write!(f, "\n{line:>5} | {excerpt}\n{:>5} | {marks}", "")?;
        }
        Ok(())
    }
}

/// A place in a scene file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    excerpt: String,
    marked: Range<usize>,
}

impl Location {
    pub(crate) fn new(file: &str, text: &str, bytes: Range<usize>) -> Self {
        const BEFORE: usize = 40;
        const WIDTH: usize = 100;

        let start = text.floor_char_boundary(bytes.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = text[line_start..].lines().next().unwrap_or("");
        let column = text[line_start..start].chars().count();

        let skipped = column.saturating_sub(BEFORE);
        let mut shown: Vec<char> = line.chars().skip(skipped).take(WIDTH + 1).map(printable).collect();
        if skipped > 0 {
            shown[0] = '…';
        }
        if let Some(last) = shown.get_mut(WIDTH) {
            *last = '…';
        }
        let first = column - skipped;
        let length = text[start..text.floor_char_boundary(bytes.end).max(start)].chars().take(WIDTH).count();
        Self {
            file: file.to_owned(),
            line: text[..start].matches('\n').count() + 1,
            column: column + 1,
            marked: first..(first + length).min(shown.len()),
            excerpt: shown.into_iter().collect(),
        }
    }
}

/// A scene's text must not be able to steer the terminal that shows it.
fn printable(character: char) -> char {
    if character.is_control() { ' ' } else { character }
}

/// Drops the middle of a long text, since a message's advice comes at its end.
fn shorten(text: &str, most: usize) -> String {
    let mut characters: Vec<char> = text.chars().map(printable).collect();
    if characters.len() > most {
        characters.splice(most / 4..characters.len() - most * 3 / 4, ['…']);
    }
    characters.into_iter().collect()
}

/// The way from the top of a scene to one value, shown like `emitter[0].speed.min`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeyPath(pub(crate) Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Segment {
    Key(String),
    Index(usize),
}

impl KeyPath {
    pub(crate) fn of(key: &str) -> Self {
        Self::default().key(key)
    }

    pub(crate) fn key(&self, key: &str) -> Self {
        self.then(Segment::Key(key.to_owned()))
    }

    pub(crate) fn index(&self, index: usize) -> Self {
        self.then(Segment::Index(index))
    }

    fn then(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, segment)| match segment {
            Segment::Key(key) if depth == 0 => f.write_str(key),
            Segment::Key(key) => write!(f, ".{key}"),
            Segment::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// `"; did you mean `x`?"` for the choice nearest to `word`, if one is near.
pub(crate) fn suggestion<'a>(word: &str, choices: impl Iterator<Item = &'a str>) -> Option<String> {
    let &(likeness, nearest) = by_likeness(word, choices).first()?;
    (likeness > 0.75).then(|| format!("; did you mean `{nearest}`?"))
}

/// From the nearest.
fn by_likeness<'a>(word: &str, choices: impl Iterator<Item = &'a str>) -> Vec<(f64, &'a str)> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let mut all: Vec<_> = choices.map(|choice| (strsim::jaro_winkler(&word, &choice.to_lowercase()), choice)).collect();
    all.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    all
}

/// What to write in place of `word`: the likely one, and all that there are or, if those are many, the nearest few.
pub(crate) fn choices_for(word: &str, known: &[&str]) -> String {
    const MOST_LISTED: usize = 24;
    const NEAREST: usize = 6;

    let quoted = |names: &[&str]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let start = suggestion(word, known.iter().copied()).map_or("; the".to_owned(), |likely| format!("{likely} The"));
    if known.len() <= MOST_LISTED {
        return format!("{start} choices are {}", quoted(known));
    }
    let nearest: Vec<&str> =
        by_likeness(word, known.iter().copied()).into_iter().map(|(_, name)| name).take(NEAREST).collect();
    format!("{start} nearest are {}", quoted(&nearest))
}

pub(crate) fn no_emitter_named<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> String {
    let advice = suggestion(name, names).unwrap_or_else(|| "; give one that `name`".to_owned());
    format!("no emitter is named `{name}`{advice}")
}

pub(crate) const DECIMAL_HINT: &str = "; decimals take a point, as in 0.5";

pub(crate) fn wrong_length(found: usize, most: usize, expected: &str) -> String {
    let hint = if found > most { DECIMAL_HINT } else { "" };
    format!("expected {expected}, but found {found} numbers{hint}")
}
