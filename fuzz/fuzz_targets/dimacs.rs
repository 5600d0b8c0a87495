//! DIMACS in all its dialects.
#![no_main]

/// The limit in docs/limits.md.
const MAX_VARIABLES: usize = 5_000_000;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A few bytes can announce a million variables. That is sound, but would take most of the time.
    let mut counts = text.split_whitespace().filter_map(|word| word.parse::<usize>().ok());
    if counts.any(|count| (10_000..=MAX_VARIABLES).contains(&count)) {
        return;
    }
    // The first line keeps the text from being taken for another format.
    sampline_fuzz::read_model(&format!("c\n{text}"));
});
