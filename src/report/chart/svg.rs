//! A drawing as SVG.

use itertools::Itertools;
use maud::{Markup, html};

use super::drawing::{Anchor, Colour, Drawing, INK, Item, Pen};
use super::font;

impl Drawing {
    pub fn svg(&self) -> String {
        let (width, height) = (short(self.width), short(self.height));
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" width={ (width) "pt" } height={ (height) "pt" }
                viewBox={ "0 0 " (width) " " (height) } font-family=(font::FAMILY) font-size=(font::SIZE)
                fill=(hex(INK)) stroke-linejoin="round" text-rendering="geometricPrecision" {
                "\n" rect width="100%" height="100%" fill="#ffffff" {} "\n"
                @for item in &self.items { (element(item)) "\n" }
            }
            "\n"
        };
        svg.into_string()
    }
}

fn element(item: &Item) -> Markup {
    match item {
        Item::Path { points, is_closed, pen, fill } => {
            let points = points.iter().map(|&(x, y)| format!("{},{}", short(x), short(y))).join(" ");
            let dashes = |pen: Pen| (!pen.dashes.is_empty()).then(|| pen.dashes.iter().join(" "));
            html! {
                path d={ "M" (points) @if *is_closed { "Z" } } fill=(fill.map_or("none".to_owned(), hex))
                    stroke=[pen.map(|pen| hex(pen.colour))] stroke-width=[pen.map(|pen| pen.width)]
                    stroke-dasharray=[pen.and_then(dashes)] {}
            }
        }
        Item::Text { text, at: (x, y), anchor } => {
            let (x, y) = (short(*x), short(*y));
            let (side, turn) = match anchor {
                Anchor::Start => (None, None),
                Anchor::Middle => (Some("middle"), None),
                Anchor::End => (Some("end"), None),
                Anchor::Upright => (Some("middle"), Some(format!("rotate(-90 {x} {y})"))),
            };
            html! { text x=(x) y=(y) text-anchor=[side] transform=[turn] { (text) } }
        }
    }
}

fn short(points: f64) -> f64 {
    (points * 100.0).round() / 100.0
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
