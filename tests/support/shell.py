import json
import os
import subprocess

import numpy as np

from support.paths import MIDGE


class Shell:
    """Runs `midge` in an empty folder, far from any checkout."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = dict(os.environ)

    def write(self, name, content):
        with open(self.folder / name, "wb") as file:
            if isinstance(content, np.ndarray):
                np.save(file, content)
            else:
                file.write(bytes(content))
        return name

    def __call__(self, *arguments, status=0):
        run = subprocess.run(
            [MIDGE.resolve(), *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert "Sanitizer" not in run.stderr and "runtime error:" not in run.stderr, run.stderr
        assert run.returncode == status, run.stderr
        return run

    def json(self, *arguments):
        printed = json.loads(self(*arguments, "--json").stdout)
        assert printed["format_version"] == 1
        return printed

    def refusal(self, *arguments):
        """The message of a command that exits with 1, prints no result and leaves no file."""
        before = self.files()
        run = self(*arguments, status=1)
        assert run.stdout == ""
        assert self.files() == before
        return run.stderr

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def run_arguments(self, model, *inputs):
        arguments = ["run", self.write("model.tflite", model), "--output-dir", "out"]
        for index, content in enumerate(inputs):
            arguments += ["--input", self.write(f"in{index}.npy", content)]
        return arguments

    def output(self, index=0):
        return np.load(self.folder / "out" / f"output_{index}.npy")
