//! One pass over the matrix of patterns finds both the reachable arms and the missing values.
//!
//! The first column splits the values into classes that no pattern tells apart, and each class keeps the rows
//! that match it. A row with a wildcard is judged in the class of the constructors that no row names, if there
//! is one, since fewer rows compete with it there than anywhere else. That keeps usual matches linear.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::shape::{Constructor, Shape, Shapes};
use super::witness::Witness;
use crate::Ty;

/// The work allowed for one `match`, in rows visited, and how much each arm adds to that.
const MAX_STEPS: usize = 4_000_000;
const STEPS_PER_ARM: usize = 256;
pub(super) const MAX_WITNESSES: usize = 4;

pub(super) struct Report {
    pub is_reachable: Vec<bool>,
    pub missing: Vec<Witness>,
}

/// Each arm is its shape and whether it has a guard. Gives `None` if there is too much work.
pub(super) fn analyse(shapes: &mut Shapes<'_>, arms: &[(Shape, bool)], ty: Ty) -> Option<Report> {
    let rows = arms.iter().enumerate().map(|(arm, (shape, has_guard))| Row {
        columns: vec![shape],
        arm,
        has_guard: *has_guard,
        is_judged: true,
    });
    let steps_left = MAX_STEPS + STEPS_PER_ARM * arms.len();
    let mut analysis = Analysis { shapes, is_reachable: vec![false; arms.len()], steps_left };
    let missing = analysis.split(rows.collect(), 1, Some(ty), true)?;
    Some(Report { is_reachable: analysis.is_reachable, missing: missing.into_iter().flatten().collect() })
}

#[derive(Clone)]
struct Row<'a> {
    /// The first column is the last element.
    columns: Vec<&'a Shape>,
    arm: usize,
    has_guard: bool,
    /// False where the row is here only to shadow later ones, and its own reachability is decided elsewhere.
    is_judged: bool,
}

/// Rows of values that no arm matches, laid out as the columns are.
type Missing = Vec<Vec<Witness>>;
type Classes = IndexMap<Constructor, Vec<usize>, FxBuildHasher>;

struct Analysis<'s, 'db> {
    shapes: &'s mut Shapes<'db>,
    is_reachable: Vec<bool>,
    steps_left: usize,
}

