//! `throttling`: requests were refused or delayed by a rate limit.

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::{Run, Watch, any};
use crate::engine::base::time::MINUTE;
use crate::engine::base::units::plural;

static DELAYED: Watch = Watch {
    name: "delayed",
    phrases: &[
        "due to client-side throttling",
        "Throttling request took",
        "Waited before sending request",
    ],
    gap: MINUTE,
    read: any,
};
static REFUSED: Watch = Watch {
    name: "refused",
    phrases: &[
        "Too many requests, please try again later",
        "has received too many requests",
        " resp=429",
        "\"code\":429",
    ],
    gap: MINUTE,
    read: any,
};

pub static KIND: Kind = Kind { watches: &[&DELAYED, &REFUSED], find };

fn find(case: &Case, _: &[Finding]) -> Vec<Finding> {
    let describe = |run: &Run| {
        let (requests, name) = (plural(run.count, "request"), case.name(run.source));
        let (title, explanation, advice) = match run.is(&DELAYED) {
            true => (
                format!("The client's own rate limit delayed at least {requests} in {name}."),
                "The limiter is in the client, not the API server. It logs only some of the waits.",
                "Raise the client's QPS and burst, or find out why it sends so much.",
            ),
            false => (
                format!("The API server refused {requests} in {name} as too many."),
                "API Priority and Fairness had no room for them.",
                "Find the flow schema and priority level that were full, and the client that filled them.",
            ),
        };
        let routine = run.count < 3 || case.at_start_up(run.source, run.span, 60);
        case.finding("throttling", &run.watch, &[run]).says(
            if routine { Severity::Info } else { Severity::Warn },
            title,
            explanation,
            advice,
        )
    };
    case.runs(&DELAYED).chain(case.runs(&REFUSED)).map(describe).collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn the_clients_limiter_is_not_blamed_on_the_server() {
        let log = [1, 11, 21]
            .map(|second| {
                klog(
                    'I',
                    second,
                    "Waited for 1.2s due to client-side throttling, not priority and fairness",
                )
            })
            .concat();
        assert_eq!(
            titles(&log),
            ["warn: The client's own rate limit delayed at least 3 requests in a.log."]
        );
    }
}
