#include "compiler/image.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "kernels/fixed_point.h"
#include "kernels/portable/jump.h"
#include "runtime/invoke.h"
#include "support/failure.h"

namespace midge::host {
namespace {

template <typename T>
uint32_t BytesOf(const std::vector<T>& values) {
  return static_cast<uint32_t>(values.size() * sizeof(T));
}

// Gathers the buffers and tables that steps read, each content once.
class WeightPool {
 public:
  WeightPool(const Lowered& lowered, std::string& weights)
      : lowered_(lowered), weights_(weights), extents_(lowered.tables) {
    Model model = lowered.model();
    const auto add = [&](const void* start, uint32_t bytes) {
      uint32_t& size = extents_[MakeRef(kModelSpace, model.PositionOf(start))];
      size = std::max(size, bytes);
    };
    add(model.data(), 0);
    for (uint32_t i = 0; i < model.buffers.size(); ++i)
      add(model.BufferData(i).data, model.BufferData(i).size);
    // Some kernels read a tensor's scales where they lie.
    for (uint32_t subgraph = 0; subgraph < model.subgraphs.size(); ++subgraph) {
      const Tables tensors = model.Tensors(subgraph);
      for (uint32_t i = 0; i < tensors.size(); ++i) {
        const Table quantization = model.Child(model.At(tensors, i), field::tensor::kQuantization);
        const auto scales = model.Array<float>(quantization, field::quantization::kScales);
        const auto zero_points =
            model.Array<SplitInt64>(quantization, field::quantization::kZeroPoints);
        if (scales.size() != 0) add(scales.begin(), scales.size() * 4);
        if (zero_points.size() != 0) add(zero_points.begin(), zero_points.size() * 8);
      }
    }
  }

  Ref Move(Ref ref) {
    if (lowered_.ConstantAt(ref) == nullptr) return ref;
    const auto [start, size] = *std::prev(extents_.upper_bound(ref));
    const uint32_t inside = static_cast<uint32_t>(ref) - static_cast<uint32_t>(start);
    if (inside > size)
      Fail("a step reads a constant that lies in no buffer, so it cannot be compiled.");
    const std::string_view content(lowered_.ConstantAt(start), size);
    const auto [place, is_new] = places_.emplace(content, weights_.size());
    if (is_new) weights_.append(content).resize(RoundUp(static_cast<uint32_t>(weights_.size()), 8));
    if (weights_.size() > kMaxOffset)
      Fail("the compiled weights pass the limit of {} bytes.", kMaxOffset);
    return MakeRef(kModelSpace, place->second + inside);
  }

 private:
  const Lowered& lowered_;
  std::string& weights_;
  std::map<Ref, uint32_t> extents_;
  std::unordered_map<std::string_view, uint32_t> places_;
};

class Builder {
 public:
  Builder(const Lowered& lowered, const std::vector<int32_t>& origins)
      : lowered_(lowered), origins_(origins), pool_(lowered, image_.weights) {}

  Image Build() {
    const PlanHeader& old = PlanOf(lowered_.interpreter());
    PlanHeader& header = image_.header = old;
    end_ = uint32_t{sizeof header} +
           (header.input_count + header.output_count) * uint32_t{sizeof(Port)};
    AddPorts();
    if (old.regions != 0) {
      image_.regions = RegionsOf(lowered_.interpreter());
      header.regions = end_;
      end_ += sizeof(RegionTable);
    }
    header.first_step = AddSteps(old.first_step, lowered_.steps, image_.steps);
    header.first_reset_step =
        AddSteps(old.first_reset_step, lowered_.reset_steps, image_.reset_steps);
    header.kernels = RoundUp(end_, 8);
    header.plan_bytes =
        header.kernels + uint32_t{sizeof(KernelSlot)} *
                             Max<uint32_t>(static_cast<uint32_t>(image_.kernels.size()), 1);
    header.weight_bytes = static_cast<uint32_t>(image_.weights.size());
    header.arena_bytes = static_cast<uint32_t>(image_.ram_bytes());
    image_.buffers = lowered_.buffers;
    return std::move(image_);
  }

