//! A source's settings as they are typed.

use crate::engine::base::time::{DateOrder, Duration, SECOND};
use crate::engine::base::{Error, Result};
use crate::engine::format::CustomFormat;
use crate::engine::input::settings::{Settings, parse_shift, parse_year};
use crate::engine::session::Setup;

/// The choice of format that shows the user's own formats, which are detected like any other.
pub const OWN_FORMATS: &str = "own formats";
/// The one that stands for a regular expression for this source alone.
pub const CUSTOM: &str = "custom";
/// Something to begin from.
const EXAMPLE_REGEX: &str = r"^(?<time>\S+ \S+) (?<level>\w+) (?<message>.*)";

/// Empty text means "detect".
#[derive(Clone, Default, PartialEq)]
pub struct SettingsForm {
    pub format: String,
    pub encoding: String,
    pub date_order: String,
    pub year: String,
    pub zone: String,
    pub shift: String,
    pub regex: String,
    pub time_layout: String,
    /// The same for all sources.
    pub setup: String,
}

impl SettingsForm {
    pub fn of(settings: &Settings, setup: String) -> Self {
        let mut form = Self {
            format: settings.format.clone().unwrap_or_default(),
            encoding: settings.encoding.map(String::from).unwrap_or_default(),
            date_order: settings.date_order.map_or("", DateOrder::code).to_owned(),
            year: settings.year.map(|year| year.to_string()).unwrap_or_default(),
            zone: settings.zone.map(String::from).unwrap_or_default(),
            regex: EXAMPLE_REGEX.to_owned(),
            setup,
            ..Self::default()
        };
        if settings.shift != Duration::ZERO {
            form.shift = format!("{}s", settings.shift.ratio(SECOND));
        }
        if let Some(custom) = &settings.custom {
            form.format = CUSTOM.to_owned();
            form.regex = custom.regex.source().to_owned();
            form.time_layout = custom.time_layout.clone().unwrap_or_default();
        }
        form
    }

    pub fn to_setup(&self) -> Result<Setup> {
        Setup::parse(&self.setup)
            .map_err(|error| Error::new(format!("Your formats cannot be used: {error}")))
    }

    pub fn to_settings(&self, force_open: bool) -> Result<Settings> {
        let (format, custom) = if self.format == CUSTOM {
            (None, Some(CustomFormat::new(&self.regex, given(&self.time_layout))?))
        } else if self.format == OWN_FORMATS {
            (None, None)
        } else {
            (given(&self.format).map(str::to_owned), None)
        };
        Ok(Settings {
            format,
            custom,
            encoding: given(&self.encoding).map(str::parse).transpose()?,
            year: given(&self.year).map(parse_year).transpose()?,
            zone: given(&self.zone).map(str::parse).transpose()?,
            date_order: DateOrder::ALL.into_iter().find(|order| order.code() == self.date_order),
            shift: given(&self.shift).map(parse_shift).transpose()?.unwrap_or_default(),
            force_open,
        })
    }
}

fn given(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}
