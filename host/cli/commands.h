// The subcommands. Each prints its results, or throws a Failure.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace midge::host {

struct Arguments {
  std::string model;
  std::string target = "host";
  std::string mode = "interpret";
  bool json = false;
  std::vector<std::string> inputs;
  std::string output_folder;
  std::string firmware_path;
  std::string self_test_folder;
  std::string compiler_flags;
  unsigned arena_fill = 0;
  uint32_t max_loop_turns;
  int timeout_seconds;
  std::string optimize = "balanced";
  size_t ram_limit = 0;  // Zero for none.
  bool keep_tensors = false;
  bool tflm_api = false;
  std::string name;
  bool force = false;

  Arguments();
};

std::vector<std::string> TargetNames();

void Run(const Arguments& arguments);
void Bench(const Arguments& arguments);
void Plan(const Arguments& arguments);
void Check(const Arguments& arguments);
void CompileToFolder(const Arguments& arguments);

// Why the text cannot be the value of --name; empty if it can.
std::string FaultOfNameOption(const std::string& name);

}  // namespace midge::host
