//! Small effects to start from. Each has one emitter, so that it can be added to another scene too.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Starter {
    pub name: &'static str,
    pub source: &'static str,
}

macro_rules! starter {
    ($name:literal, $file:literal) => {
        Starter { name: $name, source: include_str!(concat!("../../../../assets/starters/", $file, ".toml")) }
    };
}

/// A new file begins as the first.
pub const STARTERS: [Starter; 8] = [
    starter!("plain", "plain"),
    starter!("fireball", "fireball"),
    starter!("sparks", "sparks"),
    starter!("flash", "flash"),
    starter!("shock wave", "shock-wave"),
    starter!("debris", "debris"),
    starter!("smoke", "smoke"),
    starter!("flame", "flame"),
];

impl Starter {
    pub fn description(&self) -> &'static str {
        self.source.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// Without the description, which would soon be untrue.
    pub fn text(&self) -> String {
        self.source.split_once("\n\n").map_or(self.source, |(_, rest)| rest).to_owned()
    }
}
