"""Calls the module built from sample.rok, which is beside this file with a second one named `other`."""

import array
import ast
import gc
import inspect
import os
import pickle
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

sample: Any = import_module("sample")
other: Any = import_module("other")

LARGE = 100_000
MIXED = (
    -128,
    2**64 - 1,
    0.5,
    True,
    "é",
    "a\0𝄞",
    None,
    [("", None), ("b", -1.0)],
    [1, 65535],
)


def floats(count: int) -> Any:
    return np.arange(count, dtype=np.float32)


class OnlyDlpack:
    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def __dlpack__(self, **options: Any) -> Any:
        return self.inner.__dlpack__(**options)


class OldDlpack:
    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def __dlpack__(self) -> Any:
        return self.inner.__dlpack__()


class Values(unittest.TestCase):
    def test_each_kind_comes_back(self) -> None:
        self.assertEqual(repr(sample.echo(MIXED)), repr(MIXED))
        loose = [np.int64(5), True, 2, np.False_, "x", "", -(2**31), (), range(2)]
        self.assertEqual(
            repr(sample.echo(loose)),
            repr((5, 1, 2.0, False, "x", "", -(2**31), [], [0, 1])),
        )
        self.assertEqual(sample.list((1, -2, 3)), [-2, 3])

    def test_a_misfit_is_named(self) -> None:
        misfits: list[tuple[int, object, type[Exception], str]] = [
            (0, 128, OverflowError, "from -128 to 127"),
            (0, 1.0, TypeError, "expected int, found float"),
            (1, -1, OverflowError, "from 0 to"),
            (1, 2**64, OverflowError, "to 18446744073709551615"),
            (2, "1", TypeError, "expected float, found str"),
            (3, 1, TypeError, "expected bool, found int"),
            (4, "ab", ValueError, "one character"),
            (5, b"a", TypeError, "expected str, found bytes"),
            (7, "ab", TypeError, "expected a list, found str"),
            (7, [("a", [])], TypeError, "item 0: item 1: expected float"),
            (8, [1], ValueError, "expected 2 items, found 1"),
        ]
        for index, value, kind, words in misfits:
            with self.assertRaisesRegex(
                kind, rf"^echo\(\) argument 'values': item {index}: .*{words}"
            ):
                sample.echo((*MIXED[:index], value, *MIXED[index + 1 :]))

    def test_keywords_and_defaults(self) -> None:
        for _ in range(2):
            self.assertEqual(sample.defaults(1), '1 héllo "you" 0.1 0 2')
        self.assertEqual(
            sample.defaults(more=[], lambda_=2, limit=3, text="t"), "2 t 0.1 3 1"
        )
        self.assertRaisesRegex(
            TypeError, "missing required argument 'lambda_'", sample.defaults
        )
        self.assertRaisesRegex(
            TypeError, "unexpected keyword argument 'x'", sample.defaults, 1, x=1
        )
        self.assertRaisesRegex(
            TypeError, "multiple values", sample.defaults, 1, lambda_=1
        )
        self.assertRaisesRegex(
            TypeError, r"at most 1 argument \(2 given\)", sample.say, "a", "b"
        )

    def test_documentation(self) -> None:
        docs = 'Gives `values` back.\n\nWith a "quote", and a \\ too.'
        self.assertEqual(sample.echo.__doc__, docs)
        self.assertEqual(
            sample.__doc__, "Every kind of function that crosses to Python."
        )
        defaults = [
            it.default for it in inspect.signature(sample.defaults).parameters.values()
        ]
        self.assertEqual(defaults[1:], ['héllo "you"', 0.1, None, ...])
        stub = ast.parse(Path("sample.pyi").read_text())
        items = {
            it.name: it
            for it in stub.body
            if isinstance(it, (ast.FunctionDef, ast.ClassDef))
        }
        public = {name for name in dir(sample) if not name.startswith("_")}
        self.assertEqual({name for name in items if not name.startswith("_")}, public)
        self.assertEqual(ast.get_docstring(items["echo"]), docs)

    def test_functions_and_errors_can_be_pickled(self) -> None:
        self.assertIs(pickle.loads(pickle.dumps(sample.echo)), sample.echo)
        self.assertIsInstance(
            pickle.loads(pickle.dumps(sample.Panic("a"))), sample.Panic
        )

    def test_output_keeps_its_order_with_pythons(self) -> None:
        script = "import sample; print(1); sample.say('2'); print(3, flush=True); sample.say('4')"
        self.assertEqual(
            subprocess.check_output([sys.executable, "-c", script]), b"1\n2\n3\n4\n"
        )


