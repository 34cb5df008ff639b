//! The command line: the same engine over native files and threads.

mod args;
mod commands;
mod follow;
mod grid;
mod host;
mod inputs;
mod load;
mod out;
mod overview;
mod report;
mod tables;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use futures::executor::block_on;

use self::args::Args;
use self::out::Out;
use crate::engine::base::Result;

/// The exit status for a bad query or flag, a missing file, or no readable file at all.
const FAILURE: u8 = 2;

pub fn run() -> ExitCode {
    let args = Args::parse();
    let mut out = Out::new();
    match run_and_flush(args, &mut out) {
        Ok(status) => status,
        Err(_) if out.is_closed() => ExitCode::SUCCESS,
        Err(error) => {
            out::print_error(&error.message);
            ExitCode::from(FAILURE)
        }
    }
}

fn run_and_flush(args: Args, out: &mut Out) -> Result<ExitCode> {
    let status = block_on(commands::run(args, out))?;
    out.flush()?;
    Ok(status)
}
