//! The few shapes that every chart is made of.

use std::fmt::Write;

use yew::prelude::*;

use crate::ui::hooks::Size;

#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// Which part of a text stands at its point.
#[derive(Clone, Copy, PartialEq)]
pub enum TextAnchor {
    Start,
    Middle,
    End,
}

fn px(number: f64) -> String {
    format!("{number:.1}")
}

pub fn picture(label: impl Into<AttrValue>, size: Size, content: Html) -> Html {
    html! {
        <svg
            class="picture"
            role="img"
            aria-label={label.into()}
            width={px(size.width)}
            height={px(size.height)}
        >
            { content }
        </svg>
    }
}

pub fn line(class: &'static str, from: Point, to: Point) -> Html {
    // The middle of a pixel keeps a thin line sharp.
    let sharp = |point: Point| format!("{} {}", point.x.floor() + 0.5, point.y.floor() + 0.5);
    path(class, format!("M{}L{}", sharp(from), sharp(to)))
}

pub fn path(class: impl Into<Classes>, commands: String) -> Html {
    html! { <path class={class.into()} d={commands} /> }
}

pub fn diamond(class: &'static str, middle: Point, radius: f64) -> Html {
    let Point { x, y } = middle;
    let (left, right, top, bottom) = (x - radius, x + radius, y - radius, y + radius);
    path(class, format!("M{left:.1} {y}L{x:.1} {top}L{right:.1} {y}L{x:.1} {bottom}z"))
}

pub fn text(anchor: TextAnchor, at: Point, text: String) -> Html {
    let anchor = match anchor {
        TextAnchor::Start => "start",
        TextAnchor::Middle => "middle",
        TextAnchor::End => "end",
    };
    html! { <text text-anchor={anchor} x={px(at.x)} y={px(at.y)}>{ text }</text> }
}

/// About how wide `text` is drawn. It errs on the wide side.
pub fn text_width(text: &str) -> f64 {
    const CHARACTER_WIDTH: f64 = 6.4;
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// `1.2M`, for an axis.
pub fn short(number: f64) -> String {
    for (scale, suffix) in [(1e9, "G"), (1e6, "M"), (1e3, "k")] {
        if number.abs() >= scale {
            return format!("{}{suffix}", (number / scale * 10.0).round() / 10.0);
        }
    }
    ((number * 1000.0).round() / 1000.0).to_string()
}

impl Rect {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    /// Across plus down; zero for a point inside.
    pub fn distance_to(self, point: Point) -> f64 {
        let across = (self.x - point.x).max(point.x - self.right()).max(0.0);
        let down = (self.y - point.y).max(point.y - self.bottom()).max(0.0);
        across + down
    }

    /// What places an element over it.
    pub fn style(self) -> String {
        let [x, y, width, height] = [self.x, self.y, self.width, self.height].map(px);
        format!("left:{x}px;top:{y}px;width:{width}px;height:{height}px")
    }

    /// One path draws thousands of these far faster than as many elements would.
    pub fn add_to_path(self, commands: &mut String) {
        // Whole numbers are also much faster to write than fractions.
        let tenths = |number: f64| (number * 10.0) as i32;
        let [x, y, width, height] = [self.x, self.y, self.width, self.height].map(tenths);
        write!(commands, "M{x}e-1 {y}e-1h{width}e-1v{height}e-1h-{width}e-1z").ok();
    }

    pub fn html(
        self,
        class: impl Into<Classes>,
        tip: String,
        onclick: Option<Callback<MouseEvent>>,
    ) -> Html {
        html! {
            <rect
                class={class.into()}
                x={px(self.x)}
                y={px(self.y)}
                width={px(self.width.max(0.0))}
                height={px(self.height.max(0.0))}
                data-tip={tip}
                {onclick}
            />
        }
    }
}
