"""Large programs for timing the compiler, each growing in one direction."""

from collections.abc import Callable

Files = dict[str, str]


def functions(count: int) -> Files:
    bodies = (
        f"fn f{n}(x: i64) -> i64 {{ if x > {n} {{ f{n - 1}(x - 1) }} else {{ x + {n} }} }}\n"
        for n in range(1, count)
    )
    first = "fn f0(x: i64) -> i64 { x }\n"
    return {"main.rok": f"{first}{''.join(bodies)}println(f{count - 1}(7));\n"}


def statements(count: int) -> Files:
    steps = (
        f"let v{n} = v{n - 1} % 1000 + xs[{n % 3}]; if v{n} > {n} {{ xs[0] = {n % 7}; }}\n"
        for n in range(1, count)
    )
    start = "let xs: List<i64> = [1, 2, 3].iter().collect();\nlet v0 = xs[0];\n"
    return {
        "main.rok": f"fn main() {{\n{start}{''.join(steps)}println(v{count - 1});\n}}\n"
    }


def match_arms(count: int) -> Files:
    arms = "".join(f"{3 * n} => x + {n},\n" for n in range(count))
    function = f"fn pick(x: i32) -> i32 {{ match x {{\n{arms}_ => 0 }} }}\n"
    return {"main.rok": f"{function}for x in 0..3 {{ println(pick(x)); }}\n"}


def impls(count: int) -> Files:
    types = "".join(
        f"struct S{n};\nimpl Weigh for S{n} {{ fn weight(self) -> i64 {{ {n} }} }}\n"
        for n in range(count)
    )
    uses = "".join(f"total += S{n}.weight();\n" for n in range(count))
    trait = "trait Weigh { fn weight(self) -> i64; }\n"
    return {"main.rok": f"{trait}{types}let total = 0i64;\n{uses}println(total);\n"}


def modules(count: int) -> Files:
    files = {
        f"m{n}.rok": f"use pkg::m{n - 1}::depth as below;\npub fn depth() -> i64 {{ below() + 1 }}\n"
        for n in range(1, count)
    }
    declarations = "".join(f"mod m{n};\n" for n in range(count))
    return files | {
        "m0.rok": "pub fn depth() -> i64 { 0 }\n",
        "main.rok": f"{declarations}println(m{count - 1}::depth());\n",
    }


def literal(count: int) -> Files:
    elements = "".join(f'({n}, "{n}"),\n' for n in range(count))
    return {
        "main.rok": f"let table = [\n{elements}];\nfor n in 0..2usize {{ println(table[n].1); }}\n"
    }


def ops(count: int) -> Files:
    steps = "".join(
        f'let v{n} = __mlir_op::<"arith.addi", i32>(v{n - 1}, v0);\n'
        for n in range(1, count)
    )
    function = f"fn chain(v0: i32) -> i32 {{ unsafe {{\n{steps}v{count - 1}\n}} }}\n"
    return {
        "main.rok": f"use rok::bare::mlir::__mlir_op;\n{function}println(chain(1));\n"
    }


DIRECTIONS: dict[str, Callable[[int], Files]] = {
    "functions": functions,
    "statements in one function": statements,
    "match arms": match_arms,
    "impls of one trait": impls,
    "modules": modules,
    "elements of one literal": literal,
    "ops in one function": ops,
}

# Twenty lines that are both languages, once the marks for their differences are replaced.
TWIN = """\
pub struct Point@N {
    x: i64@FIELD
    y: i64@FIELD
}
impl Point@N {
    fn dot(@SELF, other: Point@N) -> i64 {
        self.x * other.x + self.y * other.y
    }
}
pub fn step@N(limit: i64) -> i64 {
    let @MUTtotal = 0i64;
    for i in 0..limit {
        let p = Point@N { x: i, y: @N };
        total += match i % 3 {
            0 => p.dot(Point@N { x: 1, y: 2 }),
            _ => if total > 100 { 1 } else { step@PREVIOUS(i) },
        };
    }
    total
}
"""
ROK = {"@FIELD": ";", "@SELF": "self", "@MUT": ""}
RUST = {"@FIELD": ",", "@SELF": "&self", "@MUT": "mut "}


def twin(language: dict[str, str], lines: int) -> str:
    unit = TWIN
    for mark, text in language.items():
        unit = unit.replace(mark, text)
    units = (
        unit.replace("@PREVIOUS", str(max(n - 1, 0))).replace("@N", str(n))
        for n in range(lines // TWIN.count("\n"))
    )
    return "".join(units) + "fn main() {}\n"
