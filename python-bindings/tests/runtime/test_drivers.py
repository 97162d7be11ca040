"""The manual's accelerator, from Python."""

import shutil
import subprocess
from pathlib import Path

import kin
import numpy as np
import pytest
from kin import errors

ROOT = Path(__file__).resolve().parents[3]
PRODUCT = """
!m = tensor<?x?xf32>
func.func @main(%a: !m, %b: !m, %c: !m) -> !m {
  %r = linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m) -> !m
  return %r : !m
}"""


@pytest.fixture
def acme(tmp_path):
    # A colon must not be taken for the one before a device's number.
    folder = shutil.copytree(ROOT / "docs/examples/acme", tmp_path / "a:1")
    command = ["cc", "-shared", "-fPIC", f"-I{ROOT}/include", "acme.c", "driver.c"]
    subprocess.run([*command, "-o", "libacme.so"], cwd=folder, check=True)
    return folder


def check_product(compiled, depth):
    a, b = np.ones((3, depth), np.float32), np.ones((depth, 5), np.float32)
    np.testing.assert_array_equal(compiled(a, b, a @ b), 2 * (a @ b))


def compile_product(library):
    return kin.Module.parse(PRODUCT).compile(offload="acme", libraries=[library]).main


def test_the_guard_keeps_other_depths_on_the_host(acme):
    compiled = compile_product(acme / "acme.mlir")
    for depth in (16, 5, 32, 0):
        check_product(compiled, depth)


def test_the_call_after_a_failure_works(acme):
    library = acme / "acme.mlir"
    library.write_text(library.read_text().replace(" when @is_deep {", " {"))
    compiled = compile_product(library)
    with pytest.raises(errors.DeviceError, match="the Acme card failed"):
        check_product(compiled, 5)
    check_product(compiled, 16)


def test_a_target_with_a_driver_holds_arrays(acme, run_script):
    script = f"""
        import kin, numpy as np
        kin.target("card", "gpu", driver={str(acme / "libacme.so")!r})
        print(kin.to_host(kin.to_device(np.arange(3), "card")))
    """
    assert run_script(script).strip() == "[0 1 2]"


def test_numpy_code_spells_a_pattern(acme, run_script):
    script = f"""
        import kin, numpy as np

        def layers(x, w, bias):
            hidden = np.tanh(x) @ w
            hidden = np.maximum(hidden + bias * 2, 0)
            return np.maximum(hidden @ w.T + x[0], 0)

        def keeps_the_product(x, w, bias):
            product = x @ w
            return np.maximum(product + bias, 0) + product

        def changes_an_input(x, w, bias):
            x = x.copy()
            product = x @ w
            x[0] = 5
            return np.maximum(product + bias, 0)

        rng, library = np.random.default_rng(0), {str(acme / "acme.mlir")!r}
        for function in (layers, keeps_the_product, changes_an_input):
            compiled = kin.jit(function, offload="acme", libraries=library)
            for depth, biases in ((16, 32), (5, 32), (16, 1)):
                shapes = (3, depth), (depth, 32), biases
                given = [rng.standard_normal(x, np.float32) for x in shapes]
                assert np.allclose(compiled(*given), function(*given), 1e-4, 1e-4)
            lines = compiled.explain(*given).splitlines()
            print(sum("@dense" in each and "moves to acme" in each for each in lines))
    """
    assert run_script(script).split() == ["2", "0", "0"]


def test_numpy_products_reach_the_card(acme, run_script):
    script = f"""
        import kin, numpy as np

        def products(a, b):
            return a[0] @ b[0], a @ b[0] + 1, a @ b, np.dot(a[1], b[1])

        library = {str(acme / "acme.mlir")!r}
        compiled = kin.jit(products, offload="acme", libraries=library)
        rng = np.random.default_rng(0)
        for depth in (16, 5):
            a, b = (rng.random(x, np.float32) for x in ((2, 3, depth), (2, depth, 7)))
            for pair in zip(compiled(a, b), products(a, b)):
                np.testing.assert_allclose(*pair, 1e-5, strict=True)
        print(compiled.explain(a, b).count("moves to acme"))
    """
    assert run_script(script) == "4"
