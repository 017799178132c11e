//! Values as the test knows them, and their spelling in rok and in MLIR.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Integer(u32),
    Index,
    F32,
    F64,
}

use Element::{F32, F64, Index, Integer};

pub const BOOL: Element = Integer(1);
pub const INTEGERS: [Element; 5] = [BOOL, Integer(8), Integer(16), Integer(32), Integer(64)];
pub const FLOATS: [Element; 2] = [F32, F64];

impl Element {
    pub fn bits(self) -> u32 {
        match self {
            Integer(bits) => bits,
            F32 => 32,
            Index | F64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        FLOATS.contains(&self)
    }

    /// The lane that holds the low bits of `number`.
    pub fn wrap(self, number: i128) -> u64 {
        number as u64 & (u64::MAX >> (64 - self.bits()))
    }

    pub fn signed(self, lane: u64) -> i128 {
        let spare = 64 - self.bits();
        ((lane << spare) as i64 >> spare).into()
    }

    pub fn float(self, lane: u64) -> f64 {
        if self == F32 { f32::from_bits(lane as u32).into() } else { f64::from_bits(lane) }
    }

    /// The lane that holds the nearest float.
    pub fn round(self, number: f64) -> u64 {
        if self == F32 { (number as f32).to_bits().into() } else { number.to_bits() }
    }

    pub fn edge(self, random: &mut Rng) -> u64 {
        let sign = if random.bool() { 1 } else { -1 };
        if self.is_float() {
            let (least, most) = if self == F32 { (1e-45, f32::MAX.into()) } else { (5e-324, f64::MAX) };
            let ordinary = [0.0, 0.0, 0.5, 1.0, 1.5, 2.5, 0.1, 127.0, 128.0, 255.5, 0.49999999999999994];
            let large = [8388609.0, 16777217.0, 2f64.powi(31), 2f64.powi(32), 2f64.powi(63), most];
            let edges = [&ordinary[..], &large, &[least, f64::INFINITY, f64::NAN]].concat();
            return self.round(random.choice(edges).unwrap() * f64::from(sign));
        }
        let near = match random.u8(..8) {
            0..4 => return self.wrap(random.i128(-2..=4)),
            4 | 5 => 1 << (self.bits() - 1),
            6 => 1 << random.choice([7, 8, 15, 16, 24, 31, 32, 53, 62]).unwrap(),
            // Between two `f32`s, and nearer to one by less than an `f64` can tell.
            _ if random.u8(..4) == 0 => (1 << 60) + (1 << 36),
            _ => random.i128(0..200),
        };
        self.wrap(i128::from(sign) * near + random.i128(-1..=1))
    }

    pub fn rok(self) -> String {
        match self {
            BOOL => "bool".into(),
            Index => "Idx".into(),
            _ => self.mlir(),
        }
    }

    fn mlir(self) -> String {
        match self {
            Integer(bits) => format!("i{bits}"),
            Index => "index".into(),
            F32 | F64 => format!("f{}", self.bits()),
        }
    }

    fn literal(self, lane: u64) -> String {
        match self {
            F32 | F64 => format!("{lane:#X}"),
            BOOL => lane.to_string(),
            _ => self.signed(lane).to_string(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Scalar,
    Vector,
    Tensor,
}

#[derive(Clone)]
pub struct Value {
    pub name: String,
    pub container: Container,
    pub element: Element,
    pub shape: Vec<usize>,
    /// For each axis, whether the type leaves its extent open.
    pub dynamic: Vec<bool>,
    /// In row-major order.
    pub lanes: Vec<u64>,
}

/// Every position in the shape, in row-major order.
pub fn positions(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![Vec::new()], |outer, extent| {
        outer.iter().flat_map(|start| (0..*extent).map(|last| [start, &[last][..]].concat())).collect()
    })
}

pub fn pick<T: Copy>(entries: &[T], axes: &[usize]) -> Vec<T> {
    axes.iter().map(|axis| entries[*axis]).collect()
}

pub fn joined<T: ToString>(entries: impl IntoIterator<Item = T>) -> String {
    entries.into_iter().map(|entry| entry.to_string()).collect::<Vec<_>>().join(", ")
}

/// As a rok tuple, of any length.
pub fn tuple<T: ToString>(entries: impl IntoIterator<Item = T>) -> String {
    format!("({})", entries.into_iter().map(|entry| entry.to_string() + ",").collect::<String>())
}

/// From `rank` dimensions to these.
pub fn affine_map(rank: usize, results: &[usize]) -> String {
    let name = |axis: usize| format!("d{axis}");
    format!(
        "affine_map<({}) -> ({})>",
        joined((0..rank).map(name)),
        joined(results.iter().copied().map(name))
    )
}

impl Value {
    /// With no axis, it is a scalar.
    pub fn new(
        container: Container,
        element: Element,
        shape: &[usize],
        mut lane: impl FnMut(&[usize]) -> u64,
    ) -> Value {
        Value {
            name: String::new(),
            container: if shape.is_empty() { Container::Scalar } else { container },
            element,
            shape: shape.to_vec(),
            dynamic: vec![false; shape.len()],
            lanes: positions(shape).iter().map(|position| lane(position)).collect(),
        }
    }

    pub fn scalar(element: Element, number: i128) -> Value {
        Value::new(Container::Scalar, element, &[], |_| element.wrap(number))
    }

    /// Of the same container and element.
    pub fn rearranged(&self, shape: &[usize], lane: impl FnMut(&[usize]) -> u64) -> Value {
        Value::new(self.container, self.element, shape, lane)
    }

    /// Of the same container and shape. Absent if any lane is.
    pub fn mapped(&self, element: Element, lane: impl Fn(usize) -> Option<u64>) -> Option<Value> {
        Some(Value {
            element,
            lanes: (0..self.lanes.len()).map(lane).collect::<Option<_>>()?,
            ..self.clone()
        })
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn offset(&self, position: &[usize]) -> usize {
        position.iter().zip(&self.shape).fold(0, |offset, (index, extent)| offset * extent + index)
    }

    pub fn at(&self, position: &[usize]) -> u64 {
        self.lanes[self.offset(position)]
    }

    pub fn set(&mut self, position: &[usize], lane: u64) {
        let offset = self.offset(position);
        self.lanes[offset] = lane;
    }

    pub fn rok_type(&self) -> String {
        let extent =
            |axis: usize| if self.dynamic[axis] { "Dyn".into() } else { self.shape[axis].to_string() };
        let (element, shape) = (self.element.rok(), tuple((0..self.rank()).map(extent)));
        match self.container {
            Container::Scalar => element,
            Container::Vector => format!("Vector<{element}, {shape}>"),
            Container::Tensor => format!("Tensor<{element}, {shape}>"),
        }
    }

    /// The `value` of an `arith.constant`.
    pub fn attribute(&self) -> String {
        let mut rows: Vec<_> = self.lanes.iter().map(|lane| self.element.literal(*lane)).collect();
        for extent in self.shape.iter().rev() {
            rows = rows.chunks(*extent).map(|row| format!("[{}]", row.join(", "))).collect();
        }
        let (element, shape) = (self.element.mlir(), self.shape.iter().map(|extent| format!("{extent}x")));
        match (self.container, shape.collect::<String>()) {
            (Container::Scalar, _) => format!("{} : {element}", rows[0]),
            (Container::Vector, shape) => format!("dense<{}> : vector<{shape}{element}>", rows[0]),
            (Container::Tensor, shape) => format!("dense<{}> : tensor<{shape}{element}>", rows[0]),
        }
    }
}

/// Its name in the program.
impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}
