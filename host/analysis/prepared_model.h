#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "analysis/host_set_up.h"
#include "analysis/model_facts.h"
#include "compiler/options.h"
#include "kernels/compiler.h"
#include "midge/damage.h"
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
  // The interpreter's options of the same names.
  uint32_t bound_inputs = 0;
  uint32_t bound_outputs = 0;
  bool checked = false;
  // Lets the interpreter plan a custom operator that the library lacks. It cannot then invoke.
  bool stand_in_for_custom = false;
};

// A model that has been checked and set up on the host, in the smallest arena that works.
class PreparedModel {
 public:
  // Fails with the library's own sentence, after `name`.
  PreparedModel(std::string name, std::string_view file, const SetUpOptions& options);
  PreparedModel(const PreparedModel&) = delete;
  PreparedModel& operator=(const PreparedModel&) = delete;

  const std::string& name() const { return name_; }
  std::string_view file() const { return file_.view(); }
  const SetUpOptions& options() const { return options_; }
  const ModelFacts& facts() const { return facts_; }
  midge_interpreter* interpreter() { return image_ ? &compiled_ : &interpreter_; }
  // Null for the interpreter.
  const Image* image() const { return image_.get(); }
  // The file, or the compiled weights.
  size_t model_bytes() const;

  // Gives the same bits sooner. A compiled or checked model keeps the kernels that it has.
  void UseSimdKernels();

  // Fails unless the status is good. It may come from a firmware that runs this model.
  void Require(const midge_status& status) const;
  // Fails with its sentence.
  [[noreturn]] void Report(const midge_damage& damage) const;

 private:
  midge_status SetUp(midge_resolver resolver, Recorder* recorder);
  size_t FindArenaSize(midge_resolver resolver);
  void NewArena(size_t bytes);
  void Compile();

  std::string name_;
  SetUpOptions options_;
  AlignedBytes file_;
  AlignedBytes arena_;
  midge_interpreter interpreter_ = {};
  ModelFacts facts_;
  std::shared_ptr<const Image> image_;
  std::vector<uint64_t> compiled_plan_;
  std::vector<AlignedBytes> regions_;
  midge_interpreter compiled_ = {};
};

}  // namespace midge::host
