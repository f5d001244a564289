//! Text as SpexCode's formats see it: JavaScript's white space, lengths and orders.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::LazyLock;

use icu_collator::CollatorBorrowed;

/// UTF-8, or what a byte order mark says. Bad sequences become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The lines of a text whose lines end in LF or CRLF. A final line end gives an empty last line.
pub fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    split_at(text, b'\n').map(|line| line.strip_suffix('\r').unwrap_or(line))
}

/// `str::split` for an ASCII separator, several times faster on long lines.
pub fn split_at(text: &str, separator: u8) -> impl Iterator<Item = &str> + Clone {
    let ends = memchr::memchr_iter(separator, text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]))
}

#[inline]
pub fn is_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

pub fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub fn trim_start(text: &str) -> &str {
    text.trim_start_matches(is_space)
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_space)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_space).filter(|word| !word.is_empty())
}

/// Each run of white space becomes one space, and the ends are trimmed.
pub fn squeeze(text: &str) -> String {
    // Most texts have nothing but single spaces, which is far quicker to find out than it is to go word by word.
    let (text, lowest_byte) = (trim(text), text.bytes().min().unwrap_or(b' '));
    let has_wide_space = || !text.is_ascii() && text.contains(|c: char| !c.is_ascii() && is_space(c));
    if lowest_byte >= b' ' && !text.contains("  ") && !has_wide_space() {
        return text.into();
    }
    words(text).fold(String::with_capacity(text.len()), |squeezed, word| {
        if squeezed.is_empty() { squeezed + word } else { squeezed + " " + word }
    })
}

/// The trimmed parts between commas, without the empty ones.
pub fn comma_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(trim).filter(|part| !part.is_empty())
}

/// The number of leading spaces and tabs.
pub fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// The longest start of `text` that has at most `units` UTF-16 code units.
pub fn utf16_prefix(text: &str, units: usize) -> &str {
    let mut used = 0;
    let end = text.find(|c: char| {
        used += c.len_utf16();
        used > units
    });
    &text[..end.unwrap_or(text.len())]
}

pub fn utf16_order(a: &str, b: &str) -> Ordering {
    a.encode_utf16().cmp(b.encode_utf16())
}

/// Unicode root collation, which is what `localeCompare` gives.
pub fn dictionary_order(a: &str, b: &str) -> Ordering {
    static ROOT: LazyLock<CollatorBorrowed> = LazyLock::new(|| {
        CollatorBorrowed::try_new(Default::default(), Default::default()).expect("the root collation is compiled in")
    });
    ROOT.compare(a, b)
}

pub fn nfc(text: &str) -> Cow<'_, str> {
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

/// What is equal for the names, or paths, that a file system may take for one: it ignores case and Unicode form.
pub fn folded(name: &[u8]) -> Cow<'_, [u8]> {
    if name.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return name.into();
    }
    match str::from_utf8(name) {
        // Going through upper case joins letters that have two lower cases.
        Ok(text) if !text.is_ascii() => nfc(&text.to_uppercase().to_lowercase()).as_bytes().to_vec().into(),
        _ => name.to_ascii_lowercase().into(),
    }
}

/// The finite number that JavaScript's `Number(text)` gives.
pub fn number(text: &str) -> Option<f64> {
    let text = trim(text);
    let radix = match text.get(..2).map(str::to_ascii_lowercase).as_deref() {
        _ if text.is_empty() => return Some(0.0),
        Some("0x") => 16,
        Some("0o") => 8,
        Some("0b") => 2,
        _ => return text.parse().ok().filter(|value: &f64| value.is_finite()),
    };
    let digits = Some(&text[2..]).filter(|digits| !digits.is_empty())?;
    let push = |value: f64, c: char| Some(value * f64::from(radix) + f64::from(c.to_digit(radix)?));
    digits.chars().try_fold(0.0, push).filter(|value| value.is_finite())
}

/// The one of `names` that is most like `wanted`.
pub fn nearest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing two names costs the product of their lengths.
    let comparable = |name: &str| name.chars().take(100).collect::<String>().to_lowercase();
    let wanted = comparable(wanted);
    names.min_by_key(|name| strsim::osa_distance(&wanted, &comparable(name)))
}

/// The items without their later repeats.
pub fn distinct<T: std::hash::Hash + Eq + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = super::Set::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
