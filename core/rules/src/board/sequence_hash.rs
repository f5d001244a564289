//! A hash of a sequence that can be put together from the hashes of its pieces, however it was cut.
//!
//! The items are the coefficients of a polynomial, which is evaluated modulo a prime. That is done twice, for 122 bits.

const PRIME: u64 = (1 << 61) - 1;
/// Arbitrary numbers below the prime.
const POINTS: [u64; 2] = [0x1b87_3593_cc9e_2d51, 0x0e37_79b9_7f4a_7c15];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SequenceHash {
    values: [u64; 2],
    /// Each point to the power of the sequence's length.
    powers: [u64; 2],
}

/// `a * b + c`, modulo the prime. Since 2^61 is 1 there, the high bits are simply added to the low ones.
fn multiply_add(a: u64, b: u64, c: u64) -> u64 {
    let whole = u128::from(a) * u128::from(b) + u128::from(c);
    ((whole as u64 & PRIME) + (whole >> 61) as u64) % PRIME
}

impl SequenceHash {
    pub const EMPTY: Self = Self { values: [0; 2], powers: [1; 2] };

    pub fn of_item(hash: u128) -> Self {
        Self { values: [hash as u64 % PRIME, (hash >> 64) as u64 % PRIME], powers: POINTS }
    }

    pub fn followed_by(self, next: Self) -> Self {
        Self {
            values: [0, 1].map(|at| multiply_add(self.values[at], next.powers[at], next.values[at])),
            powers: [0, 1].map(|at| multiply_add(self.powers[at], next.powers[at], 0)),
        }
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> {
        self.values.into_iter().chain(self.powers).flat_map(u64::to_le_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hash(items: &[u128]) -> SequenceHash {
        items.iter().map(|item| SequenceHash::of_item(*item)).fold(SequenceHash::EMPTY, SequenceHash::followed_by)
    }

    #[test]
    fn it_depends_on_the_order_of_the_items_and_not_on_where_they_are_cut() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut items: Vec<_> = (0..100).map(|_| rng.u128(..)).collect();
        let whole = hash(&items);
        assert!((0..=100).all(|cut| hash(&items[..cut]).followed_by(hash(&items[cut..])) == whole));
        items.swap(3, 70);
        assert_ne!(hash(&items), whole);
    }
}
