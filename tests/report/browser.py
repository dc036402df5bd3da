"""Shows a page in Debian's chromium. As a program, it redraws docs/report.png."""

import html
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from PIL import Image

from support.paths import MIDGE, ROOT


def _chromium(page: Path, dark: bool, *flags: str) -> str:
    with tempfile.TemporaryDirectory() as profile:
        command = [
            "chromium",
            "--headless",
            "--no-sandbox",  # Containers have none.
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={profile}",
            f"--blink-settings=preferredColorScheme={0 if dark else 1}",
            *flags,
            page.resolve().as_uri(),
        ]
        run = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    return run.stdout


def screenshot(page: Path, picture: Path, width: int, height: int, dark: bool = False) -> None:
    size = f"--window-size={width},{height}"
    _chromium(page, dark, "--hide-scrollbars", size, f"--screenshot={picture}")


def framed(page: Path, width: int, height: int, script: str = "") -> Path:
    """The page in a frame, which unlike a window can be as narrow as a telephone."""
    source = page.read_text().replace("</body>", f"<script>{script}</script></body>")
    frame = page.with_suffix(".frame.html")
    frame.write_text(
        '<!DOCTYPE html><meta charset="utf-8"><body style="margin:0">'
        f'<iframe style="border:0;width:{width}px;height:{height}px"'
        f' srcdoc="{html.escape(source)}"></iframe>'
    )
    return frame


def probe(page: Path, width: int, dark: bool) -> Any:
    """What probe.js finds."""
    frame = framed(page, width, 800, Path(__file__).with_name("probe.js").read_text())
    found = re.search(r'<body [^>]*data-result="([^"]*)"', _chromium(frame, dark, "--dump-dom"))
    assert found, "the page's script or the probe failed"
    return json.loads(unquote(found[1]))


def redraw_readme_picture() -> None:
    with tempfile.TemporaryDirectory() as folder:
        page, picture = Path(folder, "report.html"), Path(folder, "report.png")
        model = ROOT / "examples" / "demo" / "fashion.tflite"
        subprocess.run([MIDGE, "report", model, "--target", "cortex-m4", "-o", page], check=True)
        screenshot(page, picture, 1200, 912)
        Image.open(picture).convert("RGB").quantize(128).save(
            ROOT / "docs" / "report.png", optimize=True
        )


if __name__ == "__main__":
    redraw_readme_picture()
