import re
from collections import Counter

import numpy as np
import pytest

from cli.models import delay_line, two_dense_layers
from compare.forms import Form
from report.pages import HOSTILE_NAMES, counted_loop, deep_branches, fan, hostile, read_page
from support.builder import Model

MODES = ("interpret", "compile")


def report(midge, model, *flags, name="m.tflite"):
    midge("report", midge.write(name, model), "-o", "page.html", *flags)
    return read_page(midge.folder / "page.html")


def tiles(page):
    return {
        tile.all("h3")[0].children[0]: [value.number for value in tile.all("dd")]
        for tile in page.all(css_class="tile")
    }


def flash_parts(page):
    rows = page.by_id("flash").all("tr")[1:]
    return {r.all("th")[0].text: [cell.number for cell in r.all("td", "number")] for r in rows}


def box(rect):
    return tuple(float(rect[name]) for name in ("x", "width", "y", "height"))


def test_figures_are_those_of_bench_on_an_emulated_core(midge):
    target = "--target", "cortex-m4"
    page = report(midge, two_dense_layers(), *target)
    totals, parts = tiles(page), flash_parts(page)
    assert "modelled cycles" in page.by_id("summary").text
    for k, mode in enumerate(MODES):
        bench = midge.json("bench", "m.tflite", *target, "--mode", mode)
        assert {name: values[k] for name, values in totals.items()} == {
            "Arena": bench["arena_bytes"],
            "Flash": bench["model_bytes"] + bench["code_bytes"],
            "Invoke": bench["invoke_cycles"],
            "Set-up": bench["init_cycles"],
            "Stack": bench["stack_bytes"],
        }
        cycles = [row["cycles"] for row in bench["operators"]]
        rows = [page.by_id(f"node-{node}") for node in range(len(cycles))]
        assert [row.all("td", "number")[2 + k].number for row in rows] == cycles
        columns = page.by_id("cost").all("rect", ("interpreted", "compiled")[k])
        assert [int(column["height"]) for column in columns] == [c for c in cycles if c]

        sizes = {name: values[k] for name, values in parts.items()}
        assert sizes.pop("Total") == sum(sizes.values()) == totals["Flash"][k]
        assert sizes["Kernels"] > 500 and sizes["Runtime"] > 500
        assert (sizes["Plan"] > 0) == (sizes["Operator set-up"] < 100) == (mode == "compile")

        depths = [int(r["height"]) for r in page.by_id("stack").all("figure")[k].all("rect")]
        assert len(depths) == 3, "the set-up and the two dense layers"
        assert max(depths) == bench["stack_bytes"] and min(depths) > 0


def test_the_host_gets_all_that_needs_no_core(midge):
    midge.environment["PATH"] = ""
    page = report(midge, two_dense_layers())
    macs = 64 * 32 + 32 * 4
    assert tiles(page)["Work"] == [macs, macs]
    assert flash_parts(page)["Weights"][0] == macs
    assert flash_parts(page)["Total"][0] == len(bytes(two_dense_layers()))
    assert flash_parts(page)["Plan"][1] > 0
    assert "cycles" not in page.by_id("cost").text
    assert "--target" in page.by_id("stack").text


@pytest.mark.parametrize("model", [deep_branches(3), counted_loop(), delay_line()])
def test_the_map_shows_each_buffer_of_the_plan_and_fills_the_arena(midge, model):
    maps = report(midge, model).by_id("arena").all("figure")
    for mode, figure in zip(MODES, maps, strict=True):
        plan = midge.json("plan", "m.tflite", "--mode", mode)
        slices = [re.sub(r"\D", "", i["title"]) for i in figure.all("span", "stacked")[0].all("i")]
        assert sum(map(int, slices)) == plan["arena_bytes"]
        boxes = [box(rect) for rect in figure.all("rect", "buffer")]
        assert Counter((x, y, height) for x, _, y, height in boxes) == Counter(
            (b["first_time"], b["offset"], b["bytes"]) for b in plan["buffers"]
        )
        assert all(w >= 1 and y + h <= int(slices[0]) for _, w, y, h in boxes)


