//! The comment with which a Python or Ruby file names its encoding, such as `# -*- coding: latin-1 -*-`.

use encoding_rs::Encoding;

/// Names that the two languages have for what the Encoding Standard calls otherwise.
const ALIASES: [(&str, &str); 7] = [
    ("cp932", "shift_jis"),
    ("shiftjis", "shift_jis"),
    ("eucjp", "euc-jp"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("euckr", "euc-kr"),
    ("cp950", "big5"),
];

/// `None` if the file names none, or one that is unknown or does not extend ASCII.
pub fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let lines = bytes.split(|&byte| byte == b'\n').take(2).map(<[u8]>::trim_ascii);
    let comments = lines.take_while(|line| line.is_empty() || line.starts_with(b"#"));
    let name = comments.map(|line| String::from_utf8_lossy(line).to_ascii_lowercase()).find_map(|line| {
        let value = line.split("coding").skip(1).find_map(|rest| rest.trim_start().strip_prefix([':', '=']))?;
        value.trim_start().split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).next().map(String::from)
    })?;
    // Emacs adds the kind of line end.
    let name = ["-unix", "-dos", "-mac"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    let bare = name.replace(['-', '_'], "");
    let alias = ALIASES.iter().find(|(alias, _)| *alias == bare).map_or(&*bare, |(_, label)| label);
    let found =
        [name, &name.replace('_', "-"), alias].into_iter().find_map(|label| Encoding::for_label(label.as_bytes()));
    found.filter(|encoding| encoding.is_ascii_compatible())
}
