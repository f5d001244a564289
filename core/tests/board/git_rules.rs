//! Config, ownership and discovery, beside the `git` command.
