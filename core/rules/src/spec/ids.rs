use crate::base::{Map, text};

/// Two nodes can have an equal tail only if their paths end in the same word. So ids can be assigned to each such family of
/// nodes by itself. Families that share a number are taken for one, which changes no id.
pub fn family(path: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text::nfc(path.rsplit(['/', '_']).next().unwrap_or_default()).as_bytes())
}

/// Gives each node the shortest tail of its folder names that no other node has at that length.
pub fn assign(nodes: &[Vec<&str>]) -> Vec<String> {
    let tail = |names: &[&str], length: usize| text::nfc(&names[names.len() - length..].join("_")).into_owned();
    let mut ids: Vec<Option<String>> = nodes.iter().map(|names| names.is_empty().then(String::new)).collect();
    for length in 1.. {
        if ids.iter().all(Option::is_some) {
            break;
        }
        let tails: Vec<_> = nodes.iter().map(|names| (names.len() >= length).then(|| tail(names, length))).collect();
        let mut uses: Map<&str, usize> = Map::default();
        for tail in tails.iter().flatten() {
            *uses.entry(tail).or_default() += 1;
        }
        for ((id, tail), names) in ids.iter_mut().zip(&tails).zip(nodes).filter(|((id, _), _)| id.is_none()) {
            *id = tail.clone().filter(|tail| uses[tail.as_str()] == 1 || names.len() == length);
        }
    }
    ids.into_iter().flatten().collect()
}
