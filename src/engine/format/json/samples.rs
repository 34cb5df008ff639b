//! One invented line from each JSON logger.

use crate::engine::format::Sample;

pub const SAMPLES: &[Sample] = &[
    // etcd
    Sample {
        text: r#"{"level":"warn","ts":"2025-03-07T10:15:07.25+0100","msg":"request stats","expected-duration":"1s","time spent":"49.6µs"}"#,
        reads_as: "2025-03-07T09:15:07.250Z warn 0.0496 <request stats>…",
    },
    // An etcd trace
    Sample {
        text: r#"{"level":"info","ts":"2025-03-07T09:15:07Z","msg":"trace[9] range","detail":"{range_begin:/a; n:1; }","duration":"1m3.5s"}"#,
        reads_as: "2025-03-07T09:15:07Z info 63500 <trace[9] range> level=info ts=2025-03-07T09:15:07Z msg=trace[9] range detail={range_begin:/a; n:1; } range_begin=/a n=1…",
    },
    // Kubernetes, an info record
    Sample {
        text: r#"{"ts":1741338902004.217,"caller":"a.go:4","msg":"Synced","v":0,"err":"x"}"#,
        reads_as: "2025-03-07T09:15:02.004217Z info - <Synced>…",
    },
    // Kubernetes, an error
    Sample {
        text: r#"{"ts":1741338902004.217,"caller":"a.go:4","msg":"Failed","err":"x"}"#,
        reads_as: "2025-03-07T09:15:02.004217Z error - <Failed>…",
    },
    // Kubernetes, a trace
    Sample {
        text: r#"{"ts":1741338902000,"msg":"Trace[3]: \"Get\" url:/a (07-Mar-2025 09:15:01.000) (total time: 999ms):\nTrace[3]: [999.5ms] [999.5ms] END\n","v":0}"#,
        reads_as: r#"2025-03-07T09:15:02Z info 999.5 <Trace[3]: "Get" /a>…"#,
    },
    // An audit event
    Sample {
        text: r#"{"kind":"Event","level":"Metadata","auditID":"7c","requestURI":"/a","verb":"list","responseStatus":{"code":403},"requestReceivedTimestamp":"2025-03-07T09:15:06Z","stageTimestamp":"2025-03-07T09:15:06.91Z"}"#,
        reads_as: "2025-03-07T09:15:06.910Z warn 910 <list /a>…",
    },
    // zap and Caddy
    Sample {
        text: r#"{"level":"dpanic","ts":1741338902.5,"msg":"m","duration":0.25}"#,
        reads_as: "2025-03-07T09:15:02.500Z error 250 <m>…",
    },
    // zerolog
    Sample {
        text: r#"{"level":"panic","time":"2025-03-07T09:15:02Z","message":"m","elapsed":3}"#,
        reads_as: "2025-03-07T09:15:02Z fatal 3 <m>…",
    },
    // slog
    Sample {
        text: r#"{"time":"2025-03-07T09:15:02Z","level":"WARN","msg":"m","took":2000000}"#,
        reads_as: "2025-03-07T09:15:02Z warn 2 <m>…",
    },
    // pino and bunyan
    Sample {
        text: r#"{"level":50,"time":1741338902000,"msg":"m","v":0,"responseTime":7}"#,
        reads_as: "2025-03-07T09:15:02Z error 7 <m>…",
    },
    // winston
    Sample {
        text: r#"{"level":"silly","message":"m","timestamp":"2025-03-07T09:15:02Z"}"#,
        reads_as: "2025-03-07T09:15:02Z trace - <m>…",
    },
    // Serilog
    Sample {
        text: r#"{"@t":"2025-03-07T09:15:02Z","@mt":"Hello {User}"}"#,
        reads_as: "2025-03-07T09:15:02Z info - <Hello {User}>…",
    },
    // Elastic Common Schema
    Sample {
        text: r#"{"@timestamp":"2025-03-07T09:15:02Z","log":{"level":"error"},"message":"m","event":{"duration":5000000}}"#,
        reads_as: "2025-03-07T09:15:02Z error 5 <m> @timestamp=2025-03-07T09:15:02Z log.level=error…",
    },
    // log4j2
    Sample {
        text: r#"{"instant":{"epochSecond":1741338902,"nanoOfSecond":7},"level":"DEBUG","message":"m"}"#,
        reads_as: "2025-03-07T09:15:02.000000007Z debug - <m>…",
    },
    // python-json-logger
    Sample {
        text: r#"{"asctime":"2025-03-07 09:15:02,004","levelname":"CRITICAL","message":"m"}"#,
        reads_as: "2025-03-07T09:15:02.004Z fatal - <m>…",
    },
    // structlog
    Sample {
        text: r#"{"event":"m","level":"warning","timestamp":1741338902.25}"#,
        reads_as: "2025-03-07T09:15:02.250Z warn - <m>…",
    },
    // Rust's tracing
    Sample {
        text: r#"{"timestamp":"2025-03-07T09:15:02Z","level":"TRACE","fields":{"message":"m"}}"#,
        reads_as: "2025-03-07T09:15:02Z trace - <m>…",
    },
    // OpenTelemetry
    Sample {
        text: r#"{"attributes":[{"key":"n","value":{"intValue":"3"}}],"timeUnixNano":"1741338902000000001","severityNumber":13,"body":{"stringValue":"m"}}"#,
        reads_as: "2025-03-07T09:15:02.000000001Z warn - <m> attributes.n=3…",
    },
    // Google Cloud
    Sample {
        text: r#"{"jsonPayload":{"message":"m"},"severity":"NOTICE","timestamp":"2025-03-07T09:15:02Z","httpRequest":{"latency":"0.5s"}}"#,
        reads_as: "2025-03-07T09:15:02Z info 500 <m>…",
    },
    // journald
    Sample {
        text: r#"{ "__REALTIME_TIMESTAMP" : "1741338902000001", "PRIORITY" : "4", "MESSAGE" : [104, 105] }"#,
        reads_as: "2025-03-07T09:15:02.000001Z warn - <hi>…",
    },
    // MongoDB
    Sample {
        text: r#"{"t":{"$date":"2025-03-07T09:15:02.000+00:00"},"s":"D2","msg":"m","attr":{"durationMillis":120}}"#,
        reads_as: "2025-03-07T09:15:02Z debug 120 <m>…",
    },
    // A logger of its own
    Sample {
        text: r#"{"logged_at":"2025-03-07T09:15:02Z","log_severity":"Error","log_message":"m","id":18446744073709551557}"#,
        reads_as: "2025-03-07T09:15:02Z error - <m> logged_at=2025-03-07T09:15:02Z log_severity=Error log_message=m id=18446744073709551557",
    },
    // A line that was cut short
    Sample {
        text: r#"{"time":"2025-03-07T09:15:02Z","level":"info","msg":"m","note":"unfini"#,
        reads_as: "2025-03-07T09:15:02Z info - <m>…",
    },
];