class Tensors(unittest.TestCase):
    def test_a_layer_agrees_with_numpy(self) -> None:
        random = np.random.default_rng(1)
        x, weight, bias = (
            random.standard_normal(shape, np.float32)
            for shape in [(700, 3), (3, 50), (50,)]
        )
        np.testing.assert_allclose(
            sample.dense(x, weight.T, bias), np.maximum(x @ weight + bias, 0), atol=1e-5
        )

    def test_a_contiguous_input_is_not_copied(self) -> None:
        x = floats(10)[1:]
        for lender in [x, memoryview(x), OnlyDlpack(x), OldDlpack(x)]:
            before = sys.getrefcount(x)
            self.assertEqual(sample.address(lender), x.ctypes.data)
            self.assertEqual(sys.getrefcount(x), before)
        x.flags.writeable = False
        self.assertEqual(sample.address(x), x.ctypes.data)
        plain = array.array("f", [1.0])
        self.assertEqual(sample.address(plain), plain.buffer_info()[0])

    def test_any_layout(self) -> None:
        random = np.random.default_rng(2)
        for _ in range(300):
            x: Any = random.integers(
                -999, 999, random.choice([0, 1, 2, 5, 37, 70], 3), np.int16
            )
            steps = random.choice([1, 1, 1, -1, 2, -3], 3)
            x = x.transpose(random.permutation(3))[
                tuple(slice(None, None, step) for step in steps)
            ]
            for lender in [x, OnlyDlpack(x), np.broadcast_to(x[:, :1], x.shape)]:
                np.testing.assert_array_equal(
                    sample.same(lender), getattr(lender, "inner", lender), strict=True
                )
        odd = np.frombuffer(bytes(range(25)), np.int16, offset=1).reshape(2, 2, 3)
        np.testing.assert_array_equal(sample.same(odd), odd)

    def test_other_elements(self) -> None:
        mask, half, brain = sample.narrow(
            np.array([True, False]), np.array(1.5, np.float16), None
        )
        np.testing.assert_array_equal(mask, np.array([False, True]), strict=True)
        np.testing.assert_array_equal(half, np.array(1.5, np.float16), strict=True)
        self.assertIsNone(brain)
        for kind in [np.int64, np.uint64]:
            self.assertEqual(
                list(sample.pick(np.array([5.0, 6.0]), np.array([1, 0], kind))),
                [6.0, 5.0],
            )
        self.assertRaisesRegex(
            ValueError, "negative", sample.pick, np.ones(2), np.array([1, -1])
        )

    def test_a_misfit_is_named(self) -> None:
        wrong: list[Any] = [np.ones(2), OnlyDlpack(np.ones(2))]
        for x in wrong:
            self.assertRaisesRegex(
                TypeError,
                "expected elements of float32, found float64",
                sample.address,
                x,
            )
        for x in [
            [1.0],
            None,
            *(np.zeros(2, kind) for kind in [">f4", "i4", "c8", "O", "M8[s]", "U1"]),
        ]:
            self.assertRaisesRegex(
                TypeError, r"address\(\) argument 'x'", sample.address, x
            )
        self.assertRaisesRegex(
            ValueError, r"shape \(Dyn,\), found \(\)", sample.address, np.float32(1)
        )
        wide = np.ones((2, 4), np.float32)
        self.assertRaisesRegex(
            ValueError,
            r"'x'.*\(Dyn, 3\), found \(2, 4\)",
            sample.dense,
            wide,
            wide,
            floats(2),
        )

    def test_each_result_has_its_own_memory_for_as_long_as_it_lives(self) -> None:
        for count in [3, LARGE]:
            x = floats(count)
            first, (second, third) = sample.twins(x)
            x += 1
            second += 2
            view = first[1:]
            del first
            gc.collect()
            sample.churn(200)
            np.testing.assert_array_equal(view, 2 * floats(count)[1:])
            np.testing.assert_array_equal(second, 2 * floats(count) + 2)
            np.testing.assert_array_equal(third, floats(count))

    def test_dropped_results_are_freed(self) -> None:
        def resident_after(calls: int) -> int:
            for _ in range(calls):
                sample.twins(x)
            return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf(
                "SC_PAGESIZE"
            )

        x = floats(LARGE)
        before = resident_after(20)
        self.assertLess(resident_after(300) - before, 100 * x.nbytes)

    def test_a_kept_tensor_is_the_modules_own(self) -> None:
        x = floats(LARGE)
        sample.keep(x)
        x[:] = -1
        del x
        sample.kept()[:] = -2
        sample.churn(50)
        np.testing.assert_array_equal(sample.kept(), floats(LARGE))