impl Analysis<'_, '_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }

    /// `ty` is that of the first column, where no pattern is needed to tell it.
    fn split(
        &mut self,
        rows: Vec<Row<'_>>,
        width: usize,
        ty: Option<Ty>,
        wants_missing: bool,
    ) -> Option<Missing> {
        self.spend(rows.len() * width.div_ceil(8) + 1)?;
        let mut rows = expand(rows);
        let covers_all =
            |row: &Row<'_>| !row.has_guard && row.columns.iter().all(|shape| shape.is_wildcard());
        let last = rows.iter().position(covers_all);
        rows.truncate(last.map_or(rows.len(), |last| last + 1));
        let wants_missing = wants_missing && last.is_none();
        let is_open = |row: &Row<'_>| row.is_judged && !self.is_reachable[row.arm];
        if !wants_missing {
            rows.truncate(rows.iter().rposition(is_open).map_or(0, |last| last + 1));
        }
        if width == 0 || (rows.is_empty() && !wants_missing) {
            rows.iter().filter(|row| row.is_judged).for_each(|row| self.is_reachable[row.arm] = true);
            return Some(if wants_missing { vec![vec![]] } else { vec![] });
        }
        self.split_column(&rows, width, ty, wants_missing)
    }

    fn split_column(
        &mut self,
        rows: &[Row<'_>],
        width: usize,
        ty: Option<Ty>,
        wants_missing: bool,
    ) -> Option<Missing> {
        let ty = rows.iter().find_map(|row| constructor_of(row).map(|(_, ty)| ty)).or(ty);
        let wildcards: Vec<usize> =
            (0..rows.len()).filter(|&index| constructor_of(&rows[index]).is_none()).collect();
        let classes = self.classes(rows)?;
        let absent = self.absent(ty, &classes);
        let mut missing = Missing::new();
        if !absent.is_empty() {
            let rest = wildcards.iter().map(|&index| specialize(&rows[index], &[], true)).collect();
            for columns in self.split(rest, width - 1, None, wants_missing)? {
                missing.extend(
                    absent.iter().map(|witness| [&columns[..], std::slice::from_ref(witness)].concat()),
                );
            }
        }
        for (&constructor, members) in &classes {
            let positions = positions(rows, members);
            let wants_more = wants_missing && absent.is_empty() && missing.len() < MAX_WITNESSES;
            let last = members.last().filter(|_| !absent.is_empty()).map_or(rows.len(), |last| *last);
            let mut indices =
                [members, &wildcards[..wildcards.partition_point(|&index| index < last)]].concat();
            indices.sort_unstable();
            let class = indices
                .iter()
                .map(|&index| specialize(&rows[index], &positions, absent.is_empty()))
                .collect();
            for mut columns in self.split(class, width - 1 + positions.len(), None, wants_more)? {
                let fields = positions.iter().copied().zip(columns.drain(width - 1..).rev()).collect();
                columns.extend(ty.map(|ty| Witness::Constructed { constructor, ty, fields }));
                missing.push(columns);
            }
        }
        missing.truncate(MAX_WITNESSES);
        Some(missing)
    }

    /// The rows that name each constructor. Ranges are cut wherever one of them starts or ends.
    fn classes(&mut self, rows: &[Row<'_>]) -> Option<Classes> {
        let constructors =
            || rows.iter().enumerate().filter_map(|(index, row)| Some((index, constructor_of(row)?.0)));
        let bounds = |(_, constructor)| {
            if let Constructor::Range(low, high) = constructor {
                Some([low, high.saturating_add(1)])
            } else {
                None
            }
        };
        let mut cuts: Vec<i128> = constructors().filter_map(bounds).flatten().collect();
        cuts.sort_unstable();
        cuts.dedup();
        let mut classes = Classes::default();
        for (index, constructor) in constructors() {
            let Constructor::Range(low, high) = constructor else {
                classes.entry(constructor).or_default().push(index);
                continue;
            };
            for &cut in cuts[cuts.partition_point(|&cut| cut < low)..].iter().take_while(|&&cut| cut <= high)
            {
                self.spend(1)?;
                classes.entry(Constructor::Range(cut, cut)).or_default().push(index);
            }
        }
        Some(classes)
    }

    /// Some of the values whose constructor no row names.
    fn absent(&mut self, ty: Option<Ty>, classes: &Classes) -> Vec<Witness> {
        let Some(ty) = ty else { return vec![Witness::Any] };
        let Some(count) = self.shapes.constructor_count(ty) else { return vec![Witness::Other] };
        let all = (0..count).map(if ty.is_sum() { Constructor::Alternative } else { Constructor::Variant });
        let absent = all.filter(|constructor| !classes.contains_key(constructor)).take(MAX_WITNESSES);
        absent.map(|constructor| Witness::Constructed { constructor, ty, fields: vec![] }).collect()
    }
}

fn constructor_of(row: &Row<'_>) -> Option<(Constructor, Ty)> {
    match row.columns.last()? {
        Shape::Constructed { constructor, ty, .. } => Some((*constructor, *ty)),
        _ => None,
    }
}

fn fields_of<'a>(row: &Row<'a>) -> &'a [(u32, Shape)] {
    match row.columns.last() {
        Some(Shape::Constructed { fields, .. }) => fields,
        _ => &[],
    }
}

/// Gives each alternative in the first column a row of its own.
fn expand(rows: Vec<Row<'_>>) -> Vec<Row<'_>> {
    let mut expanded = Vec::with_capacity(rows.len());
    let mut waiting: Vec<Row<'_>> = rows.into_iter().rev().collect();
    while let Some(mut row) = waiting.pop() {
        let Some(Shape::Or(alternatives)) = row.columns.last().copied() else {
            expanded.push(row);
            continue;
        };
        row.columns.pop();
        waiting.extend(
            alternatives.iter().rev().map(|it| Row { columns: [&row.columns[..], &[it]].concat(), ..row }),
        );
    }
    expanded
}

/// The fields that at least one of the rows looks at.
fn positions(rows: &[Row<'_>], members: &[usize]) -> Vec<u32> {
    let mut positions: Vec<u32> =
        members.iter().flat_map(|&index| fields_of(&rows[index])).map(|it| it.0).collect();
    positions.sort_unstable();
    positions.dedup();
    positions
}

/// Replaces the first column with its fields at `positions`.
fn specialize<'a>(row: &Row<'a>, positions: &[u32], judges_wildcard: bool) -> Row<'a> {
    let mut columns = row.columns[..row.columns.len() - 1].to_vec();
    columns.resize(columns.len() + positions.len(), &Shape::Wildcard);
    let first = columns.len().saturating_sub(1);
    for (position, field) in fields_of(row) {
        columns[first - positions.partition_point(|other| other < position)] = field;
    }
    Row { columns, is_judged: row.is_judged && (judges_wildcard || constructor_of(row).is_some()), ..*row }
}
