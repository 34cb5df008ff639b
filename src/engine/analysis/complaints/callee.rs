//! Whom a program called, as its error says it.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::servers;
use crate::engine::base::scan::clip;

/// An address stands near the start of an error.
const SEARCHED_BYTES: usize = 600;

/// Its groups are words for no answer, words for no connection, and other words for a failed call.
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    let waited = r"time[ds]? ?-?out|deadline|not responding";
    let refused =
        r"refused|unreachable|no route|no such host|enotfound|unknownhost|is down|no live";
    let failed = r"connect|reset|closed|broken pipe|eof\b|hang up|gone away|unavailable|upstream|\b50[0234]\b";
    compile(&format!("(?i-u)({waited})|({refused})|({failed})"))
});
/// Each has a group for the host and one for the port. The surest comes first.
static ADDRESSES: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        r#"(?:host=|server at |server on )['"]?([-.\w]+)['"]?(?: \([.:\w]+\))?(?:[,) (]+port[= ]([0-9]+))"#,
        r"->([.0-9]+):([0-9]+)",
        r"[a-z]://(?:[-.:*%\w]*@)?([-.\w]+)(?::([0-9]+))?",
        r"(?:lookup|ENOTFOUND|UnknownHostException:) ([-.\w]+)()",
        r"(?:^|[ /'(=])((?:[0-9]+\.){3}[0-9]+|localhost|[a-z][-a-z0-9]*(?:\.[-a-z0-9]+){2,})(?::|', )([0-9]{2,5})\b",
        // With a smaller number, it is as likely to be a key in a cache.
        r"(?:^|[ '(=])([a-z][-a-z0-9]+)(?::|', )([0-9]{4,5}|80|443)\b",
    ]
    .map(|source| compile(&format!("(?-u){source}")))
});
/// What follows one of these is about the caller.
const CALLER: [&str; 4] = [", client: ", " from ", "serving ", "client="];

fn compile(source: &str) -> Regex {
    Regex::new(source).expect("these expressions are fixed, and tested")
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Outcome {
    #[default]
    Failed,
    Refused,
    TimedOut,
}

/// Text that is not known is empty, and all of it may be: then a call failed, to somebody.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Callee {
    pub host: String,
    pub port: Option<u16>,
    /// The name of one of the [`servers`], or of a proxy's group of hosts.
    pub service: String,
    pub outcome: Outcome,
}

impl Callee {
    /// As a proxy gives it. Of several that it tried, the first failed.
    pub fn at_address(text: &str) -> Option<Self> {
        let address = text.rsplit("://").next()?.split([',', '/']).next()?;
        let (host, port) = address.rsplit_once(':')?;
        Some(Self { host: host.to_owned(), port: Some(port.parse().ok()?), ..Self::default() })
    }

    pub fn of_backend(backend: &str, server: &str) -> Self {
        // As in `<NOSRV>`.
        let host = if server.starts_with('<') { "" } else { server };
        Self { host: host.to_owned(), service: backend.to_owned(), ..Self::default() }
    }

    /// `None` if `statements` tell of no call that failed.
    pub fn of_failed_call(statements: &[&str]) -> Option<Self> {
        let statements = statements.iter().map(|statement| clip(statement, SEARCHED_BYTES));
        let failures = statements.clone().filter(|statement| FAILURE.is_match(statement));
        let text = failures.collect::<Vec<_>>().join("\n");
        let outcomes = FAILURE.captures_iter(&text).map(|found| match found.get(1) {
            Some(_) => Outcome::TimedOut,
            None if found.get(2).is_some() => Outcome::Refused,
            None => Outcome::Failed,
        });
        let mut callee = Self { outcome: outcomes.max()?, ..Self::default() };

        let everything = statements.collect::<Vec<_>>().join("\n");
        callee.service = servers::named_in(&everything.to_lowercase())
            .map_or("", |server| server.name)
            .to_owned();
        if let Some((host, port)) = address_in(&text).or_else(|| address_in(&everything)) {
            callee.host = host.to_owned();
            callee.port = port;
        }
        Some(callee)
    }

    pub fn is_known(&self) -> bool {
        !self.host.is_empty() || !self.service.is_empty()
    }
}

fn address_in(text: &str) -> Option<(&str, Option<u16>)> {
    let is_caller = |start: usize| CALLER.iter().any(|lead| text[..start].ends_with(lead));
    // nginx names the client and the request before the upstream, and its own host after it.
    let text_of_callee = match text.split_once(", upstream: ") {
        Some((_, upstream)) => upstream,
        None => text.split(CALLER[0]).next()?,
    };
    let offset = text_of_callee.as_ptr().addr() - text.as_ptr().addr();
    let mut matches = ADDRESSES.iter().flat_map(|regex| regex.captures_iter(text_of_callee));
    matches.find_map(|found| {
        let host = found.get(1).filter(|host| !is_caller(offset + host.start()))?;
        Some((host.as_str(), found.get(2).and_then(|port| port.as_str().parse().ok())))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn callee(text: &str) -> Option<String> {
        let Callee { host, port, service, outcome } = Callee::of_failed_call(&[text])?;
        Some(format!("{host}:{} {service} {outcome:?}", port.unwrap_or_default()))
    }

    #[test]
    fn each_client_is_understood() {
        for (text, wanted) in [
            ("HTTPConnectionPool(host='mill', port=81): Read timed out.", "mill:81  TimedOut"),
            ("connect ECONNREFUSED 10.0.0.7:81", "10.0.0.7:81  Refused"),
            ("read tcp 10.0.0.9:41234->10.0.0.7:81: connection reset", "10.0.0.7:81  Failed"),
            (r#"Get "http://mill/flour": context deadline exceeded"#, "mill:0  TimedOut"),
            ("dial tcp: lookup mill on 10.0.0.2:53: no such host", "mill:0  Refused"),
            ("redis.ConnectionError: Error 111 connecting to jar:6380.", "jar:6380 redis Failed"),
            (r#"connection to server at "db", port 5433 failed"#, "db:5433  Failed"),
            (
                r#"upstream timed out, client: 10.0.0.9, upstream: "http://10.0.0.7:81/""#,
                "10.0.0.7:81  TimedOut",
            ),
            ("connection from 10.0.0.9:41234 was reset at oven.go:77", ":0  Failed"),
        ] {
            assert_eq!(callee(text).unwrap(), wanted, "{text}");
        }
        assert_eq!(callee("no flour at http://mill:81"), None);
    }
}
