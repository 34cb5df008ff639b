//! A timed record as an operation: who asked for what.

use serde::{Deserialize, Serialize};

use super::phases::Phases;
use super::storage_keys;
use crate::engine::analysis::signals::{asks_for_stream, client_of_agent, url_parameter};
use crate::engine::base::value::Raw;
use crate::engine::format::trace::{Trace, Writer};
use crate::engine::format::{ENOUGH, Flow, MORE, Visit};
use crate::engine::index::Record;
use crate::engine::query::jobs::Row;

/// One wait is logged in several layers, so counts are kept within one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Layer {
    /// A request to the API server.
    Request,
    /// A part of a request that was logged on its own: storage, a webhook, a cache.
    Internal,
    Etcd,
    /// A loop or an informer, which no client waits for.
    #[default]
    Background,
}

impl Layer {
    pub const ALL: [Self; 4] = [Self::Request, Self::Etcd, Self::Internal, Self::Background];

    pub fn name(self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::Internal => "internal",
            Self::Etcd => "etcd",
            Self::Background => "background",
        }
    }
}

/// The fields that every trace has, whatever its writer and version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aspect {
    Layer,
    Phase,
    Verb,
    Resource,
    Client,
    Key,
}

impl Aspect {
    pub const ALL: [Self; 6] =
        [Self::Layer, Self::Phase, Self::Verb, Self::Resource, Self::Client, Self::Key];

    pub fn name(self) -> &'static str {
        match self {
            Self::Layer => "trace.layer",
            Self::Phase => "trace.phase",
            Self::Verb => "trace.verb",
            Self::Resource => "trace.resource",
            Self::Client => "trace.client",
            Self::Key => "trace.key",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|aspect| aspect.name() == name)
    }
}

/// Text that is not known is empty.
#[derive(Clone, Debug, Default)]
pub struct Operation {
    pub layer: Layer,
    pub phases: Phases,
    pub verb: String,
    pub resource: String,
    pub client: String,
    pub key: String,
    pub webhook: String,
    pub audit_id: String,
    /// It is an event of the audit log.
    pub is_audited: bool,
    /// A list that was read in pages.
    pub paged: bool,
    /// A watch, a log stream or a shell, whose duration is the life of a connection.
    pub long_lived: bool,
}

impl Operation {
    pub fn of_trace(record: &Record) -> Option<Self> {
        Some(Self::of_record(record, Some(&record.trace()?)))
    }

    pub fn of_record(record: &Record, trace: Option<&Trace>) -> Self {
        Self::new(trace, &|visit| record.fields(visit))
    }

    /// Stops reading at the last field that says who waited for what. The key of a new object then
    /// lacks its name.
    pub fn in_brief(record: &Record, trace: &Trace) -> Self {
        if trace.writer == Writer::Audit {
            return Self::of_record(record, Some(trace));
        }
        let needs_steps = trace.name == "List"
            || trace.steps.iter().any(|step| step.nested && step.name.ends_with("webhook"));
        let wanted: &[&str] = if trace.writer == Writer::Etcd {
            &["range_begin"]
        } else {
            &["url", "user-agent", "verb"]
        };

        Self::new(Some(trace), &|visit| {
            let mut seen = 0;
            record.fields(&mut |name, value| {
                visit(name, value)?;
                seen += usize::from(wanted.contains(&name));
                if seen == wanted.len() && !needs_steps { ENOUGH } else { MORE }
            })
        })
    }

    pub fn of_row(row: &Row) -> Self {
        Self::new(row.trace.as_ref(), &|visit| {
            row.fields.iter().try_for_each(|(name, value)| visit(name, Raw::text(&value.to_text())))
        })
    }

