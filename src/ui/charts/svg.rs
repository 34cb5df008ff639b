//! The few shapes that every chart is made of.

use std::fmt::Write;

use yew::prelude::*;

fn px(number: f64) -> String {
    format!("{number:.1}")
}

pub fn picture(label: impl Into<AttrValue>, width: f64, height: f64, content: Html) -> Html {
    html! { <svg class="picture" role="img" aria-label={label.into()} width={px(width)} height={px(height)}>{content}</svg> }
}

pub fn line(class: &'static str, from: (f64, f64), to: (f64, f64)) -> Html {
    // Half a pixel puts a thin line on the pixel grid.
    path(
        class,
        format!(
            "M{} {}L{} {}",
            from.0.floor() + 0.5,
            from.1.floor() + 0.5,
            to.0.floor() + 0.5,
            to.1.floor() + 0.5
        ),
    )
}

pub fn path(class: impl Into<Classes>, d: String) -> Html {
    html! { <path class={class.into()} {d}/> }
}

pub fn text(anchor: &'static str, x: f64, y: f64, text: String) -> Html {
    html! { <text text-anchor={anchor} x={px(x)} y={px(y)}>{text}</text> }
}

/// `1.2M`, for an axis.
pub fn short(number: f64) -> String {
    let (scale, suffix) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(scale, _)| number.abs() >= *scale)
        .unwrap_or((1.0, ""));
    let digits = if scale > 1.0 { 10.0 } else { 1000.0 };
    format!("{}{suffix}", (number / scale * digits).round() / digits)
}

#[derive(Clone, Copy)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn distance_to(self, (x, y): (f64, f64)) -> f64 {
        let outside =
            |at: f64, start: f64, length: f64| (start - at).max(at - start - length).max(0.0);
        outside(x, self.x, self.width) + outside(y, self.y, self.height)
    }

    /// What places an element over it.
    pub fn style(self) -> String {
        let [x, y, width, height] = [self.x, self.y, self.width, self.height].map(px);
        format!("left:{x}px;top:{y}px;width:{width}px;height:{height}px")
    }

    /// Adds it to a path, which draws thousands far faster than as many elements would.
    pub fn trace(self, path: &mut String) {
        let tenths = |number: f64| (number * 10.0) as i32;
        let [x, y, width, height] = [self.x, self.y, self.width, self.height].map(tenths);
        let _ = write!(path, "M{x}e-1 {y}e-1h{width}e-1v{height}e-1h-{width}e-1z");
    }

    pub fn html(
        self,
        class: impl Into<Classes>,
        tip: String,
        onclick: Option<Callback<MouseEvent>>,
    ) -> Html {
        html! { <rect class={class.into()} x={px(self.x)} y={px(self.y)} width={px(self.width.max(0.0))} height={px(self.height.max(0.0))} data-tip={tip} {onclick}/> }
    }
}
