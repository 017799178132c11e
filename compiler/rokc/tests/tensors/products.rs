//! Seeded sums of products through the bare hatch, at each level of CPU and on several numbers of threads.

use std::fmt::Write;
use std::process::Command;

use super::reference::mix;
use super::rokc;

const GROUPED: &str = "h+y,w+x,g,c y,x,c,g,f h,w,g,f";
const DILATED: &str = "y,x,c,f b,h+y*2,w+x*3,c b,h,w,f";

/// Each letter is a loop, and `h*2+y` an axis that two of them move along.
const FORMS: &[(&str, [&str; 3])] = &[
    ("m,k k,n m,n", ["f32"; 3]),
    ("b,m,k n,k b,m,n", ["f32"; 3]),
    ("k,b,m b,n,k n,b,m", ["f32"; 3]),
    ("b,h*2+y,w+x*2,c y,x,c,f b,h,w,f", ["f32"; 3]),
    ("c,h+y,w*2+x f,c,y,x f,h,w", ["f32"; 3]),
    (GROUPED, ["f32"; 3]),
    (DILATED, ["f32"; 3]),
    ("h+y,w+x,c y,x,c h,w,c", ["f32"; 3]),
    ("c,h+y,w*2+x c,y,x c,h,w", ["f64"; 3]),
    ("m,k n,k m,n", ["f64"; 3]),
    ("m,k k,n m,n", ["i32"; 3]),
    ("k,m k,n m,n", ["i64"; 3]),
    ("m,k n,k m,n", ["i8", "i8", "i32"]),
    ("m,k k,n m,n", ["u8", "i8", "i32"]),
    ("k,m n,k m,n", ["i8", "u8", "i32"]),
    ("m,k n,k m,n", ["Bf16", "Bf16", "f32"]),
    ("k,m k,n m,n", ["Bf16", "Bf16", "f32"]),
    ("m,k n,k m,n", ["Half", "i8", "f32"]),
    ("m,k k,n m,n", ["i16", "i64", "i64"]),
];

/// Convolutions for Winograd's method, which few random ones are large enough for: odd sides, partial vectors, several
/// bands and panels, and filters too large to keep. The trips are in the order of their letters.
const LARGE: &[(&str, [usize; 7])] = &[
    (GROUPED, [16, 16, 1, 7, 7, 3, 3]),
    (GROUPED, [19, 35, 3, 13, 10, 3, 3]),
    (GROUPED, [70, 290, 1, 7, 7, 3, 3]),
    (GROUPED, [523, 17, 1, 18, 17, 3, 3]),
    (DILATED, [3, 33, 70, 8, 11, 3, 3]),
    (DILATED, [1, 17, 16, 15, 31, 3, 3]),
];

const CASES_OF_EACH: usize = 14;
const MAX_VOLUME: usize = 400_000;

/// Each makes the kernels stop at one more level. Without any, they go as far as the CPU does.
const CPUS: [&str; 4] = ["x86-64", "x86-64-v3", "x86-64-v4", "cascadelake"];

struct Form {
    loops: Vec<char>,
    /// For each operand, its axes as they were written.
    operands: Vec<Vec<&'static str>>,
    types: [&'static str; 3],
}

/// The terms of an axis: each loop's letter, and its coefficient.
fn terms(axis: &str) -> impl Iterator<Item = (char, usize)> {
    axis.split('+')
        .map(|term| (term.chars().next().unwrap(), term.get(2..).map_or(1, |scale| scale.parse().unwrap())))
}

/// The same as `element` in `products.rok`, before that scales it.
fn element(seed: usize, position: usize, ty: &str) -> i64 {
    let byte = (((position + seed * 7919) * 2_654_435_761) >> 13) as u8;
    match ty {
        "u8" => byte.into(),
        "i8" => (byte as i8).into(),
        _ => i64::from(byte % 16) - 8,
    }
}

impl Form {
    fn new(&(text, types): &(&'static str, [&'static str; 3])) -> Form {
        let mut loops: Vec<char> = text.chars().filter(char::is_ascii_lowercase).collect();
        loops.sort_unstable();
        loops.dedup();
        Form { loops, operands: text.split(' ').map(|operand| operand.split(',').collect()).collect(), types }
    }

