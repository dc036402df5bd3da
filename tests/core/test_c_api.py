"""The C example of docs/api.md builds as C, links with no C++ library, and runs."""

import re
import subprocess

import numpy as np

from support import Model, Quant, run_tflm
from support.paths import BUILD, ROOT

MAIN = r"""
int main(void) {
  static _Alignas(16) char model[4096];
  const int8_t features[] = {3, -20, 7, 100};
  const size_t size = fread(model, 1, sizeof model, stdin);
  printf("%d %d\n", classify(model, size, features), classify(model, size / 2, features));
  return 0;
}
"""


def test_the_manuals_c_example(tmp_path):
    m = Model()
    x = m.input([1, 4], "int8", Quant(0.05))
    weights = m.constant(np.arange(8).reshape(2, 4) - 3, "int8", Quant(0.1))
    x = m.op("FULLY_CONNECTED", [x, weights, None], m.tensor([1, 2], "int8", Quant(0.1)))
    m.op("SOFTMAX", [x], m.tensor([1, 2], "int8", Quant(1 / 256, -128)), beta=1.0)

    example = re.search(r"```c\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.S)[1]
    (tmp_path / "main.c").write_text(f"#include <stdio.h>\n#include <string.h>\n{example}{MAIN}")
    flags = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT / 'include'}"]
    subprocess.run(["cc", *flags, "main.c", BUILD / "libmidge.a", "-lm"], cwd=tmp_path, check=True)

    expected = run_tflm(m, [np.array([[[3, -20, 7, 100]]], np.int8)])[0].ravel()[0]
    printed = subprocess.check_output([tmp_path / "a.out"], input=bytes(m))
    assert printed.split() == [b"%d" % expected, b"-1"]
