//! Writes hexadecimal floats in decimal, because wesl 0.6 reads their exponents as powers of 16, and not of 2.

pub(super) fn with_decimal_floats(text: &str) -> String {
    let is_in_a_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut changed = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        match leading_hex_float(rest).filter(|_| !changed.ends_with(is_in_a_word)) {
            Some((value, after)) => {
                changed += &format!("{value:e}");
                rest = after;
            }
            None => {
                changed.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
    }
    changed
}

/// The value of one that has an exponent, and the text that follows that.
fn leading_hex_float(text: &str) -> Option<(f64, &str)> {
    let text = text.strip_prefix("0x").or(text.strip_prefix("0X"))?;
    let (mantissa, text) = text.split_at(text.find(|it: char| !it.is_ascii_hexdigit() && it != '.')?);
    let text = text.strip_prefix(['p', 'P'])?;
    let after = text.strip_prefix(['+', '-']).unwrap_or(text).trim_start_matches(|it: char| it.is_ascii_digit());
    let exponent: f64 = text[..text.len() - after.len()].parse().ok()?;

    let digits = mantissa.chars().filter_map(|digit| digit.to_digit(16));
    let whole = digits.fold(0.0, |sum, digit| 16.0 * sum + f64::from(digit));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    Some((whole * (exponent - 4.0 * places as f64).exp2(), after))
}
