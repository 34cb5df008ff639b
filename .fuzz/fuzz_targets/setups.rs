#![no_main]

logfall_fuzz::target!(setups);