@pytest.mark.parametrize("model", [deep_branches(100), fan(40)], ids=["500 layers", "fan"])
def test_the_graph_has_each_edge_and_none_runs_through_a_node(midge, model):
    (graph,) = report(midge, model, "--keep-tensors").all("div", "graph")
    nodes = model.raw.operators
    writer = {model.raw.inputs[0]: 0}
    writer |= {tensor: row for row, node in enumerate(nodes, 1) for tensor in node.outputs}
    reads = [*(node.inputs for node in nodes), model.raw.outputs]
    expected = [(writer[t], row) for row, each in enumerate(reads, 1) for t in each if t in writer]
    edges = [(int(p["data-from"]), int(p["data-to"]), p["d"]) for p in graph.all("path")]
    assert sorted(edge[:2] for edge in edges) == sorted(expected)

    dots = [float(circle["cx"]) for circle in graph.all("circle")]
    assert len(dots) == len(graph.all("tbody")[0].all("tr")) == len(nodes) + 2
    assert max(dots) < 200
    for start, end, path in edges:
        curve = re.match(r"M[\d. ]+(?:C(?:\S+ ){4}(\S+))?", path)[1]
        assert (float(curve) if curve else dots[start]) not in dots[start + 1 : end]


def test_subgraphs_have_tables_of_their_own_and_every_link_leads_somewhere(midge):
    page = report(midge, counted_loop())
    numbers = [
        [row.all("td")[0].text for row in graph.all("tr") if "id" in row.attributes]
        for graph in page.all("div", "graph")
    ]
    assert numbers == [["0", "1"], ["1.0"], ["2.0", "2.1"]]
    assert [a["href"] for a in page.by_id("node-0").all("a")] == ["#subgraph-1", "#subgraph-2"]
    for link in page.all("a"):
        page.by_id(link["href"].removeprefix("#"))


def test_names_stay_text_and_the_page_needs_no_other_file(midge):
    file_name = "<img src=x onerror='alert(1)'>&.tflite"
    page = report(midge, hostile(), name=file_name)
    assert page.all("h1")[0].text == file_name
    assert (len(page.all("script")), len(page.all("style")), page.all("img")) == (1, 1, [])
    attributes = {name for element in page.walk() for name in element.attributes}
    assert not [name for name in attributes if name.startswith(("on", "src"))]
    assert not re.search(r"url\(|@import|https?:", page.text)
    for node, name in enumerate(HOSTILE_NAMES[:3]):
        assert name in page.by_id(f"node-{node}")["title"]
        assert name in page.by_id("graph").text
    assert HOSTILE_NAMES[0] in page.by_id("arena").text
    assert HOSTILE_NAMES[1] in page.by_id("subgraph-1").text
    assert r"\x00\x1b\xff\x0a" in page.by_id("graph").text
    assert (midge.folder / "page.html").stat().st_size < len(HOSTILE_NAMES[3])


def test_advice_links_to_its_node_and_is_absent_when_there_is_none(midge):
    form = Form(int8=True, fused=False)
    links = report(midge, form).by_id("advice").all("a")
    assert f"#node-{form.node['stem']}" in [link["href"] for link in links]
    assert "What slows it" not in report(midge, Form(int8=True)).text


def test_a_model_with_no_nodes(midge):
    model = Model()
    model.output(model.input([0]))
    page = report(midge, model)
    assert len(page.all("circle")) == 2
    assert not re.search(r"\b(nan|inf)\b", (midge.folder / "page.html").read_text())


def test_the_given_input_is_what_runs(midge):
    model = Model()
    model.op("GATHER", [[1.0, 2.0], model.input([1], "int32")], model.tensor([1]))
    index = midge.write("index.npy", np.array([7], "int32"))
    assert "7" in midge.refusal("report", midge.write("m.tflite", model), "--input", index)


def test_replaces_only_its_own_page(midge):
    model = midge.write("m.tflite", two_dense_layers())
    mine = midge.write("report.html", b"<p>mine</p>")
    assert "--force" in midge.refusal("report", model)
    assert "reads" in midge.refusal("report", model, "-o", model, "--force")
    midge("report", model, "--force")
    result = midge.json("report", model, "--mode", "compile")
    assert result["path"] == mine
    assert result["arena_bytes"] == result["compile"]["arena_bytes"]
    assert tiles(read_page(midge.folder / mine))["Arena"] == [
        result[m]["arena_bytes"] for m in MODES
    ]


def test_refuses_more_nodes_than_a_page_can_show(midge):
    model = Model()
    x = model.input([1])
    for _ in range(10_001):
        x = model.op("ABS", [x], model.like(x))
    assert "at most 10,000" in midge.refusal("report", midge.write("m.tflite", model))
