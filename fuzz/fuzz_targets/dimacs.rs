//! DIMACS in all its dialects.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The first line keeps the text from being taken for another format.
    sampline_fuzz::read_model(&format!("c\n{text}"));
});