 private:
  void AddPorts() {
    const PlanHeader& old = PlanOf(lowered_.interpreter());
    const auto* ports = reinterpret_cast<const Port*>(&old + 1);
    image_.ports.assign(ports, ports + old.input_count + old.output_count);
    for (Port& port : image_.ports) {
      port.data = pool_.Move(port.data);
      const auto* shape = reinterpret_cast<const int32_t*>(lowered_.ConstantAt(port.shape));
      if (shape == nullptr) continue;
      port.shape = MakeRef(kPlanSpace, end_ + BytesOf(image_.shapes));
      image_.shapes.insert(image_.shapes.end(), shape, shape + 1 + shape[0]);
    }
    end_ += BytesOf(image_.shapes);
  }

  uint16_t KernelNumber(const std::string& name, const Step& step) {
    const auto [entry, is_new] = kernel_numbers_.emplace(name, image_.kernels.size());
    const midge_interpreter& interpreter = lowered_.interpreter();
    const auto* slots = reinterpret_cast<const KernelSlot*>(interpreter.spaces_[kPlanSpace] +
                                                            PlanOf(interpreter).kernels);
    if (is_new) image_.kernels.push_back({name, slots[step.kernel].kernel});
    return entry->second;
  }

  // Returns the first one's offset.
  uint32_t AddSteps(uint32_t old_offset, const std::vector<Lowered::StepRecord>& records,
                    std::vector<ImageStep>& steps) {
    for (const Lowered::StepRecord& record : records) {
      const Step& old = StepAt(lowered_.interpreter(), old_offset);
      old_offset = old.next;
      ImageStep step = {end_,
                        old,
                        {old.operands(), old.operands() + old.operand_count},
                        std::vector<uint32_t>(std::max<size_t>((record.params.size() + 3) / 4, 1)),
                        record.macs,
                        record.time};
      for (Ref& operand : step.operands) operand = pool_.Move(operand);
      std::memcpy(step.params.data(), record.params.data(), record.params.size());
      step.step.next = 0;
      step.step.kernel = KernelNumber(record.kernel, old);
      if (!origins_.empty() && old.subgraph == 0 && old.node != Step::kNoNode) {
        step.step.node = static_cast<uint16_t>(origins_[old.node]);
      }
      if (!steps.empty()) steps.back().step.next = end_;
      end_ += uint32_t{sizeof(Step)} + BytesOf(step.operands) + BytesOf(step.params);
      steps.push_back(std::move(step));
    }
    for (size_t i = 0; i < records.size(); ++i) {
      const int64_t target = records[i].jump_target;
      if (target < 0) continue;
      steps[i].params[offsetof(portable::JumpParams, link) / 4] =
          target == 0 ? uint32_t{offsetof(PlanHeader, first_step)}
                      : steps[static_cast<size_t>(target) - 1].offset;
      steps[i].params[offsetof(portable::JumpParams, index) / 4] = static_cast<uint32_t>(target);
    }
    return steps.empty() ? 0 : steps.front().offset;
  }

  const Lowered& lowered_;
  const std::vector<int32_t>& origins_;
  Image image_{};
  WeightPool pool_;
  std::map<std::string, uint16_t> kernel_numbers_;
  uint32_t end_ = 0;
};

}  // namespace

std::vector<uint64_t> Image::Plan() const {
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  const auto append = [&](const auto& values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), BytesOf(values));
  };
  append(ports);
  append(shapes);
  if (header.regions != 0) append(std::vector{regions});
  for (const auto* list : {&steps, &reset_steps}) {
    for (const ImageStep& step : *list) {
      append(std::vector{step.step});
      append(step.operands);
      append(step.params);
    }
  }
  bytes.resize(header.kernels - BytesOf(checks.map));
  append(checks.map);
  for (const ImageKernel& kernel : kernels) append(std::vector<KernelSlot>{{kernel.function}});
  bytes.resize(header.plan_bytes);
  std::vector<uint64_t> plan(bytes.size() / sizeof(uint64_t));
  std::memcpy(plan.data(), bytes.data(), bytes.size());
  return plan;
}

Image MakeImage(const Lowered& lowered, const std::vector<int32_t>& origins) {
  return Builder(lowered, origins).Build();
}

}  // namespace midge::host
