//! The command line: the same engine over native files and threads.

mod args;
mod commands;
mod host;
mod inputs;
mod out;
mod tables;

use std::process::ExitCode;

use clap::Parser;

use self::out::Out;
use crate::engine::output::terminal::escape_lines;

/// A bad query or flag, a missing file, or no readable file at all.
const FAILURE: u8 = 2;

pub fn run() -> ExitCode {
    let args = args::Args::parse();
    let mut out = Out::new();
    match futures::executor::block_on(commands::run(args, &mut out))
        .and_then(|status| out.flush().map(|()| status))
    {
        Ok(status) => status,
        Err(_) if out.is_closed() => ExitCode::SUCCESS,
        Err(error) => {
            out::tell(&format!("logfall: {}", escape_lines(&error.message)));
            ExitCode::from(FAILURE)
        }
    }
}
