//! The log of a build, from a CI service or a terminal.
//!
//! How a step ended is known only after its last line, so such a log is read whole. Each line is
//! then written out as a terminal would show it, after a [`prefix`] that says which step it is in.
//! Blocks can therefore be cut anywhere.

mod azure;
mod detect;
mod github;
mod gitlab;
mod jenkins;
pub mod prefix;
mod screen;
mod shell;
mod steps;
pub mod tools;
mod travis;

pub(super) use self::detect::{has_outcome, holds_a_log};
use self::steps::Steps;
use super::block_reader::Pending;
use crate::engine::base::Guess;

/// What ran a build.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runner {
    Github,
    Azure,
    Gitlab,
    Jenkins,
    Travis,
    Terminal,
}

impl Runner {
    const ALL: [Self; 6] =
        [Self::Github, Self::Azure, Self::Gitlab, Self::Jenkins, Self::Travis, Self::Terminal];

    /// The name that its logs have as their format. Reports store it.
    pub fn format(self) -> &'static str {
        match self {
            Self::Github => "github-actions",
            Self::Azure => "azure-pipelines",
            Self::Gitlab => "gitlab-ci",
            Self::Jenkins => "jenkins",
            Self::Travis => "travis-ci",
            Self::Terminal => "build-output",
        }
    }

    pub fn of_format(format: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|runner| runner.format() == format)
    }

    pub fn guesses(self) -> Vec<Guess> {
        let reason = match self {
            Self::Terminal => "it has the lines of a compiler, a test runner or a build tool",
            _ => "it has the lines that this service writes around a build",
        };
        let records = "it is a build. The format `plain` shows its lines as they are";
        let mut guesses = vec![
            Guess::new("format", self.format(), reason),
            Guess::new("records", "one for each line, as a terminal shows it", records),
        ];
        if matches!(self, Self::Gitlab | Self::Travis) {
            let reason = "this service may give times only where a step starts or ends";
            guesses.push(Guess::new("times", "the last that was given", reason));
        }
        guesses
    }

    /// `path` is that of the file, which may name a step.
    #[inline(never)]
    pub(super) fn rewrite(self, text: &str, path: &str) -> Pending {
        let mut steps = Steps::default();
        match self {
            Self::Github => github::read(text, path, &mut steps),
            Self::Azure => azure::read(text, &mut steps),
            Self::Gitlab => gitlab::read(text, &mut steps),
            Self::Jenkins => jenkins::read(text, &mut steps),
            Self::Travis => travis::read(text, &mut steps),
            Self::Terminal => shell::read(text, &mut steps),
        }
        prefix::write(&steps.all)
    }
}
