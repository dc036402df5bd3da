"""Models that come as C source."""

import numpy as np
import pytest

from cli.models import passthrough, two_dense_layers

MODEL = bytes(two_dense_layers())
OTHER = bytes(passthrough([1], "float32"))


def listed(data=MODEL, spell="0x{:02x}".format, between=", "):
    rows = (data[start : start + 12] for start in range(0, len(data), 12))
    return ",\n  ".join(between.join(map(spell, row)) for row in rows)


def xxd(name="model_tflite", data=MODEL, length=None):
    array = f"unsigned char {name}[] = {{\n  {listed(data)}\n}};\n"
    return f"{array}unsigned int {name}_len = {length or len(data)};\n"


def signed(byte):
    return str(byte - 256 if byte > 127 else byte)


def escaped(data):
    return "".join(chr(byte) if bytes([byte]).isalpha() else f"\\{byte:03o}" for byte in data)


ARDUINO = f"""/* Don't edit: {{ 1, 2 }} "is" no array. é */
#pragma once
#include <Arduino.h>  /* a comment that goes
   on: char x[] = {{ */
#ifdef __has_attribute
#define DATA_ALIGN_ATTRIBUTE \\
  __attribute__((aligned(4)))
#endif
#define MODEL_LEN ({len(MODEL)})
extern "C" {{
const char* labels[] = {{"yes // no", "}}"}};
const float means[2] = {{0.5f, -1e3}};
const uint8_t table[] = {{1, 2, 3, 4, 5, 6, 7, 8, 9}};
// const unsigned char old[] = {{{listed(OTHER).replace(chr(10), "")}}};
#if 0
#ifdef X
#endif
const unsigned char older[] = {{{listed(OTHER)}}};
#else
const unsigned char model[MODEL_LEN] PROGMEM DATA_ALIGN_ATTRIBUTE = {{  // The model.
  {listed(between=" /* 0x00, */ , ")},
}};
#endif
}}
int main(int argc, char* argv[]) {{ return model[0] == '{{'; }}
"""

SOURCES = {
    "xxd": xxd().encode(),
    "xxd from a pipe": f"  {listed(spell='0X{:02X}'.format)}\n".encode(),
    "tflm": (
        '#include <cstdint>\n\n#include "a/m_model_data.h"\n\n'
        f"alignas(16) const unsigned char g_m_model_data[] = {{{','.join(map(hex, MODEL))}}};\n"
    ).encode(),
    "arduino": ARDUINO.encode(),
    "latin-1": ARDUINO.encode("latin-1"),
    "decimal": f"static const uint8_t m[{len(MODEL)}]={{{listed(spell=str)}}};".encode(),
    "signed": f"const signed char m[] = {{{listed(spell=signed)}}};".encode(),
    "octal": f"char m[] = {{{listed(spell='(char)0{:o}U'.format)}}};".encode(),
    "std::array": f"std::array<uint8_t, {len(MODEL)}> m{{{{{listed()}}}}};".encode(),
    "string": f'const char m[] = "{escaped(MODEL[:99])}"\n  "{escaped(MODEL[99:])}";'.encode(),
    "crlf and bom": ARDUINO.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": ARDUINO.replace("\n", "\r").encode(),
    "utf-16": xxd().replace("\n", "\r\n").encode("utf-16"),
    "utf-16, big-endian": ("\ufeff" + ARDUINO).encode("utf-16-be"),
}


def read_back(midge, path):
    """The bytes that Midge found, and what it remarked."""
    run = midge("embed", path, "-o", "out", "--name", "m")
    numbers = (midge.folder / "out" / "m.cc").read_text().rpartition("{")[2].partition("}")[0]
    return bytes(int(number, 16) for number in numbers.replace(",", " ").split()), run.stderr


@pytest.mark.parametrize("style", SOURCES)
def test_reads_every_byte(midge, style):
    assert read_back(midge, midge.write("model.txt", SOURCES[style])) == (MODEL, "")


