//! The encodings that a commit can declare. Git hands their names to iconv, while `encoding_rs` knows the web's names and
//! is more lenient. This makes up for the differences that real commits meet.

use std::borrow::Cow;

use bstr::ByteSlice;

#[derive(Clone, Copy)]
pub enum Encoding {
    /// The web takes this name for Windows-1252.
    Latin1,
    Other(&'static encoding_rs::Encoding),
}

impl Encoding {
    /// `None` if the bytes are to be taken as they are.
    pub fn named(name: &[u8]) -> Option<Self> {
        if name.is_empty() {
            return None;
        }
        let plain = name.to_str().ok()?.to_ascii_lowercase().replace(['-', '_'], "");
        let label = match plain.as_str() {
            "ascii" | "usascii" | "ansix3.41968" => return None,
            "latin1" | "l1" | "iso88591" | "cp819" | "ibm819" => return Some(Self::Latin1),
            "cp936" | "ms936" | "windows936" | "euccn" => "gbk",
            "cp932" | "shiftjis" | "sjiswin" => "shift_jis",
            "eucjp" | "ujis" | "eucjpms" => "euc-jp",
            "iso2022jp" => "iso-2022-jp",
            "cp949" | "uhc" | "euckr" => "euc-kr",
            "cp950" | "big5" | "big5hkscs" => "big5",
            "cp874" | "tis620" => "windows-874",
            "koi8r" => "koi8-r",
            "koi8u" => "koi8-u",
            "latin9" => "iso-8859-15",
            other => other,
        };
        let find = encoding_rs::Encoding::for_label_no_replacement;
        let encoding = find(name).or_else(|| find(label.as_bytes()))?;
        // A commit's header is ASCII, so it cannot be in UTF-16 whatever it declares.
        if encoding.output_encoding() == encoding_rs::UTF_8 { None } else { Some(Self::Other(encoding)) }
    }

    /// `None` if the bytes are not valid in this encoding.
    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        let Self::Other(encoding) = self else { return Some(encoding_rs::mem::decode_latin1(bytes)) };
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
        // The web maps the codes that GBK leaves unassigned to private use, where iconv refuses them.
        if encoding == encoding_rs::GBK && text.contains(|c| ('\u{e000}'..='\u{f8ff}').contains(&c)) {
            return None;
        }
        Some(text)
    }
}
