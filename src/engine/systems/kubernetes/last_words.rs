//! Why a container keeps ending, in the words of its previous log.

use crate::engine::analysis::findings::{Facts, Finding, SourceProfile};
use crate::engine::analysis::signals::Quote;

/// Quotes the log in the title of a crash loop, and cites it first.
pub fn quote(facts: &Facts, finding: &mut Finding) {
    let Some(quote) = last_words(facts, finding) else { return };
    let statement = finding.title.split([':', '.']).next().unwrap_or_default();
    finding.set_title(format!("{statement}: {}", quote.text));
    finding.cite_first(facts, quote.pointer);
}

fn last_words<'f>(facts: &'f Facts, finding: &Finding) -> Option<&'f Quote> {
    let is_its_log = |profile: &SourceProfile| {
        let producer = &profile.producer;
        !profile.is_snapshot && finding.concerns(&producer.namespace, &producer.component)
    };
    let logs = facts.sources.iter().filter(|(source, profile)| {
        is_its_log(profile) && facts.are_of_one_installation(**source, finding.source())
    });

    let mut best = None;
    for (source, SourceProfile { producer, .. }) in logs {
        let is_of_its_pod = finding.site.instances.contains(&producer.instance);
        // The log of another replica, which works, says nothing of the crash.
        let may_tell = is_of_its_pod || producer.pod.is_empty() || producer.is_previous;
        if let Some(quote) = facts.endings.of_source(*source)
            && quote.is_complaint()
            && may_tell
        {
            let rank = (is_of_its_pod, producer.is_previous, quote.weight);
            if best.is_none_or(|(best_rank, _)| rank > best_rank) {
                best = Some((rank, quote));
            }
        }
    }
    best.map(|(_, quote)| quote)
}
