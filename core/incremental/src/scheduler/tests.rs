mod explore;
mod panics;
mod rules;
mod world;
