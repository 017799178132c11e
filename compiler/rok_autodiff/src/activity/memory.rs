//! A points-to graph in Steensgaard's manner: pointers that may meet share a node, and each node has one pointee.

use std::ops::BitOrAssign;

/// Memory this many pointers away from a parameter, or more, is one node to the function's callers.
const DEPTH: usize = 7;

/// How a value depends on what is differentiated by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Taint {
    /// For a leaf, that it has an adjoint. For an integer, that it may hold the bits of such a leaf.
    pub is_varied: bool,
    /// A bit for each step with no derivative that it depends through.
    pub faults: u64,
}

impl Taint {
    pub const VARIED: Taint = Taint { is_varied: true, faults: 0 };

    pub fn only_faults(self) -> Taint {
        Taint { is_varied: false, ..self }
    }

    pub fn is_clean(self) -> bool {
        self == Taint::default()
    }
}

impl BitOrAssign for Taint {
    fn bitor_assign(&mut self, other: Taint) {
        self.is_varied |= other.is_varied;
        self.faults |= other.faults;
    }
}

/// What may be stored in a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contents {
    pub leaves: Taint,
    /// Those of the leaves that are in memory which never changes, such as the captures of a closure.
    pub immutable_leaves: Taint,
    pub integer_faults: u64,
    /// Bytes are apart from other integers, so that printing a float spoils no length.
    pub byte_faults: u64,
    pub is_channel: bool,
    /// Whether the inputs of the channel vary.
    pub is_signalled: bool,
}

impl Contents {
    pub fn of(taint: Taint) -> Contents {
        let (integer_faults, byte_faults) = (taint.faults, taint.faults);
        Contents {
            leaves: taint,
            immutable_leaves: taint,
            integer_faults,
            byte_faults,
            ..Contents::default()
        }
    }

    pub fn taint(self) -> Taint {
        Taint { faults: self.leaves.faults | self.integer_faults | self.byte_faults, ..self.leaves }
    }
}

impl BitOrAssign for Contents {
    fn bitor_assign(&mut self, other: Contents) {
        self.leaves |= other.leaves;
        self.immutable_leaves |= other.immutable_leaves;
        self.integer_faults |= other.integer_faults;
        self.byte_faults |= other.byte_faults;
        self.is_channel |= other.is_channel;
        self.is_signalled |= other.is_signalled;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(usize);

/// The part of a function's graph that its callers can reach.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// The node of each pointer that the function shares with them.
    ports: Vec<Option<usize>>,
    nodes: Vec<(Contents, Option<usize>)>,
}

#[derive(Default)]
pub struct Graph {
    parents: Vec<usize>,
    pointees: Vec<Option<Node>>,
    contents: Vec<Contents>,
    pub has_changed: bool,
}

impl Graph {
    pub fn fresh(&mut self) -> Node {
        self.parents.push(self.parents.len());
        self.pointees.push(None);
        self.contents.push(Contents::default());
        Node(self.parents.len() - 1)
    }

    fn find(&mut self, Node(mut node): Node) -> usize {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    pub fn contents(&mut self, node: Node) -> Contents {
        let node = self.find(node);
        self.contents[node]
    }

    pub fn add(&mut self, node: Node, more: Contents) {
        let node = self.find(node);
        let before = self.contents[node];
        self.contents[node] |= more;
        self.has_changed |= self.contents[node] != before;
    }

    pub fn pointee(&mut self, node: Node) -> Node {
        let node = self.find(node);
        let pointee = self.pointees[node].unwrap_or_else(|| self.fresh());
        *self.pointees[node].insert(pointee)
    }

    pub fn unify(&mut self, first: Node, second: Node) {
        let mut pair = Some((first, second));
        while let Some((first, second)) = pair {
            let (first, second) = (self.find(first), self.find(second));
            if first == second {
                return;
            }
            self.parents[second] = first;
            self.has_changed = true;
            self.add(Node(first), self.contents[second]);
            pair = self.pointees[first].zip(self.pointees[second]);
            self.pointees[first] = self.pointees[first].or(self.pointees[second]);
        }
    }

    /// Makes one node of all that can be reached from this one.
    pub fn collapse(&mut self, node: Node) {
        let pointee = self.pointee(node);
        self.unify(node, pointee);
    }

    /// The node and those that follow it, each once.
    fn chain(&mut self, node: Node) -> Vec<usize> {
        let mut chain = vec![self.find(node)];
        while let Some(next) = self.pointees[chain[chain.len() - 1]] {
            let next = self.find(next);
            if chain.contains(&next) {
                break;
            }
            chain.push(next);
        }
        chain
    }

    pub fn reachable(&mut self, node: Node) -> Contents {
        let mut all = Contents::default();
        self.chain(node).into_iter().for_each(|each| all |= self.contents[each]);
        all
    }

    /// What lies at each distance from the node, up to the last that has anything.
    pub fn levels(&mut self, node: Node) -> Vec<Contents> {
        let (mut levels, mut next) = (vec![], Some(node));
        while let Some(node) = next.filter(|_| levels.len() < DEPTH) {
            levels.push(if levels.len() == DEPTH - 1 { self.reachable(node) } else { self.contents(node) });
            let node = self.find(node);
            next = self.pointees[node];
        }
        levels.truncate(
            levels.iter().rposition(|level| *level != Contents::default()).map_or(0, |last| last + 1),
        );
        levels
    }

    /// Undoes [`Self::levels`].
    pub fn with_levels(&mut self, levels: &[Contents]) -> Node {
        let first = self.fresh();
        let mut node = first;
        for (distance, level) in levels.iter().enumerate() {
            node = if distance == 0 { node } else { self.pointee(node) };
            self.add(node, *level);
        }
        if levels.len() == DEPTH {
            self.collapse(node);
        }
        first
    }

    pub fn outline(&mut self, ports: &[Option<Node>]) -> Outline {
        for port in ports.iter().flatten() {
            if let [last, _, ..] = self.chain(*port).get(DEPTH - 1..).unwrap_or_default() {
                self.collapse(Node(*last));
            }
        }
        let mut seen = indexmap::IndexSet::new();
        ports.iter().flatten().for_each(|port| seen.extend(self.chain(*port)));
        let mut number = |node: Option<Node>| seen.get_index_of(&self.find(node?));
        let ports = ports.iter().map(|port| number(*port)).collect();
        let mut nodes = vec![];
        for &node in &seen {
            let pointee = self.pointees[node].and_then(|pointee| seen.get_index_of(&self.find(pointee)));
            nodes.push((self.contents[node], pointee));
        }
        Outline { ports, nodes }
    }

    /// Does to the caller's nodes what the callee does to its own.
    pub fn apply(&mut self, outline: &Outline, ports: &[Option<Node>]) {
        let mut images = vec![None; outline.nodes.len()];
        for (inner, outer) in outline.ports.iter().zip(ports) {
            let mut pair = inner.zip(*outer);
            while let Some((inner, outer)) = pair {
                if let Some(image) = images[inner] {
                    self.unify(image, outer);
                    break;
                }
                images[inner] = Some(outer);
                let (contents, pointee) = outline.nodes[inner];
                self.add(outer, contents);
                pair = pointee.map(|pointee| (pointee, self.pointee(outer)));
            }
        }
    }
}
