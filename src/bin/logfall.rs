fn main() -> std::process::ExitCode {
    logfall::run_cli()
}