    fn number(&self, letter: char) -> usize {
        self.loops.iter().position(|each| *each == letter).unwrap()
    }

    /// Extents around the sizes of vectors, tiles and blocks. Taps are few, and no window is empty.
    fn trips(&self, random: &mut fastrand::Rng) -> Vec<usize> {
        loop {
            let mut pick = |letter: &char| match (letter, random.usize(..8)) {
                ('x' | 'y', _) | (_, 0) => random.usize(1..4),
                ('k' | 'm', 1) if random.usize(..8) == 0 => 0,
                ('k', 1) => random.usize(1000..9000),
                (_, 2) => 16 << random.usize(..4),
                (_, 3 | 4) => random.usize(1..300),
                _ => random.usize(1..40),
            };
            let trips: Vec<usize> = self.loops.iter().map(&mut pick).collect();
            let is_small =
                (0..3).all(|operand| self.shape(operand, &trips).iter().product::<usize>() < MAX_VOLUME / 10);
            if is_small && trips.iter().product::<usize>() <= MAX_VOLUME {
                return trips;
            }
        }
    }

    fn shape(&self, operand: usize, trips: &[usize]) -> Vec<usize> {
        let extent = |axis: &&str| {
            let reaches =
                terms(axis).map(|(letter, scale)| Some(trips[self.number(letter)].checked_sub(1)? * scale));
            reaches.sum::<Option<usize>>().map_or(0, |last| last + 1)
        };
        self.operands[operand].iter().map(extent).collect()
    }

    /// A function that prints the digests of the product alone, and added to other numbers.
    fn function(&self, number: usize) -> String {
        let letters = self.loops.iter().map(char::to_string).collect::<Vec<_>>().join(", ");
        let map = |axes: &Vec<&str>| format!("affine_map<({letters}) -> ({})>", axes.join(", "));
        let maps = self.operands.iter().map(map).collect::<Vec<_>>().join(", ");
        let is_kept = |letter: &char| self.operands[2].iter().any(|axis| axis.starts_with(*letter));
        let kinds = self
            .loops
            .iter()
            .map(|letter| if is_kept(letter) { "\\\"parallel\\\"" } else { "\\\"reduction\\\"" });
        let kinds = kinds.collect::<Vec<_>>().join(", ");
        let ([left, right, sum], ranks) = (self.types, [0, 1, 2].map(|operand| self.operands[operand].len()));
        let [a, b, c] =
            [0, 1, 2].map(|operand| format!("{}, ({})", self.types[operand], "Dyn, ".repeat(ranks[operand])));
        let widened = |name: &str, ty: &str| match ty {
            "Bf16" | "Half" => format!("__mlir_op::<\"arith.extf\", f32>({name})"),
            _ => format!("({name} as {sum})"),
        };
        let (x, y) = (widened("x", left), widened("y", right));
        let step = if sum.starts_with('f') {
            format!("sum + {x} * {y}")
        } else {
            format!("sum.wrapping_add({x}.wrapping_mul({y}))")
        };
        let product = |start: &str| {
            format!(
                "show(unsafe {{ __mlir_op::<\"linalg.generic\", Tensor<{c}>>((a, b), ({start},), attributes = {{
                    \"indexing_maps\": __mlir_attr::<\"[{maps}]\">, \"iterator_types\": __mlir_attr::<\"[{kinds}]\">,
                }}, regions = [|x: {left}, y: {right}, sum: {sum}| {{ __mlir_op::<\"linalg.yield\", ()>({step}); }}]) }});"
            )
        };
        format!(
            "#[inline(never)] fn form{number}(first: [usize; {}], second: [usize; {}], third: [usize; {}]) {{
                let (a, b) = (filled::<{a}>(0, first), filled::<{b}>(1, second));
                {}\n{}\n}}\n",
            ranks[0],
            ranks[1],
            ranks[2],
            product(&format!("Tensor::<{c}>::zeros(third)")),
            product(&format!("filled::<{c}>(2, third)")),
        )
    }

    /// What that function prints, by plain loops over all the iterations.
    fn expected(&self, trips: &[usize]) -> String {
        let shapes = [0, 1, 2].map(|operand| self.shape(operand, trips));
        let strides = [0, 1, 2].map(|operand| {
            let (mut strides, mut span) = (vec![0; trips.len()], 1);
            for (axis, extent) in self.operands[operand].iter().zip(&shapes[operand]).rev() {
                terms(axis).for_each(|(letter, scale)| strides[self.number(letter)] += scale * span);
                span *= extent;
            }
            strides
        });
        let mut sums = vec![0; shapes[2].iter().product()];
        let [left, right] = [0, 1].map(|factor| -> Vec<i64> {
            (0..shapes[factor].iter().product()).map(|at| element(factor, at, self.types[factor])).collect()
        });
        let steps = |number: usize| [0, 1, 2].map(|operand| strides[operand][number]);
        let loops: Vec<_> = trips.iter().enumerate().map(|(number, count)| (*count, steps(number))).collect();
        visit(&loops, [0; 3], &mut |at| sums[at[2]] += left[at[0]] * right[at[1]]);
        let added = sums.iter().enumerate().map(|(position, sum)| sum + element(2, position, self.types[2]));
        format!("{}\n{}\n", sums.iter().copied().fold(0, mix), added.fold(0, mix))
    }
}

