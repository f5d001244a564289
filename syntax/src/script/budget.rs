//! Bounds the stack and the work of oxc's parser, which has no limits of its own.
//!
//! It recurses once for each level of nesting, and it backtracks: in TypeScript, `a<(b=` thirty times over takes 2^30
//! steps and as many allocations. No scan of the text can foresee either, since only a parser knows which `/` starts a
//! regular expression. But oxc asks its configuration for the table of its lexer before each token. Ours looks at the
//! stack and counts the call, and past a limit hands out a table that sees the end of the file everywhere.

use std::cell::Cell;

use oxc_parser::config::{LexerConfig, NoTokensLexerConfig, ParserConfig};
use oxc_parser::lexer::{Kind, Lexer};

use crate::stack;

/// How far a parse may go down the stack. It is enough for about 4,000 brackets.
pub const STACK_BYTES: usize = stack::scaled(6 << 20);
/// Valid code takes less than one step for each byte, backtracking included.
const STEPS_PER_BYTE: usize = 3;

#[derive(Clone, Copy)]
struct Budget {
    steps_left: usize,
    /// The lowest address that the stack may reach. It grows downwards on every platform that Rust has threads on.
    stack_floor: usize,
}

// The configuration has to be empty (see `byte_handlers`), so its state lives here.
thread_local!(static BUDGET: Cell<Budget> = const { Cell::new(Budget { steps_left: 0, stack_floor: 0 }) });

fn stack_position() -> usize {
    psm::stack_pointer().addr()
}

/// Runs `parse` on a text of this length. `None` if it went over the budget, so that its result means nothing.
pub fn within<T>(text_length: usize, spare_steps: usize, parse: impl FnOnce(Budgeted) -> T) -> Option<T> {
    let steps_left = text_length * STEPS_PER_BYTE + spare_steps;
    BUDGET.set(Budget { steps_left, stack_floor: stack_position().saturating_sub(STACK_BYTES) });
    let result = parse(Budgeted);
    if BUDGET.get().steps_left > 0 { Some(result) } else { None }
}

#[derive(Clone, Copy, Default)]
pub struct Budgeted;

type Handlers<Config> = [unsafe fn(&mut Lexer<'_, Config>) -> Kind; 256];

static END_OF_FILE: Handlers<Budgeted> = [|_| Kind::Eof; 256];

impl ParserConfig for Budgeted {
    type LexerConfig = Self;

    fn lexer_config(&self) -> Self {
        Self
    }
}

impl LexerConfig for Budgeted {
    type ByteHandlers = Handlers<Self>;

    const TOKENS_METHOD_IS_STATIC: bool = true;

    #[inline(always)]
    fn tokens(&self) -> bool {
        false
    }

    #[inline(always)]
    #[expect(unsafe_code)]
    fn byte_handlers(&self) -> &Handlers<Self> {
        let budget = BUDGET.get();
        let steps_left = if stack_position() < budget.stack_floor { 0 } else { budget.steps_left.saturating_sub(1) };
        BUDGET.set(Budget { steps_left, ..budget });
        if steps_left == 0 {
            return &END_OF_FILE;
        }
        const {
            assert!(size_of::<Lexer<Self>>() == size_of::<Lexer<NoTokensLexerConfig>>());
            assert!(size_of::<Self>() == 0 && size_of::<NoTokensLexerConfig>() == 0);
        }
        let own: &'static Handlers<NoTokensLexerConfig> = NoTokensLexerConfig.byte_handlers();
        // SAFETY: oxc keeps the handlers private, so this borrows those of its default configuration. Both tables hold
        // pointers to functions of one thin reference, which are ABI-compatible. The handlers then take our `Lexer` for
        // theirs. The two are one struct whose only generic field is the configuration, which is empty in both, and
        // `tokens` is false in both. The compiler lays a struct out from the layouts of its fields alone, so the two
        // agree. The language does not promise that, and `-Zrandomize-layout` would break it; the release of oxc is
        // pinned, and every test of this module's parser would fail if it did not hold.
        unsafe { &*std::ptr::from_ref(own).cast::<Handlers<Self>>() }
    }
}
