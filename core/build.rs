//! Gives the build a name that changes with its source and its features. A saved board is used only by the build that
//! saved it, since any other might derive another board from the same files.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        (path, fs::read(path)?).hash(hasher);
        return Ok(());
    }
    let mut inside = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    inside.sort();
    inside.iter().try_for_each(|path| hash_files(path, hasher))
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // In a package the other crates are not beside this one, and its version stands for them.
    let sources = ["src", "incremental/src", "repository/src", "rules/src"].map(Path::new);
    for source in sources.into_iter().filter(|source| source.exists()) {
        hash_files(source, &mut hasher)?;
        println!("cargo::rerun-if-changed={}", source.display());
    }
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    env::var("CARGO_CFG_FEATURE").ok().hash(&mut hasher);
    println!("cargo::rustc-env=BOARDCACHE_BUILD={:016x}", hasher.finish());
    Ok(())
}
