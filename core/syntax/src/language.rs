/// A language that selectors can point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// `.ts`, `.mts` and `.cts`
    TypeScript,
    /// `.tsx`
    Tsx,
    /// `.js`, `.jsx`, `.mjs` and `.cjs`, all with JSX
    JavaScript,
    /// `.py` and `.pyi`
    Python,
    /// `.go`
    Go,
    /// `.rs`
    Rust,
    /// `.java`
    Java,
    /// `.rb`
    Ruby,
}

impl Language {
    /// The language of the file at `path`, by its extension. Case matters, and a name such as `.rs` has no extension.
    pub fn of_path(path: &[u8]) -> Option<Self> {
        let name = path.rsplit(|&byte| byte == b'/').next()?;
        let dot = memchr::memrchr(b'.', name).filter(|&dot| dot > 0)?;
        match &name[dot + 1..] {
            b"ts" | b"mts" | b"cts" => Some(Self::TypeScript),
            b"tsx" => Some(Self::Tsx),
            b"js" | b"jsx" | b"mjs" | b"cjs" => Some(Self::JavaScript),
            b"py" | b"pyi" => Some(Self::Python),
            b"go" => Some(Self::Go),
            b"rs" => Some(Self::Rust),
            b"java" => Some(Self::Java),
            b"rb" => Some(Self::Ruby),
            _ => None,
        }
    }

    /// Its name, for messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::TypeScript => "TypeScript",
            Self::Tsx => "TSX",
            Self::JavaScript => "JavaScript",
            Self::Python => "Python",
            Self::Go => "Go",
            Self::Rust => "Rust",
            Self::Java => "Java",
            Self::Ruby => "Ruby",
        }
    }
}
