//! Wrappers: what container runtimes, log collectors and command-line tools put around each line.
//!
//! They stack, so they come off one layer at a time, with partial lines rejoined within each layer.
//! Only then are lines grouped into records, separately for each stream.

mod detect;
mod group;
mod json;
mod layer;
mod lines;
mod prefixes;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use self::detect::detect;
pub use self::group::{Streams, unwrap};
pub use self::lines::WrappedLines;
use crate::engine::base::level::Level;
use crate::engine::base::time::Stamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wrapper {
    /// The same characters before every line, as in a quotation or minikube's `* `.
    Margin(String),
    KubectlPrefix,
    Compose,
    /// With the namespace before the pod and container, or without.
    Stern {
        namespace: bool,
    },
    GithubJob,
    Cri,
    Timestamp,
    Syslog,
    Docker,
    SternJson,
    CloudWatch,
    GoogleCloud,
    Journald,
    /// What `input/build` put there.
    Build,
}

/// One line without one wrapper.
#[derive(Default)]
struct Peeled<'a> {
    text: Cow<'a, str>,
    stamp: Option<Stamp>,
    level: Option<Level>,
    /// Those with an empty value are left out.
    labels: WrapperLabels<'a>,
    /// The stream's next line continues this one, with nothing between.
    partial: bool,
}

impl<'a> Peeled<'a> {
    fn of(text: &'a str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Names and values. No wrapper has more than five, and an array spares each line an allocation.
type WrapperLabels<'a> = [(&'static str, &'a str); 5];

impl Wrapper {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Margin(_) => "a margin",
            Self::KubectlPrefix => "kubectl --prefix",
            Self::Compose => "docker compose",
            Self::Stern { .. } | Self::SternJson => "stern",
            Self::GithubJob => "GitHub Actions",
            Self::Cri => "CRI",
            Self::Timestamp => "timestamps",
            Self::Syslog => "syslog",
            Self::Docker => "Docker json-file",
            Self::CloudWatch => "CloudWatch",
            Self::GoogleCloud => "Google Cloud",
            Self::Journald => "journald",
            Self::Build => "a build",
        }
    }

    /// Whether this is a log format in its own right, so that a line with no header inside stays
    /// whole.
    pub fn is_format(&self) -> bool {
        matches!(self, Self::Syslog | Self::Journald | Self::GoogleCloud)
    }

    fn peel<'a>(&self, line: &'a str) -> Option<Peeled<'a>> {
        match self {
            Self::Margin(margin) => prefixes::margin(line, margin),
            Self::KubectlPrefix => prefixes::kubectl(line),
            Self::Compose => prefixes::compose(line),
            Self::Stern { namespace } => prefixes::stern(line, *namespace),
            Self::GithubJob => prefixes::github_job(line),
            Self::Cri => prefixes::cri(line),
            Self::Timestamp => prefixes::timestamp(line),
            Self::Syslog => prefixes::syslog(line),
            Self::Docker => json::docker(line),
            Self::SternJson => json::stern(line),
            Self::CloudWatch => json::cloudwatch(line),
            Self::GoogleCloud => json::google_cloud(line),
            Self::Journald => json::journald(line),
            Self::Build => prefixes::build(line),
        }
    }
}

fn labels<'a, const N: usize>(given: [(&'static str, &'a str); N]) -> WrapperLabels<'a> {
    std::array::from_fn(|at| given.get(at).copied().unwrap_or_default())
}
