//! Who calls whom, drawn from left to right.

use yew::prelude::*;

use super::{caller_name, figures};
use crate::engine::analysis::requests::{Edge, Traffic};
use crate::engine::base::scan::clip;
use crate::engine::base::units::plural;
use crate::ui::charts::svg::{self, Point, TextAnchor};
use crate::ui::hooks::Size;

const NODE_HEIGHT: f64 = 22.0;
const NODE_PADDING: f64 = 8.0;
const MARGIN: f64 = 12.0;
const LINE_HEIGHT: f64 = 13.0;
const LONGEST_NAME: usize = 32;
/// With more edges, labels would cover each other. The tooltips and the list have them.
const MOST_LABELLED: usize = 10;
/// An edge with a smaller part of its callee's calls is not drawn. Many such are wrong guesses.
const RARE_ONE_IN: u64 = 100;
/// The width between two columns and the height of a row: with labels on all edges, and without.
const ROOMY: Size = Size { width: 200.0, height: 72.0 };
const DENSE: Size = Size { width: 60.0, height: 30.0 };
/// An edge got worse if its median is so many times that of the rest, or if its share of errors is
/// higher by so much.
const TIMES_SLOWER: i64 = 2;
const MORE_ERRORS: f64 = 0.1;

struct Node<'a> {
    name: &'a str,
    column: usize,
    /// The middle of its left side.
    at: Point,
    width: f64,
}

fn place_of(nodes: &[Node], name: &str) -> Option<usize> {
    nodes.iter().position(|node| node.name == name)
}

/// Each component, in a column to the right of its callers. The busiest edges are given first, and
/// one that would close a circle is passed over.
fn in_columns<'a>(edges: &[&'a Edge]) -> Vec<Node<'a>> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut links: Vec<[usize; 2]> = Vec::new();
    for edge in edges {
        let [caller, callee] = [caller_name(edge), &edge.callee].map(|name| {
            place_of(&nodes, name).unwrap_or_else(|| {
                nodes.push(Node { name, column: 0, at: Point { x: 0.0, y: 0.0 }, width: 0.0 });
                nodes.len() - 1
            })
        });
        if !leads_to(&links, callee, caller) {
            links.push([caller, callee]);
        }
    }
    for _ in 0..nodes.len() {
        for &[caller, callee] in &links {
            nodes[callee].column = nodes[callee].column.max(nodes[caller].column + 1);
        }
    }
    nodes
}

fn leads_to(links: &[[usize; 2]], from: usize, to: usize) -> bool {
    let mut reached = vec![from];
    let mut next = 0;
    while let Some(&node) = reached.get(next) {
        for &[caller, callee] in links {
            if caller == node && !reached.contains(&callee) {
                reached.push(callee);
            }
        }
        next += 1;
    }
    reached.contains(&to)
}

/// Gives each node its point, and returns the size of the whole.
fn lay_out(nodes: &mut [Node], spacing: Size) -> Size {
    let columns = nodes.iter().map(|node| node.column + 1).max().unwrap_or(0);
    let count = |column| nodes.iter().filter(|node| node.column == column).count();
    let rows = (0..columns).map(count).max().unwrap_or(0);
    let height = rows as f64 * spacing.height + MARGIN;
    let mut x = MARGIN;
    for column in 0..columns {
        let members: Vec<&mut Node> =
            nodes.iter_mut().filter(|node| node.column == column).collect();
        let widths = members.iter().map(|node| svg::text_width(clip(node.name, LONGEST_NAME)));
        let width = widths.fold(0.0, f64::max) + 2.0 * NODE_PADDING;
        let step = height / members.len() as f64;
        for (row, node) in members.into_iter().enumerate() {
            node.at = Point { x, y: (row as f64 + 0.5) * step };
            node.width = width;
        }
        x += width + spacing.width;
    }
    Size { width: x - spacing.width + MARGIN, height }
}

fn got_worse(edge: &Edge) -> bool {
    let Edge { inside, outside, .. } = edge;
    let errors = |traffic: &Traffic| traffic.errors as f64 / traffic.calls.max(1) as f64;
    let medians = inside.latency.zip(outside.latency);
    let is_slower = medians.is_some_and(|((now, _), (usual, _))| now > usual * TIMES_SLOWER);
    is_slower || errors(inside) > errors(outside) + MORE_ERRORS
}

