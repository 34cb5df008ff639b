//! klog and glog: `W0307 09:15:02.004217       1 store.go:88] cache is stale`.

use std::borrow::Cow;

use super::trace::{Trace, kube};
use super::{Flow, Format, Header, MORE, Visit, pairs};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{Date, Stamp, precise_time, time_of_day};
use crate::engine::base::value::{Raw, unescape};

pub struct Klog;

struct Line<'a> {
    header: Header,
    pid: &'a str,
    caller: &'a str,
    body: &'a str,
}

#[inline(always)]
fn parse(text: &str) -> Option<Line<'_>> {
    let mut cursor = Cursor::new(text);
    let level = Level::from_letter(cursor.one_of(b"IWEF")?);
    // Newer glog writes the year too.
    let year = if !cursor.peek_at(4)?.is_ascii_digit() { None } else { Some(cursor.digits(4, 4)?) };
    let (month, day) = (cursor.digits(2, 2)?, cursor.digits(2, 2)?);
    let date =
        year.map_or(Date::month_day(month, day), |year| Date::ymd(year as i32, month, day))?;
    cursor.spaces().then_some(())?;
    let stamp = Stamp {
        date,
        time: cursor.attempt(precise_time).or_else(|| time_of_day(&mut cursor))?,
        offset: None,
    };
    cursor.spaces();
    let pid = cursor.take_while(|byte| byte.is_ascii_hexdigit() || byte == b'x');
    cursor.spaces().then_some(())?;
    let caller = cursor.until([b']', b' ', b'\n']);
    cursor.expect(b']')?;
    let _ = cursor.eat(b' ') || cursor.eat_str("\u{a0}");
    Some(Line { header: Header::new(stamp, level), pid, caller, body: cursor.rest() })
}

/// Splits a structured body into its quoted message and its pairs.
#[inline]
fn structured(body: &str) -> Option<(&str, &str)> {
    let mut cursor = Cursor::new(body);
    let message = cursor.quoted()?;
    let rest = cursor.rest();
    let next = Cursor::new(rest.trim_start_matches(' ')).until([b' ', b'\n']);
    (next.is_empty() || next.contains('=')).then_some((message, rest))
}

impl Format for Klog {
    fn header(&self, line: &str) -> Option<Header> {
        let Line { mut header, body, .. } = parse(line)?;
        header.is_trace = kube::starts(body);
        header.unfinished = header.is_trace || body.ends_with("=<");
        if !header.unfinished {
            header.duration = pairs::duration(body);
        }
        // A watch's latency is the life of its connection.
        header.duration = header
            .duration
            .filter(|_| !body.contains("verb=\"WATCH\"") && !body.contains("hijacked=true"));
        Some(header)
    }

    fn finish(&self, record: &str, header: &mut Header) {
        header.duration =
            if header.is_trace { kube::total(record) } else { pairs::duration(record) };
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let body = parse(record).map_or(record, |line| line.body);
        match structured(body) {
            Some((message, _)) => unescape(message),
            None => kube::summary(body).map_or(first_line(body).trim().into(), Cow::Owned),
        }
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(Line { pid, caller, body, .. }) = parse(record) else { return MORE };
        if kube::starts(body) {
            kube::fields(body, visit)?;
        } else {
            pairs::visit(structured(body).map_or(body, |(_, pairs)| pairs), visit)?;
        }
        visit("caller", Raw::text(caller))?;
        visit("pid", Raw::bare(pid))
    }

    fn trace(&self, record: &str) -> Option<Trace> {
        kube::parse(parse(record)?.body)
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        use super::Sample;
        &[
            Sample {
                text: "W0307 09:15:02.004217 1952452992 pantry.go:88] jam is stale",
                reads_as: "2025-03-07T09:15:02.004217Z warn - <jam is stale> caller=pantry.go:88 pid=1952452992",
            },
            Sample {
                text: "W0307\u{a0}09:15:02.004217\u{a0}\u{a0}1\u{a0}pantry.go:88]\u{a0}pasted",
                reads_as: "2025-03-07T09:15:02.004217Z warn - <pasted> caller=pantry.go:88 pid=1",
            },
            Sample {
                text: r#"E0307 09:15:03.120044       1 oven.go:41] "Bake failed" err="tin \"a\" k=1" tin={Name:a Size:8} ips={"IPv4":"10.0.0.1"} took="2s""#,
                reads_as: "2025-03-07T09:15:03.120044Z error 2000 <Bake failed> err=tin \"a\" k=1 tin={Name:a Size:8} ips.IPv4=10.0.0.1 took=2s…",
            },
            Sample {
                text: "I0307 09:15:03.200000       1 probe.go:9] \"Poked\" output=<\n\tsoft\n\tsticky\n > loaf=\"rye\"",
                reads_as: "2025-03-07T09:15:03.200Z info - <Poked> output=soft\nsticky loaf=rye…",
            },
            Sample {
                text: r#"I0307 09:15:04.500120       1 httplog.go:132] "HTTP" verb="LIST" URI="/api/v1/pods?limit=5" latency="1.2s" resp=200"#,
                reads_as: "2025-03-07T09:15:04.500120Z info 1200 <HTTP> verb=LIST URI=/api/v1/pods?limit=5 latency=1.2s resp=200…",
            },
            Sample {
                text: "I0307 09:15:06.910300       1 trace.go:236] Trace[7]: \"Get\" accept:a/b, */*,url:/tins/a,verb:GET (07-Mar-2025 09:15:06.000) (total time: 910ms):\nTrace[7]: [910.2ms] [910.2ms] END",
                reads_as: "2025-03-07T09:15:06.910300Z info 910.2 <Trace[7]: \"Get\" /tins/a> accept=a/b, */* url=/tins/a verb=GET…",
            },
        ]
    }
}
