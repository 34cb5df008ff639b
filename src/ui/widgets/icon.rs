//! The page's icons, each a path in a square of 16 pixels.

use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Close,
    Plus,
    Minus,
    Settings,
    Column,
    Related,
    First,
    Gap,
    Bars,
    OverTime,
    Note,
    Star,
    Help,
    Theme,
    Menu,
    Download,
    Right,
    Down,
}

impl Icon {
    pub fn chevron(is_open: bool) -> Self {
        if is_open { Self::Down } else { Self::Right }
    }

    pub fn html(self) -> Html {
        let path = match self {
            Self::Close => "M4 4l8 8M12 4l-8 8",
            Self::Plus => "M8 3v10M3 8h10",
            Self::Minus => "M3 8h10",
            Self::Settings => "M2 5h12M2 11h12M6 3v4M10 9v4",
            Self::Column => "M2.5 3h11v10h-11zM9.5 3v10",
            Self::Related => {
                "M6 10l4-4M7 4.5l1-1a3 3 0 014.5 4.5l-1 1M9 11.5l-1 1A3 3 0 013.5 8l1-1"
            }
            Self::First => "M5.5 5.5l3-2.5v10M5.5 13h6",
            Self::Gap => "M3 4v8M13 4v8M3 8h10",
            Self::Bars => "M3 4h10M3 8h6M3 12h3",
            Self::OverTime => "M2 12l4-5 3 3 5-7",
            Self::Note => "M4 2.5h8v11l-4-3-4 3z",
            Self::Star => "M8 2l1.8 3.9 4.2.5-3.1 2.9.8 4.2L8 11.4l-3.7 2.1.8-4.2L2 6.4l4.2-.5z",
            Self::Help => "M5.5 6a2.5 2.5 0 1 1 3.5 2.3c-.7.3-1 .8-1 1.7M8 12.5v.1",
            Self::Theme => "M13 9.5A5.5 5.5 0 1 1 6.5 3a4.5 4.5 0 0 0 6.5 6.5z",
            Self::Menu => "M2.5 4h11M2.5 8h11M2.5 12h11",
            Self::Download => "M8 2v8M5 7l3 3 3-3M3 13h10",
            Self::Right => "M6 4l4 4-4 4",
            Self::Down => "M4 6l4 4 4-4",
        };
        html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
    }
}

#[derive(Properties, PartialEq)]
pub struct IconButtonProps {
    pub icon: Icon,
    /// It is read to those who cannot see the icon, and is the tooltip for those who can.
    pub label: AttrValue,
    pub onclick: Callback<MouseEvent>,
}

#[component]
pub fn IconButton(IconButtonProps { icon, label, onclick }: &IconButtonProps) -> Html {
    html! {
        <button class="quiet square" aria-label={label} data-tip={label} {onclick}>
            { icon.html() }
        </button>
    }
}
