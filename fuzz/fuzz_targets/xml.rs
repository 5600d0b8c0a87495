//! FeatureIDE's XML and SXFM.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if text.starts_with('<') {
        sampline_fuzz::read_model(text);
    }
});
