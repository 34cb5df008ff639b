#![no_main]

logfall_fuzz::target!(reports);
