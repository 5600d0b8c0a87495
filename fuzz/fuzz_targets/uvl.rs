//! UVL, and after a form feed, constraints that are added to the model.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (model, constraints) = text.split_once('\x0c').unwrap_or((text, ""));
    // The first line keeps the text from being taken for another format.
    if let Some(model) = sampline_fuzz::read_model(&format!("//\n{model}")) {
        _ = model.constrained(constraints, "more");
    }
});
