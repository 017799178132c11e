//! The functions of `prelude.rok`, as plain loops over square matrices.

#[derive(Clone)]
pub struct Matrix {
    size: usize,
    elements: Vec<i64>,
}

impl Matrix {
    /// Calls `element` in row-major order.
    pub fn new(size: usize, mut element: impl FnMut(usize, usize) -> i64) -> Matrix {
        Matrix { size, elements: (0..size * size).map(|at| element(at / size, at % size)).collect() }
    }

    pub fn at(&self, row: usize, column: usize) -> i64 {
        self.elements[row * self.size + column]
    }

    /// A matrix of this size, from each position and the element there.
    pub fn map(&self, mut element: impl FnMut(usize, usize, i64) -> i64) -> Matrix {
        Matrix::new(self.size, |row, column| element(row, column, self.at(row, column)))
    }

    pub fn plus(&self, other: &Matrix) -> Matrix {
        self.map(|row, column, x| x.wrapping_add(other.at(row, column)))
    }

    pub fn plus_product(&self, a: &Matrix, b: &Matrix) -> Matrix {
        self.map(|row, column, start| {
            (0..self.size)
                .fold(start, |sum, step| sum.wrapping_add(a.at(row, step).wrapping_mul(b.at(step, column))))
        })
    }

    pub fn with(&self, place: (usize, usize), value: i64) -> Matrix {
        self.map(|row, column, x| if (row, column) == place { value } else { x })
    }

    pub fn digest(&self) -> i64 {
        self.elements.iter().copied().fold(0, mix)
    }
}

pub fn mix(hash: i64, value: i64) -> i64 {
    hash.wrapping_mul(31).wrapping_add(value)
}
