"""The service, a locked model and a frame buffer under ThreadSanitizer."""

import subprocess

from service.models import affine
from support.paths import ROOT

REQUESTS = 100_000


def test_eight_threads_three_models(midge):
    for index, name in enumerate(["first", "second", "third"]):
        model = midge.write(f"{name}.tflite", affine(index + 2))
        midge("compile", model, "--target", "host", "-o", "models")
    service = ROOT / "src" / "service"
    sources = [*service.glob("*.cc"), service / "ports" / "posix.cc", *midge.folder.rglob("*.cc")]
    sources.append(ROOT / "src" / "runtime" / "crc32.cc")
    subprocess.run(
        [
            *("clang++", "-std=c++17", "-g1", "-fsanitize=thread", "-pthread", "-o", "threads"),
            *(f"-I{folder}" for folder in [ROOT / "include", ROOT / "src", "models"]),
            *(ROOT / "tests" / "service" / "threads_main.cc", *sources),
        ],
        cwd=midge.folder,
        check=True,
    )
    run = subprocess.run([midge.folder / "threads"], capture_output=True, text=True, timeout=600)
    assert run.returncode == 0 and run.stderr == "", run.stderr
    print(run.stdout)

    counts = {name: list(map(int, rest)) for name, *rest in map(str.split, run.stdout.splitlines())}
    assert counts.pop("overtakes")[0] > 0
    for name, (seen_by_clients, counted_by_service) in counts.items():
        assert seen_by_clients == counted_by_service > 0, name
    assert sum(seen for seen, _ in counts.values()) == REQUESTS
    assert counts["succeeded"][0] > REQUESTS // 10
