//! From the addresses and names in errors to the components whose logs are at hand.

use std::collections::BTreeSet;
use std::net::IpAddr;

use crate::engine::analysis::complaints::Callee;
use crate::engine::analysis::complaints::servers::{self, Server};
use crate::engine::analysis::findings::Facts;
use crate::engine::analysis::signals::SignalName;
use crate::engine::base::SourceId;
use crate::engine::input::producer::names::{without_domain, without_replica_number};

/// Its subject is the port that its writer listens on.
static LISTENING: SignalName = SignalName::new("listening");

/// Formats in which a proxy writes of the requests that it passes on.
const PROXY_FORMATS: [&str; 12] = [
    "access",
    "aws-alb",
    "aws-elb",
    "caddy",
    "envoy",
    "haproxy",
    "http-error",
    "ingress-nginx",
    "istio",
    "squid",
    "traefik",
    "traefik-json",
];

/// These may log in any format.
const PROXY_NAMES: [&str; 6] = ["caddy", "envoy", "haproxy", "ingress", "nginx", "traefik"];

const MOST_IN_SMALL_SYSTEM: usize = 15;

/// Somebody who may be to blame.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Party {
    /// Its address, if nothing names it.
    pub component: String,
    /// Empty unless one is meant.
    pub instance: String,
}

impl Party {
    pub fn new(component: &str, instance: &str) -> Self {
        Self { component: component.to_owned(), instance: instance.to_owned() }
    }
}

pub struct Directory<'f> {
    pub facts: &'f Facts<'f>,
    /// Every instance that has a log, with the format of that.
    known: BTreeSet<(Party, &'f str)>,
}

/// `shop-2`, `shop_2` and `Shop2` are the same.
fn is_same_name(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    !a.is_empty() && letters(a) == letters(b)
}

impl<'f> Directory<'f> {
    pub fn new(facts: &'f Facts<'f>) -> Self {
        let mut known = BTreeSet::new();
        for (source, profile) in facts.sources.iter().filter(|(_, profile)| !profile.is_snapshot) {
            let has_complained = facts.complaints.of_source(*source).next().is_some();
            if !has_complained
                && facts.errors.main_component(*source) == Some(&profile.producer.component)
            {
                let party = Party::new(&profile.producer.component, &profile.producer.instance);
                known.insert((party, &*profile.format));
            }
        }
        for complaint in facts.complaints.iter() {
            let party = Party::new(&complaint.about.component, &complaint.about.instance);
            known.insert((party, &*facts.sources[&complaint.source].format));
        }
        Self { facts, known }
    }

    fn parties(&self) -> impl Iterator<Item = &Party> {
        self.known.iter().map(|(party, _)| party)
    }

    pub fn writer_of(&self, source: SourceId) -> Party {
        let producer = &self.facts.sources[&source].producer;
        let party = Party::new(&producer.component, &producer.instance);
        if self.parties().any(|known| *known == party) {
            party
        } else {
            Party::new(&party.component, "")
        }
    }

    pub fn has_log(&self, component: &str) -> bool {
        self.parties().any(|party| party.component == component)
    }

    /// In a small system, what goes wrong at one time has one cause. In a large one, that takes a
    /// call to show.
    pub fn is_small(&self) -> bool {
        let components: BTreeSet<&String> = self.parties().map(|party| &party.component).collect();
        components.len() <= MOST_IN_SMALL_SYSTEM
    }

    pub fn is_proxy(&self, component: &str) -> bool {
        let mut logs = self.known.iter().filter(|(party, _)| party.component == component);
        PROXY_NAMES.iter().any(|name| component.contains(name))
            || (logs.clone().next().is_some()
                && logs.all(|(_, format)| PROXY_FORMATS.contains(format)))
    }

    /// Whether it is a database, a cache or a queue, which calls nobody.
    pub fn is_store(&self, component: &str) -> bool {
        let logs = self.known.iter().filter(|(party, _)| party.component == component);
        let mut names = logs.map(|(_, format)| *format).chain([component]);
        names.any(|name| servers::named_in(&name.to_lowercase()).is_some())
    }

    pub fn has_peers(&self, component: &str) -> bool {
        let instances = self.parties().filter(|party| party.component == component);
        instances.collect::<BTreeSet<_>>().len() > 1
    }

    pub fn says_its_port(&self, component: &str) -> bool {
        self.facts.runs(&LISTENING).iter().any(|run| run.component == component)
    }

    /// `None` if the error does not say who was called.
    pub fn resolve(&self, callee: &Callee) -> Option<Party> {
        if !callee.is_known() {
            return None;
        }
        let server = servers::named_in(&callee.service).or(callee.port.and_then(servers::on_port));
        let found = self
            .with_name(without_domain(&callee.host))
            .or_else(|| self.listening_on(callee.port?))
            .or_else(|| self.with_name(&callee.service))
            .or_else(|| Some(self.running(server?)));
        Some(found.unwrap_or_else(|| stranger(callee)))
    }

    /// A rule gives the name of a server, of an instance, or of an address.
    pub fn resolve_name(&self, name: &str) -> Party {
        let callee = Callee::at_address(name).unwrap_or_else(|| match name.split_once('/') {
            Some((backend, server)) => Callee::of_backend(backend, server),
            None => Callee { service: name.to_owned(), ..Callee::default() },
        });
        self.resolve(&callee).unwrap_or_default()
    }

    fn with_name(&self, name: &str) -> Option<Party> {
        if let Some(party) = self.parties().find(|party| is_same_name(name, &party.component)) {
            return Some(Party::new(&party.component, ""));
        }
        self.parties().find(|party| is_same_name(name, &party.instance)).cloned()
    }

    /// Replicas on several hosts have the same port.
    fn listening_on(&self, port: u16) -> Option<Party> {
        let port = port.to_string();
        let mut listeners = BTreeSet::new();
        for run in self.facts.runs(&LISTENING).iter().filter(|run| run.is_about(&port)) {
            listeners.extend(run.instances.names().map(|name| Party::new(&run.component, name)));
        }
        let (first, last) = (listeners.first()?, listeners.last()?);
        let instance = if first == last { &first.instance } else { "" };
        (first.component == last.component).then(|| Party::new(&first.component, instance))
    }

    fn running(&self, server: &Server) -> Party {
        let is_sign = |name: &str| {
            servers::named_in(&name.to_lowercase()).is_some_and(|named| named.name == server.name)
        };
        let log =
            self.known.iter().find(|(party, format)| is_sign(&party.component) || is_sign(format));
        Party::new(log.map_or(server.name, |(party, _)| &party.component), "")
    }
}

/// One whose log is not at hand.
fn stranger(callee: &Callee) -> Party {
    let is_address = callee.host.parse::<IpAddr>().is_ok() || callee.host == "localhost";
    match callee.port {
        Some(port) if is_address => Party::new(&format!("{}:{port}", callee.host), ""),
        _ if callee.host.is_empty() => Party::new(&callee.service, ""),
        _ if !callee.service.is_empty() => Party::new(&callee.service, &callee.host),
        _ => {
            let name = if callee.host.contains(".svc") {
                without_domain(&callee.host)
            } else {
                &callee.host
            };
            Party::new(without_replica_number(name), "")
        }
    }
}
