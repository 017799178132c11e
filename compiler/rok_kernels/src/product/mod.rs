//! Any sum of products as a batch of matrix products, whose rows, columns and steps may each be several loops.
//!
//! The method and the order of each sum depend only on the extents, the strides and the level. So the work can be
//! shared among any number of threads, and give the same result.

mod blocks;
mod dots;
mod packing;
mod patches;
mod squares;
mod tiles;
mod windows;

use std::cmp::Reverse;

use self::dots::DotMethod;
use self::patches::PatchMethod;
use self::squares::SquareMethod;
use self::tiles::TileMethod;
use crate::axes::Axes;
use crate::cpu::Level;
use crate::pool::{Pool, threads_for};
use crate::request::{Element, Loop, MAX_LOOPS, RESULT, Request};
use crate::routines::{Routines, Sum};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Batch,
    Row,
    Column,
    Step,
}

impl Role {
    fn of(each: &Loop) -> Role {
        match each.strides {
            [_, _, 0] => Role::Step,
            [_, 0, _] => Role::Row,
            [0, _, _] => Role::Column,
            _ => Role::Batch,
        }
    }
}

struct Factor {
    base: *mut u8,
    element: Element,
    batch: Axes,
    /// The rows of the left factor, or the columns of the right one.
    lines: Axes,
    steps: Axes,
}

impl Factor {
    fn size(&self) -> usize {
        self.element.size()
    }

    unsafe fn matrix(&self, number: usize) -> *mut u8 {
        self.base.offset(self.batch.offset(number))
    }

    /// Of one matrix. Windows that overlap count each time.
    fn bytes(&self) -> usize {
        self.lines.count.saturating_mul(self.steps.count).saturating_mul(self.size())
    }
}

#[derive(Clone, Copy)]
struct Product<'p> {
    left: &'p Factor,
    right: &'p Factor,
    result: *mut u8,
    element: Element,
    /// In the result.
    batch: &'p Axes,
    rows: &'p Axes,
    columns: &'p Axes,
    overwrites: bool,
    pool: Option<&'static Pool>,
}

impl Product<'_> {
    /// The same work, with the factors swapped.
    fn transposed(self) -> Self {
        Product { left: self.right, right: self.left, rows: self.columns, columns: self.rows, ..self }
    }

    fn elements(&self) -> [Element; 2] {
        [self.left.element, self.right.element]
    }

    fn depth(&self) -> usize {
        self.left.steps.count
    }

    /// A core does two vectors of multiplications in a cycle, and reads some bytes from beyond its own caches.
    fn threads(&self, routines: &Routines) -> usize {
        let multiplications = (self.rows.count * self.columns.count).saturating_mul(self.depth());
        let bytes = self.left.bytes().saturating_add(self.right.bytes());
        let cycles = multiplications / (2 * routines.lanes * routines.readers[0].steps) + bytes / 8 + 100;
        threads_for(self.pool, cycles.saturating_mul(self.batch.count))
    }
}

pub unsafe fn multiply<S: Sum>(request: &Request) {
    let mut room = [Loop::default(); MAX_LOOPS];
    let loops = request.loops(&mut room);
    if loops.iter().any(|each| each.trips == 0 && Role::of(each) != Role::Step) {
        return;
    }
    let [batch, rows, columns, steps] = group(loops);
    let axes = |loops, operand: usize| Axes::new(loops, operand, request.elements[operand].size());
    let factor = |operand: usize, lines| Factor {
        base: request.operands[operand],
        element: request.elements[operand],
        batch: axes(batch, operand),
        lines: axes(lines, operand),
        steps: axes(steps, operand),
    };
    let product = Product {
        left: &factor(0, rows),
        right: &factor(1, columns),
        result: request.operands[RESULT],
        element: request.elements[RESULT],
        batch: &axes(batch, RESULT),
        rows: &axes(rows, RESULT),
        columns: &axes(columns, RESULT),
        overwrites: request.overwrites != 0,
        pool: request.pool,
    };
    if product.depth() == 0 {
        return clear(product);
    }
    let level = request.level();
    let wide = if product.rows.count > product.columns.count { product.transposed() } else { product };
    let routines = S::for_level(level, wide.elements());
    if DotMethod::suits(wide, &routines) {
        return blocks::run(wide, &routines, &DotMethod::new(wide, &routines));
    }
    if let Some(method) = PatchMethod::new(product, &routines, [rows, columns, steps]) {
        return method.run();
    }
    if let Some(method) = windows::WindowMethod::new(product, &routines, [batch, rows, columns]) {
        return method.run();
    }
    let is_swapped = tiles::cost(product.transposed(), &routines) < tiles::cost(product, &routines);
    let product = if is_swapped { product.transposed() } else { product };
    let is_narrow = product.left.size() < routines.lane;
    if let Some(routines) = (level == Level::Amx && is_narrow).then(S::for_squares).flatten()
        && let Some(method) = SquareMethod::new(product, &routines)
    {
        return blocks::run(product, &routines, &method);
    }
    let routines =
        S::for_tiles(level, product.elements()).unwrap_or_else(|| S::for_level(level, product.elements()));
    blocks::run(product, &routines, &TileMethod::new(product, &routines));
}

/// The loops of each role, with the longest strides outermost.
fn group(loops: &mut [Loop]) -> [&[Loop]; 4] {
    let count =
        |role| loops.iter().filter(|each| Role::of(each) == role).map(|each| each.trips).product::<usize>();
    // The steps follow the larger factor.
    let larger = usize::from(count(Role::Column) > count(Role::Row));
    loops.sort_by_key(|each| {
        let role = Role::of(each);
        (role, Reverse(each.strides[if role == Role::Step { larger } else { RESULT }].unsigned_abs()))
    });
    let mut rest = &*loops;
    [Role::Batch, Role::Row, Role::Column, Role::Step].map(|role| {
        let group;
        (group, rest) = rest.split_at(rest.iter().take_while(|each| Role::of(each) == role).count());
        group
    })
}

/// Each sum has no terms.
unsafe fn clear(Product { result, element, batch, rows, columns, overwrites, .. }: Product) {
    for matrix in (0..batch.count).filter(|_| overwrites) {
        for row in 0..rows.count {
            let line = result.offset(batch.offset(matrix) + rows.offset(row));
            (0..columns.count)
                .for_each(|column| line.offset(columns.offset(column)).write_bytes(0, element.size()));
        }
    }
}
