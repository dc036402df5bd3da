import re
import subprocess

from support.paths import MIDGE, ROOT
from tools import operator_page


def test_operator_page_is_current():
    assert operator_page.PAGE.read_text() == operator_page.render(), "run `make docs`"


def test_cli_page_has_every_command_and_option():
    def help_of(*command):
        return subprocess.check_output([MIDGE, *command, "--help"], text=True)

    page = (ROOT / "docs" / "cli.md").read_text()
    commands = re.findall(r"^  (\w+) ", help_of().partition("Subcommands:")[2], re.M)
    assert "run" in commands
    for command in commands:
        assert f"midge {command}" in page
        assert [
            name for name in re.findall(r"--[a-z-]+", help_of(command)) if name not in page
        ] == []