def test_every_command_takes_one(midge):
    binary, source = midge.write("m.tflite", MODEL), midge.write("m.h", xxd().encode())
    values = midge.write("in.npy", np.ones((1, 64), np.int8))
    commands = [["check"], ["inspect"], ["plan"], ["bench"], ["compile", "-o", "c"]]
    for command in [*commands, ["run", "-o", "out", "--input", values]]:
        found, expected = (midge.json(command[0], path, *command[1:]) for path in (source, binary))
        assert found["arena_bytes"] == expected["arena_bytes"]
    midge("compare", binary, source)
    midge("report", source, "-o", "page.html")


@pytest.mark.parametrize(
    "source",
    [xxd(length=100), xxd(length=99999), f"#define M_SIZE 100\nchar m[] = {{{listed()}}};"],
    ids=["short", "long", "macro"],
)
def test_a_stale_length_is_noted(midge, source):
    found, note = read_back(midge, midge.write("model.cc", source.encode()))
    assert found == MODEL and f"lists {len(MODEL):,} bytes, but its length is given as" in note


def test_a_lost_line_is_refused(midge):
    path = midge.write("model.cc", xxd(data=MODEL[:240] + MODEL[252:], length=len(MODEL)).encode())
    note, refusal = midge.refusal("check", path).splitlines()
    assert "its length is given as" in note and "damaged" in refusal


def test_one_of_several_must_be_named(midge):
    source = f"{xxd('small', OTHER)}#ifdef A\n{xxd('g', OTHER)}#else\n{xxd('g')}#endif\n"
    path = midge.write("models.h", source.encode())
    choices = [line.split()[0] for line in midge.refusal("check", path).splitlines()[1:]]
    assert choices[0] == "models.h:small"
    assert [read_back(midge, choice) for choice in choices] == [
        (m, "") for m in (OTHER, OTHER, MODEL)
    ]
    assert "no model called big" in midge.refusal("check", "models.h:big")
    assert "would replace" in midge.refusal("embed", choices[0], "-o", ".", "--force")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("extern const unsigned char g_model[];\n", "name the file that lists the bytes"),
        (xxd().partition("\n};")[0], f"the file ends after {len(MODEL):,} bytes"),
        (f"char m[] = {{{listed(MODEL[:12])},\n256}};", "line 2 should have a number from -128 to"),
        (f"char m[] = {{{listed(MODEL[:12])}\n1}};", 'line 2 should have a comma, but has "1"'),
        (f"char m[] = {{{listed(MODEL[:12])},\n\n...}};", "line 3"),
        (f"char m[] = {{{listed(MODEL[:12])},\n#if A\n1}};", 'has "#if A"'),
        ("{" * 100000 + "/* ' \" \\", "no C array"),
    ],
    ids=["header", "cut", "range", "comma", "ellipsis", "directive", "nested"],
)
def test_refuses_a_broken_one(midge, source, words):
    assert words in midge.refusal("check", midge.write("model.h", source.encode()))


def test_check_warns_of_an_array_with_no_alignment(midge):
    def alignment(source):
        checks = midge.json("check", midge.write("model.h", source))["checks"]
        return next(each["verdict"] for each in checks if each["topic"] == "alignment")

    assert alignment(SOURCES["xxd"]) == alignment(b"alignas(2) " + SOURCES["xxd"]) == "warning"
    assert alignment(SOURCES["tflm"]) == alignment(SOURCES["arduino"]) == "passed"


@pytest.mark.parametrize("cast", ["static_cast<std::uint8_t>({})", "std::byte{{{}}}"])
def test_reads_cpp_casts(midge, cast):
    source = f"const auto model[] = {{{listed(spell=cast.format)}}};"
    assert midge.json("check", midge.write("m.h", source.encode()))["model_bytes"] == len(MODEL)


def test_names_an_array_that_breaks_off_before_its_identifier(midge):
    source = b"const uint32_t words[] = {0x1c, 0x334c4654};"
    message = midge.refusal("check", midge.write("m.h", source))
    assert "array words" in message and "0x334c4654" in message
