#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include "analysis/model_facts.h"
#include "compiler/options.h"
#include "kernels/compiler.h"
#include "midge/midge.h"

namespace midge {
class Recorder;
}

namespace midge::host {

struct Image;

struct SetUpOptions {
  Isa isa = Isa::kPortable;  // Whose kernels to choose. All of them also run on the host.
  uint8_t arena_fill = 0;
  uint32_t max_loop_turns = MIDGE_DEFAULT_LOOP_TURNS;
  std::optional<CompileOptions> compile = {};  // Nothing for the interpreter.
};

// A model that has been checked and set up on the host, in the smallest arena that works.
class PreparedModel {
 public:
  // Fails with the library's own sentence, after `name`.
  PreparedModel(std::string name, std::string_view file, const SetUpOptions& options);
  PreparedModel(const PreparedModel&) = delete;
  PreparedModel& operator=(const PreparedModel&) = delete;

  const std::string& name() const { return name_; }
  std::string_view file() const { return {file_.get(), file_size_}; }
  const SetUpOptions& options() const { return options_; }
  const ModelFacts& facts() const { return facts_; }
  midge_interpreter* interpreter() { return image_ ? &compiled_ : &interpreter_; }
  // Null for the interpreter.
  const Image* image() const { return image_.get(); }
  // The file, or the compiled weights.
  size_t model_bytes() const;

  // Gives the same bits sooner. A compiled model keeps the kernels that it was compiled with.
  void UseSimdKernels();

  // Fails unless the status is good. It may come from a firmware that runs this model.
  void Require(const midge_status& status) const;

 private:
  struct Free {
    void operator()(char* memory) const { std::free(memory); }
  };
  using Memory = std::unique_ptr<char, Free>;

  Memory Allocate(size_t bytes) const;
  midge_status SetUp(midge_resolver resolver, size_t arena_bytes, Recorder* recorder);
  size_t FindArenaSize(midge_resolver resolver);
  void Compile();

  std::string name_;
  SetUpOptions options_;
  size_t file_size_;
  Memory file_;
  Memory arena_;
  midge_interpreter interpreter_ = {};
  ModelFacts facts_;
  std::shared_ptr<const Image> image_;
  std::vector<uint64_t> compiled_plan_;
  midge_interpreter compiled_ = {};
};

}  // namespace midge::host