/// Each loop has its trips, and its stride in each operand.
fn visit(loops: &[(usize, [usize; 3])], at: [usize; 3], body: &mut impl FnMut([usize; 3])) {
    let Some((&(trips, [a, b, c]), inner)) = loops.split_first() else { return body(at) };
    for trip in 0..trips {
        visit(inner, [at[0] + trip * a, at[1] + trip * b, at[2] + trip * c], body);
    }
}

fn program_and_output() -> (String, String) {
    let seed = std::env::var("ROK_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut functions, mut calls, mut output) =
        (include_str!("products.rok").to_string(), String::new(), String::new());
    for (number, form) in FORMS.iter().map(Form::new).enumerate() {
        functions += &form.function(number);
        let large =
            LARGE.iter().filter(|(text, _)| *text == FORMS[number].0).map(|(_, trips)| trips.to_vec());
        for trips in (0..CASES_OF_EACH).map(|_| form.trips(&mut random)).chain(large) {
            let [a, b, c] = [0, 1, 2].map(|operand| form.shape(operand, &trips));
            writeln!(calls, "println(\"form{number} {trips:?}\"); form{number}({a:?}, {b:?}, {c:?});")
                .unwrap();
            write!(output, "form{number} {trips:?}\n{}", form.expected(&trips)).unwrap();
        }
    }
    (format!("{functions}\nfn main() {{\n{calls}}}\n"), output)
}

#[test]
fn each_level_gives_the_exact_sums_and_threads_change_nothing() {
    let (program, expected) = program_and_output();
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("products");
    let has = [
        true,
        is_x86_feature_detected!("avx2"),
        is_x86_feature_detected!("avx512vl"),
        is_x86_feature_detected!("avx512vnni"),
    ];
    let cpus = CPUS
        .into_iter()
        .zip(has)
        .filter(|(_, is_there)| *is_there)
        .map(|(cpu, _)| format!("-Ctarget-cpu={cpu}"));
    for option in cpus.chain(["-O2".into()]) {
        rokc(&["build", "-q", &option, "-o", executable.to_str().unwrap()], &program);
        let run = |threads: &str, arguments: &[&str]| {
            let output =
                Command::new(&executable).args(arguments).env("ROK_NUM_THREADS", threads).output().unwrap();
            assert!(output.status.success(), "{option}: {output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        let compare = |found: &str, wanted: &str| {
            let cases = |text: &str| text.split("form").map(String::from).collect::<Vec<_>>();
            let difference =
                cases(found).into_iter().zip(cases(wanted)).find(|(found, wanted)| found != wanted);
            assert!(found == wanted, "{option}: {difference:?}");
        };
        compare(&run("2", &[]), &expected);
        if option == "-O2" {
            compare(&run("5", &["inexact"]), &run("1", &["inexact"]));
        }
    }
}
