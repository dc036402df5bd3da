"""Holds host/stack/pointer_rules.def against the calls through pointers that a compiler sees.

`midge stack` gives no bound for such a call in a function that no rule names. In one that a rule
names, it cannot tell one pointer from another, so the rules must cover them all.
"""

import ast
import re
import subprocess
from collections import defaultdict, namedtuple
from fnmatch import fnmatchcase

import pytest

from support.paths import ROOT

Rule = namedtuple("Rule", "calls callers callees lead", defaults=["kListed"])

# Kernels and prepare functions need no rules: their pointers stay within their scope.
FOLDERS = ["src/model", "src/plan", "src/runtime", "src/diagnose", "src/service", "compat/src"]
COMPILER = (
    "arm-none-eabi-g++ -mcpu=cortex-m4 -std=c++17 -O0 -DNDEBUG -fno-exceptions -fno-rtti "
    "-Iinclude -Isrc -Icompat/include -fcallgraph-info -S"
)
# It serves unit tests of an operator, which get no bound.
UNRULED = "tflite::micro::KernelRunner::*"
# That runner points to the second, and the last one's address only identifies the firmware.
REACHED_OTHERWISE = [UNRULED, "tflite::micro::ReportError", "midge_crash_begin"]


def read_rules():
    text = re.sub(r"//.*", "", (ROOT / "host/stack/pointer_rules.def").read_text())
    text = re.sub(r"Lead::(\w+)", r'"\1"', text).translate(str.maketrans("{}", "[]"))
    return [Rule(*row) for row in ast.literal_eval(f"[{text}]")]


def names_of(symbols):
    """By symbol: the bare name and the parameters, as host/stack/names.h has them."""
    printed = subprocess.check_output("c++filt", input="\n".join(symbols), text=True)
    names = {}
    for symbol, text in zip(symbols, printed.splitlines(), strict=True):
        text = text.replace("(anonymous namespace)::", "").replace("operator()", "operator")
        parameters = re.findall(r"\{lambda(\(.*?\))#\d+\}::_FUN|(\([^()]*\))(?: const)?$", text)
        text = text.replace("{lambda", "lambda{")
        while text != (shorter := re.sub(r"\([^()]*\)( const)?|<[^<>]*>|\{[^{}]*\}", "", text)):
            text = shorter
        names[symbol] = text.split()[-1], "".join(parameters[0]) if parameters else ""
    return names


def matches(name, patterns):
    return any(fnmatchcase("".join(name) if "(" in one else name[0], one) for one in patterns)


def line_at(place):
    path, line, _ = place.split(":")
    return (ROOT / path).read_text().splitlines()[int(line) - 1].strip()


def read_unit(graph, assembly):
    """Returns (function, line, whether the line is its own), and the functions that it points to.

    A compiler may inline into a function whatever that calls in the same file.
    """
    symbol = r'"(?:[^"]*:)?([^"]+)"'
    defined = dict(re.findall(rf'node: {{ title: {symbol} label: ".*\\n(\S+)" }}', graph))
    callers, sites = defaultdict(set), []
    edge = rf'edge: {{ sourcename: {symbol} targetname: {symbol}(?: label: "(.*)")?'
    for caller, callee, place in re.findall(edge, graph):
        if callee == "__indirect_call":
            sites.append((caller, line_at(place)))
        elif "MIDGE_NOINLINE" not in (line_at(defined[callee]) if callee in defined else ""):
            callers[callee].add(caller)
    calls = set()
    for maker, line in sites:
        hosts = [maker]
        for host in hosts:
            hosts += callers[host] - set(hosts)
        calls |= {(host, line, host == maker) for host in hosts}
    words = set(re.findall(r"\.word\s+(\w+)$", assembly, re.M))
    return calls, words, set(re.findall(r"\.type\s+(\w+), %function", assembly))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    out = tmp_path_factory.mktemp("graphs") / "unit.s"
    calls, words, functions = set(), set(), set()
    for source in sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.cc")):
        if source.parent.name == "ports" and source.stem != "bare_metal":
            continue
        subprocess.run([*COMPILER.split(), source, "-o", out], cwd=ROOT, check=True)
        unit = read_unit(out.with_suffix(".ci").read_text(), out.read_text())
        calls |= unit[0]
        functions |= unit[2]
        # A port's functions are known by the shape of its table.
        if source.parent.name != "ports":
            words |= unit[1]
    names = names_of(sorted(functions | {call[0] for call in calls}))
    return {(names[host], *rest) for host, *rest in calls}, {names[f] for f in words & functions}


def uncovered(calls, rules):
    missed = set()
    for host, line, is_own in calls:
        naming = [rule for rule in rules if matches(host, rule.callers)]
        covered = any(call in line for rule in naming for call in rule.calls.split())
        if not covered and (naming or is_own) and not matches(host, [UNRULED]):
            missed.add(f"{host[0]}: {line}")
    return sorted(missed)


def test_each_call_has_a_rule_wherever_it_may_be_inlined(library):
    calls, _ = library
    rules = read_rules()
    assert uncovered(calls, rules) == []
    without = [rule for rule in rules if "observer->after(" not in rule.calls]
    assert any("RunMonitored: observer->after(" in line for line in uncovered(calls, without))


def test_each_function_that_is_pointed_to_is_reached(library):
    _, pointed_to = library
    patterns = [pattern for rule in read_rules() for pattern in rule.callees] + REACHED_OTHERWISE
    assert ("midge::Checker::Notify", "(midge_monitor*, midge_event*)") in pointed_to
    assert sorted("".join(name) for name in pointed_to if not matches(name, patterns)) == []
