use crate::base::{parse_words, words};

words! {
    /// How current a board has to be.
    #[derive(Default)]
    pub enum Consistency {
        /// With watching on, every write that finished before the call is in the answer. With it off, everything that
        /// `invalidate` has announced is.
        #[default]
        Fresh = "fresh",
        /// The last board that was built, at once, with a flag that says whether it is current. It waits only if there
        /// is none yet.
        StaleOk = "stale-ok",
        /// Compares everything that the board was read from with the disk first, whatever was announced.
        Verified = "verified",
    }
}

parse_words!(Consistency: "consistency");
