//! Topological order, for packages and for features.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Unseen,
    Open,
    Done,
}

/// Each node after all that it leads to. The error is a cycle: its nodes, each with the number of the edge that it takes.
pub fn topological(edges: &[Vec<usize>]) -> Result<Vec<usize>, Vec<(usize, usize)>> {
    let (mut marks, mut order) = (vec![Mark::Unseen; edges.len()], vec![]);
    for start in 0..edges.len() {
        let mut path = if marks[start] == Mark::Unseen { vec![(start, 0)] } else { vec![] };
        while let Some((node, edge)) = path.pop() {
            let Some(&next) = edges[node].get(edge) else {
                marks[node] = Mark::Done;
                order.push(node);
                continue;
            };
            marks[node] = Mark::Open;
            match marks[next] {
                Mark::Done => path.push((node, edge + 1)),
                Mark::Unseen => path.extend([(node, edge), (next, 0)]),
                Mark::Open => {
                    path.push((node, edge));
                    return Err(path.into_iter().skip_while(|(node, _)| *node != next).collect());
                }
            }
        }
    }
    Ok(order)
}

/// Such as "`a` -> `b` -> `a`".
pub fn describe_cycle<'a>(cycle: &[(usize, usize)], name: impl Fn(usize) -> &'a str) -> String {
    let names = cycle.iter().chain(cycle.first()).map(|(node, _)| format!("`{}`", name(*node)));
    names.collect::<Vec<_>>().join(" -> ")
}

#[test]
fn an_order_respects_every_edge_and_a_cycle_follows_its_edges() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let count = random.usize(1..8);
        let edges: Vec<Vec<usize>> =
            (0..count).map(|_| (0..count).filter(|_| random.u8(..7) == 0).collect()).collect();
        match topological(&edges) {
            Ok(order) => {
                let place = |node: usize| order.iter().position(|it| *it == node).unwrap();
                assert_eq!(order.len(), count);
                assert!((0..count).all(|node| edges[node].iter().all(|next| place(*next) < place(node))));
            }
            Err(cycle) => {
                let mut steps = cycle.iter().zip(cycle.iter().cycle().skip(1));
                assert!(!cycle.is_empty() && steps.all(|((node, edge), next)| edges[*node][*edge] == next.0));
            }
        }
    }
}
