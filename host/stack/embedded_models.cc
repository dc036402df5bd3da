#include "stack/embedded_models.h"

#include "analysis/prepared_model.h"
#include "runtime/interpreter.h"
#include "runtime/resolver.h"
#include "runtime/set_up_room.h"
#include "support/failure.h"

namespace midge::host::stack {
namespace {

// Looks at a set-up when all its nodes are done, and changes nothing.
class Onlooker final : public Extension {
 public:
  const midge_op* Resolve(Lowering& lowering, Tables tensors, Table node, uint32_t& form) override {
    return midge::Resolve(lowering.config.resolver, lowering.model, tensors, node, form);
  }

  uint32_t PlanActivations(Lowering& lowering) override {
    workspace_bytes = lowering.arena.workspace_bytes();
    nests = folds = lowering.model.subgraphs.size() > 1;
    for (uint32_t i = 0; i < lowering.model.Tensors(0).size(); ++i) {
      folds |= SpaceOf(lowering.arena.slots()[i].data) == kPlanSpace;
    }
    return lowering.arena.PlanActivations();
  }

  size_t workspace_bytes = 0;
  bool folds = true;
  bool nests = true;
};

// Adds the paths that the model takes in the least arena that it can have, and returns that size.
size_t AddPaths(std::string_view file, Isa isa, SetUpPaths& paths) {
  PreparedModel model("", file, {isa});
  const size_t arena_bytes = model.facts().arena_bytes;
  midge_interpreter& interpreter = *model.interpreter();
  const midge_config config = {model.file().data(), file.size(),
                               midge_all_ops(),     interpreter.spaces_[kPlanSpace],
                               arena_bytes,         {}};
  Onlooker onlooker;
  Settings settings;
  settings.target.isa = isa;
  settings.extension = &onlooker;
  settings.single_attempt = true;
  model.Require(Setup(interpreter, config, settings));
  const auto plan_bytes =
      static_cast<size_t>(interpreter.spaces_[kStateSpace] - interpreter.spaces_[kPlanSpace]);
  paths.folds |= onlooker.folds;
  paths.nests |= onlooker.nests;
  // A step that is folded leaves no trace in the plan.
  paths.swaps_filter |= onlooker.folds;
  for (const StepFacts& step : model.facts().steps) {
    paths.swaps_filter |= step.kernel == "portable::SwapMatrixAxes";
  }
  paths.outgrows_arena |=
      plan_bytes + onlooker.workspace_bytes + kSetUpRoomOnDevice > (arena_bytes & ~size_t{7});
  return arena_bytes;
}

// The largest variable, or section with none, that could be an arena.
size_t LargestBuffer(const Firmware& firmware) {
  size_t largest = 0;
  for (const Section& section : firmware.sections()) {
    if (section.constant || section.name.find("stack") != std::string::npos) continue;
    size_t bytes = 0;
    for (auto at = firmware.objects().lower_bound(section.start);
         at != firmware.objects().end() && section.Holds(at->first); ++at) {
      bytes = std::max<size_t>(bytes, at->second.end - at->first);
    }
    largest = std::max<size_t>(largest, bytes != 0 ? bytes : section.end - section.start);
  }
  return largest;
}

// Each runs to its symbol's end, or else to its section's.
std::vector<std::string_view> ModelFiles(const Firmware& firmware) {
  constexpr size_t kIdentifierOffset = 4;
  std::vector<std::string_view> files;
  for (const Section& section : firmware.sections()) {
    for (size_t at = kIdentifierOffset;
         (at = section.content.find("TFL3", at)) != std::string::npos; ++at) {
      const size_t offset = at - kIdentifierOffset;
      const uint32_t address = section.start + static_cast<uint32_t>(offset);
      // Code that checks the identifier holds it too.
      const Symbol* function = firmware.FunctionAround(address);
      if (function != nullptr && function->sized) continue;
      const Symbol* object = firmware.ObjectAround(address);
      files.push_back(section.content.substr(
          offset, object != nullptr ? object->end - address : std::string::npos));
    }
  }
  return files;
}

}  // namespace

std::optional<EmbeddedModels> FindEmbeddedModels(const Firmware& firmware) {
  constexpr size_t kMostModels = 16;
  const std::vector<std::string_view> files = ModelFiles(firmware);
  if (files.empty() || files.size() > kMostModels || firmware.AddressOf("midge_service_swap")) {
    return std::nullopt;
  }
  const std::vector<Isa> isas = firmware.is_arm()
                                    ? std::vector{Isa::kDsp, Isa::kHelium, Isa::kThumb1}
                                    : std::vector{Isa::kRv32};
  EmbeddedModels models = {files.size()};
  try {
    for (const std::string_view file : files) {
      size_t least_arena = SIZE_MAX;
      for (const Isa isa : isas)
        least_arena = std::min(least_arena, AddPaths(file, isa, models.paths));
      models.paths.outgrows_arena |= LargestBuffer(firmware) < least_arena;
    }
  } catch (const Failure&) {
    // Such as for an operator of the application's own.
    return std::nullopt;
  }
  return models;
}

}  // namespace midge::host::stack