    fn new(trace: Option<&Trace>, fields: &dyn Fn(&mut Visit) -> Flow) -> Self {
        let mut operation = Self::default();
        let mut url = String::new();
        let mut address = String::new();
        let _ = fields(&mut |name, value| {
            operation.is_audited |= name == "requestURI";
            let (slot, text) = match name {
                "verb" => (&mut operation.verb, value.text),
                "url" | "URI" | "requestURI" => (&mut url, value.text),
                "user-agent" | "userAgent" => (&mut operation.client, client_of_agent(value.text)),
                "client" => (&mut address, value.text),
                "key" | "range_begin" => (&mut operation.key, storage_keys::normalise(value.text)),
                "request" | "request content" => (
                    &mut operation.key,
                    storage_keys::in_request(value.text).map_or("", storage_keys::normalise),
                ),
                "webhook" => (&mut operation.webhook, value.text),
                "audit-id" | "audit-ID" | "auditID" => (&mut operation.audit_id, value.text),
                _ => {
                    operation.paged |= name == "limit" && value.text != "0";
                    return MORE;
                }
            };
            if slot.is_empty() {
                slot.push_str(text);
            }
            MORE
        });
        if operation.key.is_empty() {
            operation.key = storage_keys::of_url(&url).unwrap_or_default();
        }
        operation.resource = storage_keys::resource_of(&operation.key).to_owned();
        if operation.client.is_empty() {
            operation.client = address;
        }
        operation.paged |= asks_for_pages(&url);
        operation.long_lived = matches!(&*operation.verb, "WATCH" | "watch" | "CONNECT")
            || opens_stream(&operation.resource, &url);
        if let Some(trace) = trace {
            operation.phases = Phases::of(trace);
            operation.layer = layer(trace, !url.is_empty());
            if operation.verb.is_empty() {
                operation.verb.clone_from(&trace.name);
            }
        }
        operation
    }

    /// Whether it asked for all the objects of a kind in one response.
    pub fn is_unpaged_list(&self) -> bool {
        self.verb.eq_ignore_ascii_case("list") && !self.paged
    }

    pub fn aspect(&self, aspect: Aspect) -> &str {
        match aspect {
            Aspect::Layer => self.layer.name(),
            Aspect::Phase => self.phases.longest().name(),
            Aspect::Verb => &self.verb,
            Aspect::Resource => &self.resource,
            Aspect::Client => &self.client,
            Aspect::Key => &self.key,
        }
    }
}

/// The value of a field such as `trace.phase`.
pub fn derive_field(name: &str, record: &Record) -> Option<String> {
    let aspect = Aspect::from_name(name)?;
    if aspect == Aspect::Phase {
        // The timeline needs this of every trace, and it needs none of their fields.
        return Some(Phases::of(&record.trace()?).longest().name().to_owned());
    }
    let operation = Operation::of_trace(record)?;
    let text = operation.aspect(aspect);
    (!text.is_empty()).then(|| text.to_owned())
}

fn asks_for_pages(url: &str) -> bool {
    // The watch cache answers a list at version 0 in one piece, whatever its limit.
    let has_limit = url_parameter(url, "limit").is_some_and(|limit| limit != "0");
    has_limit && url_parameter(url, "resourceVersion") != Some("0")
}

/// Whether `url` is that of a watch, or of a connection that the API server only passes on.
fn opens_stream(resource: &str, url: &str) -> bool {
    let subresource = storage_keys::subresource_of_url(url);
    let is_passed_on = match resource {
        "pods" => matches!(subresource, "log" | "exec" | "attach" | "portforward" | "proxy"),
        "nodes" | "services" => subresource == "proxy",
        _ => false,
    };
    // Old clients ask for a watch in the path, where the resource would stand.
    is_passed_on || resource == "watch" || asks_for_stream(url)
}

fn layer(trace: &Trace, has_url: bool) -> Layer {
    let name = &*trace.name;
    match trace.writer {
        Writer::Etcd if name == "linearizableReadLoop" => Layer::Background,
        Writer::Etcd => Layer::Etcd,
        Writer::Audit => Layer::Request,
        Writer::Kubernetes if name.starts_with("Reflector") || name.starts_with("DeltaFIFO") => {
            Layer::Background
        }
        Writer::Kubernetes if name == "SerializeObject" => Layer::Internal,
        Writer::Kubernetes if has_url || names_request(name) => Layer::Request,
        Writer::Kubernetes => Layer::Internal,
    }
}

/// A verb alone or, in old releases, a verb and a path.
fn names_request(trace_name: &str) -> bool {
    let verb = trace_name.split_once(" /").map_or(trace_name, |(verb, _)| verb);
    matches!(verb, "Get" | "List" | "Create" | "Update" | "Patch" | "Delete")
}
