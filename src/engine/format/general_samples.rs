//! Invented lines in the layouts that the general reader must know.

use super::Sample;

pub const SAMPLES: &[Sample] = &[
    // log4j
    Sample {
        text: "2025-03-07 09:15:02,004 ERROR [main] shop.Oven - no gas took=2s\njava.lang.IllegalStateException: cold\n\tat shop.Oven.light(Oven.java:7)",
        reads_as: "2025-03-07T09:15:02.004Z error 2000 <no gas took=2s> logger=shop.Oven thread=main took=2s",
    },
    // logback
    Sample {
        text: "2025-03-07 09:15:02.004 [pool-1] WARN  shop.Oven - low gas",
        reads_as: "2025-03-07T09:15:02.004Z warn - <low gas> logger=shop.Oven thread=pool-1",
    },
    // Spring Boot
    Sample {
        text: "2025-03-07T09:15:02.004Z  INFO 41 --- [  main] s.Oven      : lit",
        reads_as: "2025-03-07T09:15:02.004Z info - <lit> logger=s.Oven thread=main pid=41",
    },
    // Python
    Sample {
        text: "2025-03-07 09:15:02,004 - oven - CRITICAL - fire",
        reads_as: "2025-03-07T09:15:02.004Z fatal - <fire> logger=oven",
    },
    // Rails
    Sample {
        text: "W, [2025-03-07T09:15:02.004000 #41]  WARN -- : Completed 404 in 9ms",
        reads_as: "2025-03-07T09:15:02.004Z warn 9 <Completed 404 in 9ms>",
    },
    // Go, where a sentence starts like a level
    Sample {
        text: "2025/03/07 09:15:02 Error rates are fine",
        reads_as: "2025-03-07T09:15:02Z - - <Error rates are fine>",
    },
    // A level in the message
    Sample {
        text: "2025-03-07 09:15:02 template ERROR page built",
        reads_as: "2025-03-07T09:15:02Z - - <template ERROR page built>",
    },
    // env_logger
    Sample {
        text: "[2025-03-07T09:15:02Z DEBUG oven::door] open",
        reads_as: "2025-03-07T09:15:02Z debug - <open> logger=oven::door",
    },
    // logcat
    Sample {
        text: "03-07 09:15:02.004  1702  2395 E Oven: no gas",
        reads_as: "2025-03-07T09:15:02.004Z error - <Oven: no gas> pid=1702",
    },
    // Monolog
    Sample {
        text: "[2025-03-07 09:15:02] shop.WARNING: late",
        reads_as: "2025-03-07T09:15:02Z warn - <late>",
    },
    // The level first
    Sample {
        text: "INFO  [main] 2025-03-07 09:15:02,004 lit",
        reads_as: "2025-03-07T09:15:02.004Z info - <lit>",
    },
    // HAProxy
    Sample {
        text: "10.0.0.9:5 [07/Mar/2025:09:15:02.004] web app/a 0/0/1/5/6 200",
        reads_as: "2025-03-07T09:15:02.004Z - - <web app/a 0/0/1/5/6 200>",
    },
    // A twelve-hour clock
    Sample {
        text: "Mar 7, 2025 12:15:02 AM SEVERE: no gas",
        reads_as: "2025-03-07T00:15:02Z error - <no gas>",
    },
    // Copied from a web page
    Sample {
        text: "2025-03-07\u{a0}09:15:02\u{a0}WARN\u{a0}late",
        reads_as: "2025-03-07T09:15:02Z warn - <late>",
    },
    // Celery
    Sample {
        text: "[2025-03-07 09:15:02,004: ERROR/Worker-1] lost",
        reads_as: "2025-03-07T09:15:02.004Z error - <lost> logger=Worker-1",
    },
    // Django, and a line that only starts like Envoy's
    Sample {
        text: r#"[07/Mar/2025 09:15:02] "GET /jam HTTP/1.1" 500 - 7 12 40"#,
        reads_as: r#"2025-03-07T09:15:02Z error - <"GET /jam HTTP/1.1" 500 - 7 12 40> status=500 method=GET path=/jam…"#,
    },
    // cloud-init
    Sample {
        text: "2025-03-07 09:15:02,004 - oven.py[WARNING]: cold",
        reads_as: "2025-03-07T09:15:02.004Z warn - <cold> logger=oven.py",
    },
    // Pasted from a document
    Sample {
        text: "2025-03-07 09:15:02 –\u{a0}WARN -\u{a0}cold",
        reads_as: "2025-03-07T09:15:02Z warn - <cold>",
    },
    // Telegraf
    Sample {
        text: "2025-03-07T09:15:02Z E! cold",
        reads_as: "2025-03-07T09:15:02Z error - <cold>",
    },
    // An epoch
    Sample { text: "1741338902004 lit", reads_as: "2025-03-07T09:15:02.004Z - - <lit>" },
    // A name before the level
    Sample {
        text: "2025-03-07 09:15:01 oven info lit\n2025-03-07 09:15:02 hob warn cold",
        reads_as: "2025-03-07T09:15:02Z warn - <cold> logger=hob",
    },
];
