// What each command prints: text_reports.cc is for people, and json_reports.cc for scripts.
#pragma once

#include <string>
#include <vector>

#include "analysis/model_facts.h"
#include "run/benchmark.h"
#include "run/feed.h"

namespace midge::host {

struct Subject {
  std::string model;
  std::string target;
  std::string mode;
  size_t model_bytes;
  const ModelFacts& facts;
};

struct RunReport : Subject {
  const Feed& feed;
  std::vector<std::string> output_paths;
};

struct BenchReport : Subject {
  const Benchmark& benchmark;
  std::vector<OperatorCost> operators;
};

struct CompileReport : Subject {
  std::string folder;
  std::string name;
  std::vector<std::string> user_functions;
};

struct PlanReport : Subject {};
struct CheckReport : Subject {};

std::string ToText(const RunReport& report);
std::string ToText(const BenchReport& report);
std::string ToText(const CompileReport& report);
std::string ToText(const PlanReport& report);
std::string ToText(const CheckReport& report);

std::string ToJson(const RunReport& report);
std::string ToJson(const BenchReport& report);
std::string ToJson(const CompileReport& report);
std::string ToJson(const PlanReport& report);
std::string ToJson(const CheckReport& report);

}  // namespace midge::host
