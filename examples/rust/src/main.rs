//! Prints a project's board, then each change: `follow ROOT [FRAMES]`

use boardcache::{Cache, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let root = arguments.next().ok_or("usage: follow ROOT [FRAMES]")?;
    let frames = arguments.next().map_or(Ok(usize::MAX), |count| count.parse())?;

    let cache = Cache::open(root, Options::new())?;
    let board = cache.get_board()?;
    println!("board {}: {} bytes", board.etag(), board.json().len());

    for frame in cache.subscribe_deltas()?.take(frames) {
        println!("{} {}", frame.event(), frame.json());
    }
    Ok(())
}
