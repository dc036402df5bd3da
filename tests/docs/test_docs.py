import re
import subprocess
from pathlib import Path

import pytest

from support.paths import MIDGE, ROOT
from tools import operator_page

OPTION = r"--[a-z][a-z0-9-]*"


@pytest.mark.slow
def test_operator_page_is_current():
    assert operator_page.PAGE.read_text() == operator_page.render(), "run `make docs`"


def help_of(*command):
    return subprocess.check_output([MIDGE, *command, "--help"], text=True)


def test_every_command_has_an_example_and_is_in_the_docs_with_its_options():
    overview = (ROOT / "docs" / "cli.md").read_text()
    named = set(re.findall(OPTION, "\n".join(map(Path.read_text, (ROOT / "docs").glob("*.md")))))
    listing = help_of().partition("Subcommands:")[2].partition("Example:")[0]
    commands = re.findall(r"^  (\w+) ", listing, re.M)
    assert "run" in commands
    for command in commands:
        options, _, example = help_of(command).partition("Example:")
        assert f"midge {command} " in example
        assert f"midge {command}" in overview
        assert set(re.findall(OPTION, options)) <= named, f"of midge {command}"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