fn label(traffic: &Traffic) -> String {
    let [rate, errors, median, _] = figures(traffic);
    let mut parts = vec![rate, median];
    if traffic.errors > 0 {
        parts.push(format!("{errors} errors"));
    }
    parts.retain(|part| !part.is_empty());
    parts.join(" · ")
}

fn draw_edge(edge: &Edge, nodes: &[Node], has_range: bool, is_labelled: bool) -> Html {
    let node = |name| Some(&nodes[place_of(nodes, name)?]);
    let (Some(caller), Some(callee)) = (node(caller_name(edge)), node(&edge.callee)) else {
        return Html::default();
    };
    let from = Point { x: caller.at.x + caller.width, ..caller.at };
    let to = callee.at;
    // An edge that passes a column, or leads back, bends round what is in between.
    let bend = if callee.column == caller.column + 1 { 0.0 } else { NODE_HEIGHT * 1.5 };
    let x = (from.x + to.x) / 2.0;
    let curve = format!(
        "M{:.1} {:.1}C{x:.1} {:.1} {x:.1} {:.1} {:.1} {:.1}m-5 -3l5 3l-5 3",
        from.x,
        from.y,
        from.y + bend,
        to.y + bend,
        to.x,
        to.y
    );
    let y = (from.y + to.y) / 2.0;
    let inside = label(&edge.inside);
    let rest = if has_range { format!("rest: {}", label(&edge.outside)) } else { String::new() };
    let class = classes!(
        "edge",
        got_worse(edge).then_some("worse"),
        (edge.inside.calls == 0).then_some("idle")
    );
    html! {
        <g {class} data-tip={format!("{} → {}: {inside}\n{rest}", caller.name, callee.name)}>
            { svg::path("curve", curve) }
            if is_labelled && bend == 0.0 {
                { svg::text(TextAnchor::Middle, Point { x, y: y - 5.0 }, inside) }
                { svg::text(TextAnchor::Middle, Point { x, y: y + LINE_HEIGHT }, rest) }
            }
        </g>
    }
}

fn draw_node(node: &Node) -> Html {
    let Point { x, y } = node.at;
    let (top, width) = (y - NODE_HEIGHT / 2.0, node.width);
    let name = clip(node.name, LONGEST_NAME).to_owned();
    html! {
        <g class="node">
            { svg::path("box", format!("M{x:.1} {top:.1}h{width:.1}v{NODE_HEIGHT}H{x:.1}z")) }
            { svg::text(TextAnchor::Middle, Point { x: x + width / 2.0, y: y + 4.0 }, name) }
        </g>
    }
}

fn is_rare(edge: &Edge, all: &[Edge]) -> bool {
    let calls = |edge: &Edge| edge.inside.calls + edge.outside.calls;
    let to_callee: u64 = all.iter().filter(|other| other.callee == edge.callee).map(calls).sum();
    calls(edge) * RARE_ONE_IN < to_callee
}

pub fn draw(all: &[Edge], has_range: bool) -> Html {
    let edges: Vec<&Edge> = all.iter().filter(|edge| !is_rare(edge, all)).collect();
    let is_roomy = edges.len() <= MOST_LABELLED;
    let mut nodes = in_columns(&edges);
    let size = lay_out(&mut nodes, if is_roomy { ROOMY } else { DENSE });
    let content = html! {
        <>
            for edge in &edges { { draw_edge(edge, &nodes, has_range, is_roomy) } }
            for node in &nodes { { draw_node(node) } }
        </>
    };
    let red = if has_range { "got slower or fail more in this range" } else { "often fail" };
    let mut caption =
        format!("Point at an edge for its rate, median and errors. Thick red ones {red}.");
    if edges.len() < all.len() {
        let rare = plural((all.len() - edges.len()) as u64, "rare edge");
        caption += &format!(" “Who calls whom” also lists {rare}.");
    }
    html! {
        <>
            <div class="calls" tabindex="0">{ svg::picture("Who calls whom", size, content) }</div>
            <p class="dim padded">{ caption }</p>
        </>
    }
}
