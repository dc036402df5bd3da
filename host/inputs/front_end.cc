#include "inputs/front_end.h"

#include "analysis/model_file.h"
#include "inputs/scaling.h"
#include "run/convert.h"
#include "run/on_host.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

// A front end's integers often carry no scale, and are meant for the main model as they are.
bool HaveSameLevels(const PortFacts& from, const PortFacts& to) {
  return from.dtype == to.dtype && (from.scale == 0 || to.scale == 0 ||
                                    (from.scale == to.scale && from.zero_point == to.zero_point));
}

}  // namespace

FrontEnd::FrontEnd(const std::string& path, const ModelFacts& main_model)
    : model_(std::make_unique<PreparedModel>(path, ReadModel(path), SetUpOptions())),
      main_model_(main_model) {
  model_->UseSimdKernels();
  const std::vector<PortFacts>& outputs = facts().outputs;
  if (outputs.size() != main_model.inputs.size() || outputs.empty()) {
    Fail("the front end {} has {}, but the model has {}. It needs one for each.", path,
         Counted(outputs.size(), "output"), Counted(main_model.inputs.size(), "input"));
  }
  for (size_t k = 0; k < outputs.size(); ++k) {
    const size_t given = ElementCount(outputs[k].shape);
    const size_t taken = ElementCount(main_model.inputs[k].shape);
    if (k == 0 && given != 0) frames_per_invoke_ = taken / given;
    if (taken == 0 || given * frames_per_invoke_ != taken) {
      Fail(
          "the front end {} gives shape {}, and no number of such frames fills input {}, of shape "
          "{}. Check that the two models belong together.",
          path, TupleText(outputs[k].shape), k, TupleText(main_model.inputs[k].shape));
    }
  }
}

FrontEnd::~FrontEnd() = default;

const ModelFacts& FrontEnd::facts() const { return model_->facts(); }

std::vector<Feed> FrontEnd::Run(const Feed& feed, const std::string& file, Notes& notes) {
  if (feed.steps % frames_per_invoke_ != 0) {
    Fail("the model takes {} from the front end, but {} gives {}. Give a multiple of that.",
         Counted(frames_per_invoke_, "frame"), file, Grouped(feed.steps));
  }
  model_->Require(midge_reset(model_->interpreter()));
  const std::string bytes = RunOnHost(*model_, feed);
  notes.Add(fmt::format("ran {} on the host, {} for each invoke", model_->name(),
                        Counted(frames_per_invoke_, "frame")));

  const size_t steps = feed.steps / frames_per_invoke_;
  const bool is_sequence = frames_per_invoke_ == 1 ? feed.is_sequence : steps > 1;
  const InputOptions no_options;
  std::vector<Feed> parts;
  for (size_t k = 0; k < facts().outputs.size(); ++k) {
    const PortFacts &from = facts().outputs[k], &to = main_model_.inputs[k];
    std::string frames = BytesOfPort(facts().outputs, k, feed.steps, bytes);
    if (!HaveSameLevels(from, to)) {
      frames = TensorBytes(RealValues(frames, from), {model_->name(), to, k, 0, no_options, notes});
    }
    parts.push_back({steps, is_sequence, std::move(frames)});
  }
  return parts;
}

}  // namespace midge::host
