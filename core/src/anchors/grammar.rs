use tree_sitter::Language;

use crate::git::{RepoPath, file_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grammar {
    TypeScript,
    Tsx,
    JavaScript,
    Python,
    Go,
    Rust,
    Java,
    Ruby,
}

impl Grammar {
    /// Part of the key of every stored fact about syntax. It has to change with the releases pinned in `Cargo.toml`, and
    /// with the rules in `units`.
    pub const RELEASES: &str = "ts 0.23.2, js 0.25.0, py 0.25.0, go 0.25.0, rs 0.24.2, java 0.23.5, rb 0.23.1, rules 1";

    pub fn of_path(path: &RepoPath) -> Option<Self> {
        let name = file_name(path);
        Some(match &name[memchr::memrchr(b'.', name).filter(|&dot| dot > 0)? + 1..] {
            b"ts" | b"mts" | b"cts" => Self::TypeScript,
            b"tsx" => Self::Tsx,
            b"js" | b"jsx" | b"mjs" | b"cjs" => Self::JavaScript,
            b"py" | b"pyi" => Self::Python,
            b"go" => Self::Go,
            b"rs" => Self::Rust,
            b"java" => Self::Java,
            b"rb" => Self::Ruby,
            _ => return None,
        })
    }

    pub fn language(self) -> Language {
        Language::new(match self {
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Ruby => tree_sitter_ruby::LANGUAGE,
        })
    }
}
