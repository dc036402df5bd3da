#include "analysis/prepared_model.h"

#include <cstring>

#include "analysis/fact_recorder.h"
#include "compiler/compile.h"
#include "compiler/image_facts.h"
#include "compiler/internal_ops.h"
#include "diagnose/checked/checker.h"
#include "diagnose/checked/compiled_start.h"
#include "diagnose/checked/map_builder.h"
#include "diagnose/checked/model_lines.h"
#include "ops/reason.h"
#include "runtime/attach.h"
#include "runtime/interpreter.h"
#include "runtime/missing.h"
#include "simd/substitute.h"
#include "support/failure.h"

namespace midge::host {
namespace {

bool LacksOperators(std::string_view file, midge_resolver resolver) {
  Model model = ModelIn(file);
  bool any = false;
  const auto note = [](void* found, const MissingOperator&) { *static_cast<bool*>(found) = true; };
  VisitMissing(model, resolver, note, &any);
  return any;
}

}  // namespace

PreparedModel::PreparedModel(std::string name, std::string_view file, const SetUpOptions& options)
    : name_(std::move(name)), options_(options), file_(file) {
  const Model model = ModelIn(file_.view());
  const bool takes_custom =
      options.compile ? options.compile->accept_custom : options.stand_in_for_custom;
  const CompilerResolver resolver(model, {false, takes_custom});
  NewArena(FindArenaSize(resolver.get()));
  FactRecorder recorder;
  Require(SetUp(resolver.get(), &recorder));
  facts_ = recorder.Facts(interpreter_, model);
  interpreter_.resolver_ = midge_all_ops();
  if (options.compile) Compile();
}

// The interpreter's handle stays, to describe failures in the original model's terms.
void PreparedModel::Compile() {
  options_.compile->checked = options_.checked;
  try {
    image_ = std::make_shared<const Image>(
        host::Compile(file(), {options_.isa}, options_.max_loop_turns, *options_.compile));
  } catch (const Failure& failure) {
    Fail("{}: {}", name_, failure.what());
  }
  DescribeImage(*image_, facts_);
  compiled_plan_ = image_->Plan();
  // It would point into the arena that goes now.
  interpreter_.monitors_ = nullptr;
  NewArena(facts_.arena_bytes);
  const auto& plan = *reinterpret_cast<const PlanHeader*>(compiled_plan_.data());
  const Memory arena = {arena_.data(), arena_.size()};
  std::vector<midge_span> spans;
  for (uint32_t i = 0; i < image_->regions.count; ++i) {
    const AlignedBytes& region = regions_.emplace_back(image_->regions.bytes[i]);
    spans.push_back({region.data(), region.size()});
  }
  const auto attach = options_.checked ? AttachChecked : Attach;
  Require(spans.empty()
              ? attach(compiled_, plan, image_->weights.data(), arena, nullptr)
              : AttachRegions(compiled_, plan, image_->weights.data(), arena, spans.data()));
}

void PreparedModel::UseSimdKernels() {
  if (!image_ && !options_.checked) host::UseSimdKernels(interpreter_, facts_.steps);
}

size_t PreparedModel::model_bytes() const { return image_ ? image_->weights.size() : file_.size(); }

void PreparedModel::Report(const midge_damage& damage) const {
  char text[512];
  DescribeDamageIn(interpreter_, damage, text, sizeof text);
  Fail("{}: {}", name_, text);
}

void PreparedModel::Require(const midge_status& status) const {
  const midge_damage damage = DamageOf(image_ ? compiled_ : interpreter_);
  if (status.code == MIDGE_MEMORY_DAMAGED && damage.kind != MIDGE_NO_DAMAGE) Report(damage);
  if (status.code != MIDGE_OK) Fail("{}: {}", name_, Describe(interpreter_, status));
}

void PreparedModel::NewArena(size_t bytes) {
  arena_ = {};
  arena_ = AlignedBytes(bytes);
  std::memset(arena_.data(), options_.arena_fill, bytes);
}

midge_status PreparedModel::SetUp(midge_resolver resolver, Recorder* recorder) {
  midge_config config = {file_.data(), file_.size(), resolver, arena_.data(), arena_.size(), {}};
  config.options.bound_inputs = options_.bound_inputs;
  config.options.bound_outputs = options_.bound_outputs;
  config.options.max_loop_turns = options_.max_loop_turns;
  Settings settings;
  settings.target.isa = options_.isa;
  settings.recorder = recorder;
  return (options_.checked ? SetupChecked : Setup)(interpreter_, config, settings);
}

size_t PreparedModel::FindArenaSize(midge_resolver resolver) {
  const midge_status status =
      GrowArena(arena_, size_t{1} << 18, [&] { return SetUp(resolver, nullptr); });
  // Set-up stops at the first node that it cannot run, which must not hide the missing operators.
  if (status.code == MIDGE_UNSUPPORTED && status.node >= 0 && LacksOperators(file(), resolver)) {
    Fail("{}: {}\nAlso, {}", name_, Describe(interpreter_, status),
         Describe(interpreter_, StatusOf(Reason::kMissingOperator)));
  }
  Require(status);
  return midge_arena_used(&interpreter_);
}

}  // namespace midge::host
