fn main() {
    logfall::run_in_browser();
}
