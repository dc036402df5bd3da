#include <nlohmann/json.hpp>

#include "cli/reports.h"

namespace midge::host {
namespace {

using Json = nlohmann::ordered_json;

// Keys are only ever added; this changes if one must ever change its meaning.
constexpr int kFormatVersion = 1;

Json OrNull(const std::optional<uint64_t>& value) { return value ? Json(*value) : Json(); }

Json Header(const Subject& subject) {
  return {{"format_version", kFormatVersion},   {"model", subject.model},
          {"target", subject.target},           {"mode", subject.mode},
          {"model_bytes", subject.model_bytes}, {"arena_bytes", subject.facts.arena_bytes}};
}

Json Ports(const std::vector<PortFacts>& ports) {
  Json list = Json::array();
  for (const PortFacts& port : ports) {
    list.push_back({{"name", port.name},
                    {"type", port.dtype.Name()},
                    {"shape", port.shape},
                    {"scale", port.scale},
                    {"zero_point", port.zero_point}});
  }
  return list;
}

Json Operator(const OperatorCost& row) {
  const bool has_ratio = row.cost.cycles && row.macs > 0;
  return {{"subgraph", row.node->subgraph},
          {"node", row.node->index},
          {"name", row.node->name},
          {"input_shapes", row.node->input_shapes},
          {"output_shapes", row.node->output_shapes},
          {"kernel", row.kernel},
          {"cycles", OrNull(row.cost.cycles)},
          {"instructions", OrNull(row.cost.instructions)},
          {"nanoseconds", OrNull(row.cost.nanoseconds)},
          {"share", row.share},
          {"macs", row.macs},
          {"cycles_per_mac",
           has_ratio ? Json(static_cast<double>(*row.cost.cycles) / static_cast<double>(row.macs))
                     : Json()},
          {"fallback", row.fallback}};
}

// Names in a model need not be UTF-8.
std::string Dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string ToJson(const RunReport& report) {
  Json json = Header(report);
  json["steps"] = report.feed.steps;
  json["outputs"] = Ports(report.facts.outputs);
  for (size_t k = 0; k < report.output_paths.size(); ++k) {
    json["outputs"][k]["path"] = report.output_paths[k];
  }
  return Dump(json);
}

std::string ToJson(const BenchReport& report) {
  const Benchmark& benchmark = report.benchmark;
  Json json = Header(report);
  json["invoke_cycles"] = OrNull(benchmark.invoke.cycles);
  json["invoke_instructions"] = OrNull(benchmark.invoke.instructions);
  json["invoke_nanoseconds"] = OrNull(benchmark.invoke.nanoseconds);
  json["init_cycles"] = OrNull(benchmark.init.cycles);
  json["init_instructions"] = OrNull(benchmark.init.instructions);
  json["stack_bytes"] = OrNull(benchmark.stack_bytes);
  json["code_bytes"] = OrNull(benchmark.code_bytes);
  json["operators"] = Json::array();
  for (const OperatorCost& row : report.operators) json["operators"].push_back(Operator(row));
  return Dump(json);
}

std::string ToJson(const PlanReport& report) {
  const ArenaParts& parts = report.facts.arena_parts;
  Json json = Header(report);
  json["parts"] = {{"activations", parts.activations},
                   {"state", parts.state},
                   {"tables", parts.tables},
                   {"steps", parts.steps},
                   {"other", parts.other}};
  json["buffers"] = Json::array();
  for (const BufferFacts& buffer : report.facts.buffers) {
    json["buffers"].push_back({{"offset", buffer.offset},
                               {"bytes", buffer.bytes},
                               {"first_time", buffer.first_time},
                               {"last_time", buffer.last_time},
                               {"use", buffer.use}});
  }
  return Dump(json);
}

std::string ToJson(const CompileReport& report) {
  Json json = Header(report);
  json["folder"] = report.folder;
  json["name"] = report.name;
  json["user_functions"] = report.user_functions;
  return Dump(json);
}

std::string ToJson(const CheckReport& report) {
  Json json = Header(report);
  json["inputs"] = Ports(report.facts.inputs);
  json["outputs"] = Ports(report.facts.outputs);
  json["resolver"] = Json::array();
  for (const ListedForm& form : report.facts.forms) json["resolver"].push_back(form.name);
  return Dump(json);
}

}  // namespace midge::host
