mod explore;
mod rules;
mod world;
