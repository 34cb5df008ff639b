//! Changing a number in an input to one at the edge of what fits, which changes of single bytes
//! seldom reach.

const EXTREMES: [&str; 16] = [
    "0",
    "-1",
    "60",
    "1678",
    "2261",
    "9999",
    "2159h",
    "2562047h",
    "-2562047h",
    "2147483647",
    "4294967295",
    "7775999999",
    "9223372036854",
    "9007199254740991",
    "9223372036854775807",
    "-9223372036854775808",
];

/// `seed` chooses the number, and what it becomes.
pub fn with_extreme(input: &[u8], seed: u32) -> Vec<u8> {
    let is_digit = |byte: &u8| byte.is_ascii_digit();
    let mut pieces: Vec<&[u8]> = input.chunk_by(|a, b| is_digit(a) == is_digit(b)).collect();
    let mut numbers: Vec<&mut &[u8]> =
        pieces.iter_mut().filter(|piece| is_digit(&piece[0])).collect();
    if let Some(at) = (seed as usize / EXTREMES.len()).checked_rem(numbers.len()) {
        *numbers[at] = EXTREMES[seed as usize % EXTREMES.len()].as_bytes();
    }
    pieces.concat()
}
