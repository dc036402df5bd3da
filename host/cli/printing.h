// What the results of several commands have in common.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/model_facts.h"
#include "analysis/stored_nodes.h"
#include "cli/text_table.h"
#include "support/json.h"

namespace midge::host {

// To standard output.
void PrintText(const std::string& text);
void PrintJson(const JsonObject& object);  // It adds the format's version.
// Unless results were printed before, so that a script always gets one object.
void PrintFailureAsJson(std::string_view message);

double Ratio(uint64_t part, uint64_t whole);  // Zero if the whole is.
std::string Percent(double share);

// "1x28x28x1, 16x3x3x1". The first two tell a layer: its input, and its filter or other operand.
std::string ShapesText(const std::vector<Extents>& shapes);
// "scale 0.5, zero point -3", or nothing.
std::string Quantization(const PortFacts& port);

// A row for each input and output.
std::string PortTable(const ModelFacts& model);
JsonObject PortJson(const PortFacts& port);
JsonList PortsJson(const std::vector<PortFacts>& ports);

}  // namespace midge::host
