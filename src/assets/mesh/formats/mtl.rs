//! The materials of an OBJ file: each one's diffuse colour or texture.

use glam::{Vec2, Vec3};

use super::obj::{NO_NAME, logical_lines};

/// Only the lines that are used, so that a slip in any other cannot cost the file its colours.
pub(super) fn for_tobj(text: &str) -> String {
    let kept = logical_lines(text).map(|line| {
        let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let numbers: Vec<f32> = rest.split_whitespace().map_while(|word| word.parse().ok()).collect();
        match (keyword.to_lowercase().as_str(), &numbers[..]) {
            ("newmtl", _) => format!("newmtl {}\n", if rest.is_empty() { NO_NAME } else { rest }),
            ("kd", [grey]) => format!("Kd {grey} {grey} {grey}\n"),
            ("kd", [red, green, blue, ..]) => format!("Kd {red} {green} {blue}\n"),
            ("map_kd", _) if !rest.is_empty() => format!("map_Kd {rest}\n"),
            ("kd", _) if rest.contains(',') => format!("{line}\n"),
            _ => "\n".to_owned(),
        }
    });
    kept.collect()
}

/// What follows `map_Kd`: options, and then a file's name, which may have spaces.
pub(super) struct TextureMap<'a> {
    pub file: &'a str,
    pub scale: Vec2,
    pub offset: Vec2,
    pub is_clamped: bool,
}

impl<'a> TextureMap<'a> {
    pub fn parse(mut rest: &'a str) -> Self {
        const WITH_A_WORD: [&str; 7] = ["-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type", "-colorspace"];
        const WITH_NUMBERS: [&str; 7] = ["-s", "-o", "-t", "-mm", "-bm", "-boost", "-texres"];

        let first_word =
            |text: &'a str| text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()));
        let mut map = Self { file: rest, scale: Vec2::ONE, offset: Vec2::ZERO, is_clamped: false };
        while let Some((option, after)) =
            first_word(rest).filter(|(word, _)| WITH_A_WORD.contains(word) || WITH_NUMBERS.contains(word))
        {
            rest = after;
            if let Some((word, after)) = first_word(rest).filter(|_| WITH_A_WORD.contains(&option)) {
                map.is_clamped |= (option, word) == ("-clamp", "on");
                rest = after;
                continue;
            }
            let mut numbers = Vec3::splat(f32::from(option == "-s"));
            for axis in 0..3 {
                let Some((Ok(number), after)) = first_word(rest).map(|(word, after)| (word.parse(), after)) else {
                    break;
                };
                numbers[axis] = number;
                rest = after;
            }
            match option {
                "-s" => map.scale = numbers.truncate(),
                "-o" => map.offset = numbers.truncate(),
                _ => {}
            }
        }
        Self { file: rest.trim_matches('"'), ..map }
    }
}