class Failures(unittest.TestCase):
    def test_a_thrown_error_has_its_message(self) -> None:
        self.assertEqual((sample.parse("12"), sample.halve(4)), (12, 2))
        self.assertRaisesRegex(sample.Error, 'cannot parse "x"', sample.parse, "x")
        self.assertRaisesRegex(sample.Error, "^Odd { number: 3 }$", sample.halve, 3)
        self.assertRaisesRegex(RuntimeError, "^Silent$", sample.refuse)

    def test_a_panic_has_its_message_and_place(self) -> None:
        with self.assertRaises(RuntimeError) as caught:
            sample.pick(np.ones(2), np.array([2]))
        self.assertIsInstance(caught.exception, sample.Panic)
        self.assertRegex(
            vars(caught.exception)["__notes__"][0], r"sample\.rok:\d+:\d+$"
        )
        self.assertRaisesRegex(sample.Panic, "out of memory", sample.exhaust)

    def test_a_panic_releases_a_lock(self) -> None:
        self.assertRaisesRegex(sample.Panic, "nothing to keep", sample.keep, floats(0))
        sample.keep(floats(2))

    def test_a_thread_gets_a_copy_and_passes_its_panic_on(self) -> None:
        self.assertRaisesRegex(
            sample.Panic, "nothing to do", sample.on_thread, floats(0)
        )
        x = floats(2)
        self.assertNotEqual(sample.on_thread(x), x.ctypes.data)

    def test_a_panic_on_any_thread(self) -> None:
        for bad in range(0, 1000, 9):
            self.assertRaisesRegex(
                sample.Panic, f"trip {bad}$", sample.in_loop, 1000, bad
            )
            sample.in_loop(1000, -1)
            self.assertRaisesRegex(
                sample.Panic, "trip 1$", sample.in_task, 1, bad % 2 == 0
            )
            sample.in_task(0, bad % 2 == 0)


class Hosts(unittest.TestCase):
    def work(self, seed: int) -> None:
        x = floats(LARGE) + seed
        for _ in range(5):
            doubled = sample.twins(x)[0]
            self.assertRaisesRegex(
                sample.Panic, f"trip {seed}$", sample.in_loop, 100, seed
            )
            self.assertRaises(other.Panic, other.divide, 1, 0)
            sample.churn(3)
            np.testing.assert_array_equal(doubled, 2 * x)

    def test_calls_run_at_once(self) -> None:
        x = floats(1)
        with ThreadPoolExecutor(3) as threads:
            self.assertEqual(
                list(threads.map(sample.meet, [x] * 3, [3] * 3)), [x.ctypes.data] * 3
            )
            list(threads.map(self.work, range(6)))

    def test_a_forked_child(self) -> None:
        self.work(0)
        held = sample.twins(floats(LARGE))[0]
        child = os.fork()
        if child == 0:
            code = 1
            try:
                self.work(1)
                code = int(held[-1] != 2 * (LARGE - 1))
            finally:
                os._exit(code)
        self.assertEqual(os.waitpid(child, 0)[1], 0)


if __name__ == "__main__":
    unittest.main()
