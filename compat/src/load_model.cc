// Runs Midge's set-up by TFLM's rules.
#include "checks.h"
#include "kernels/fixed_point.h"
#include "model_access.h"
#include "offline_plan.h"
#include "runtime/interpreter.h"
#include "runtime/resolver.h"
#include "runtime/scope.h"

namespace midge::tflm {
namespace {

// Programs fill an input once and invoke again, which works in TFLM if only its readers follow. A
// later node may reuse that memory there, so here one that reads it through a reshape may too.
bool ReadsGraphInput(Lowering& lowering, Vector<int32_t> graph_inputs, Table node) {
  for (const int32_t tensor : lowering.model.Array<int32_t>(node, field::node::kInputs)) {
    for (const int32_t input : graph_inputs) {
      if (tensor == input) return true;
    }
    if (graph_inputs.size() > 1 && !lowering.AddWork(graph_inputs.size())) break;
  }
  return false;
}

uint32_t PlanApart(Buffers buffers) {
  uint32_t total = 0;
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].bytes != 0) buffers[i].offset = total & kMaxOffset;
    total = AddBytes(total, buffers[i].bytes);
  }
  return total;
}

class Loader final : public Extension {
 public:
  explicit Loader(Session& session)
      : session_(session), preserves_(session.allocator->preserves_all_tensor()) {
    settings_.extension = this;
    config_.model = session.model;
    config_.model_size = LongestSize(session.model);
    // TFLM sets no limit.
    config_.options.max_loop_turns = UINT32_MAX;
  }

  MIDGE_INLINE bool Run() {
    return Prepare() &&
           Finish(session_.checks != nullptr ? session_.checks->set_up(session_, config_, *this)
                                             : Setup(session_.interpreter, config_, settings_));
  }

  const midge_op* Resolve(Lowering& lowering, Tables tensors, Table node, uint32_t& form) override {
    if (inputs_subgraph_ != lowering.subgraph) {
      inputs_subgraph_ = lowering.subgraph;
      graph_inputs_ = lowering.model.Inputs(lowering.subgraph);
    }
    settings_.no_overlap = PlacesBuffers() || ReadsGraphInput(lowering, graph_inputs_, node);

    // Runs of one operator are common, and this saves them about what the layer costs.
    const auto code = lowering.model.Scalar<uint32_t>(node, field::node::kOperatorCode);
    if (code != last_code_) last_op_ = LookUp(lowering.model, code);
    last_code_ = code;
    const bool fits =
        last_op_ != nullptr && ChooseForm(*last_op_, lowering.model, tensors, node, form);
    return fits ? last_op_ : nullptr;
  }

  uint32_t PlanActivations(Lowering& lowering) override {
    if (lowering.arena.has_workspace() && PlacesBuffers()) Place(lowering);
    activation_bytes_ =
        preserves_ && lowering.arena.has_workspace() ? PlanApart(lowering.arena.buffers())
        : session_.plan_in_regions != nullptr        ? session_.plan_in_regions(session_, lowering)
                                                     : lowering.arena.PlanActivations();
    if (session_.checks != nullptr) {
      activation_bytes_ = session_.checks->leave_first_guard(lowering, activation_bytes_);
    }
    session_.tensor_record_count = 0;
    if (preserves_ || lowering.state_bytes() != 0) RecordTensors(lowering);
    session_.resource_variables = lowering.variables;

    // Set-up must count what Settle will add, so that the size that it asks for is exact.
    const auto& arena = session_.allocator->arena();
    const auto shared = static_cast<uint32_t>(arena.GetNonPersistentUsedBytes());
    const uint32_t ports = lowering.model.Inputs(0).size() + lowering.model.Outputs(0).size();
    return PortBytes(ports) + (arena.has_second_arena() ? 0 : Max(activation_bytes_, shared));
  }

 private:
  [[nodiscard]] bool PlacesBuffers() const {
    return offline_.memory() != nullptr || session_.place_in_regions != nullptr;
  }

  const midge_op* LookUp(Model& model, uint32_t index) {
    const OperatorCode code = model.Code(index);
    const TFLMRegistration* found = FindRegistration(*session_.resolver, model, code);
    if (found == nullptr) return nullptr;
    if (found->invoke != InvokeNative) {
      return session_.custom_nodes != nullptr ? session_.custom_support->op : nullptr;
    }
    const midge_op* op = found->midge;
    if (op != nullptr && code.version > op->signature->max_version) met_newer_version_ = true;
    return op;
  }

  // What must happen before set-up, and so takes the arena's first bytes.
  MIDGE_NOINLINE bool Prepare() {
    Model model = OpenModel(session_.model);
    const bool own_plan = preserves_ || session_.checks != nullptr;
    const Bytes offline = own_plan ? Bytes{} : model.Metadata(kOfflinePlanMetadata);
    session_.custom_support = session_.resolver->custom_support();
    if ((offline.data != nullptr || session_.custom_support != nullptr) && model.size() != 0) {
      MIDGE_TRY(PrepareUnusual(offline));
    } else {
      lacking_ = ClaimArena(session_);
    }

    const TFLMRegistration* compression = session_.resolver->FindOp(kCompressionMetadata);
    if (compression != nullptr) session_.decompress = compression->midge;
    config_.resolver = {&session_.decompress, session_.decompress != nullptr ? 1U : 0U};

    const auto& arena = session_.allocator->arena();
    const size_t taken = arena.GetPersistentUsedBytes();
    config_.arena = arena.start() + taken;
    config_.arena_size = lacking_ == 0 ? arena.size() - taken : 0;
    return true;
  }

  MIDGE_NOINLINE bool PrepareUnusual(Bytes offline) {
    midge_interpreter& interpreter = session_.interpreter;
    interpreter = {};
    interpreter.spaces_[kModelSpace] = static_cast<uint8_t*>(const_cast<void*>(config_.model));
    interpreter.model_size_ = static_cast<uint32_t>(config_.model_size);
    // With no arena, a lowering only reads and checks.
    Lowering checker(interpreter, config_, settings_, 0, Arena::Mode::kBound);
    if (!checker.Within(Reason::kTooManySubgraphs, checker.model.subgraphs.size(), kMaxSubgraphs)) {
      return Explain(session_, checker.Failure());
    }
    MIDGE_TRY(offline.data == nullptr || offline_.Reserve(session_, checker, offline));
    lacking_ = ClaimArena(session_);
    return session_.custom_support == nullptr || session_.custom_support->start(session_, checker);
  }

  MIDGE_NOINLINE void Place(Lowering& lowering) {
    Placement placement(lowering);
    lowering.interpreter.spaces_[kOfflineSpace] = offline_.memory();
    if (offline_.memory() != nullptr) offline_.Apply(placement);
    if (session_.place_in_regions != nullptr && !preserves_) {
      session_.place_in_regions(session_, placement);
    }
    placement.Commit();
  }

  MIDGE_NOINLINE void RecordTensors(Lowering& lowering) {
    Arena& arena = lowering.arena;
    session_.tensor_records = OffsetOf(arena.RefOf(arena.Allocate(0, 8, false)));
    const TensorSlot* slot = arena.slots();
    for (uint32_t subgraph = 0; subgraph < lowering.model.subgraphs.size(); ++subgraph) {
      const Scope scope(lowering, subgraph, nullptr);
      const uint32_t count = lowering.model.Tensors(subgraph).size();
      for (uint32_t i = 0; i < count && !lowering.failed(); ++i) {
        // With no workspace, any tensor may be state.
        const bool state = slot == nullptr || SpaceOf(slot++->data) == kStateSpace;
        if (state || preserves_) RecordTensor(scope, static_cast<int32_t>(i));
      }
    }
  }

  void RecordTensor(const Scope& scope, int32_t index) {
    Lowering& lowering = scope.lowering();
    auto* record =
        reinterpret_cast<TensorRecord*>(lowering.arena.Allocate(sizeof(TensorRecord), 4, false));
    if (record == nullptr) return;
    ++session_.tensor_record_count;
    const Tensor tensor = scope.Read(index);
    // A tensor that fails its checks only now is one that nothing uses.
    lowering.interpreter.failure_ = {};
    const Buffer* buffer = lowering.BufferOf(tensor.ref);
    Ref ref = buffer != nullptr ? MakeRef(kActivationSpace, buffer->offset) : tensor.ref;
    if (buffer != nullptr && tensor.varying()) {
      ref = MakeRef(kActivationSpace, buffer->offset + uint32_t{sizeof(VaryingHeader)});
    }
    *record = {{{nullptr}, ArrayOf(tensor.shape), TfLiteTypeOf(static_cast<uint8_t>(tensor.type))},
               ref,
               tensor.bytes(),
               index,
               scope.subgraph()};
  }

  MIDGE_NOINLINE bool Finish(const midge_status& status) {
    auto& arena = session_.allocator->arena();
    const size_t taken = arena.GetPersistentUsedBytes();
    if (status.code != MIDGE_OK) {
      midge_status failure = status;
      if (status.code == MIDGE_ARENA_TOO_SMALL) {
        failure.needed += static_cast<int32_t>(taken + lacking_);
        failure.found = static_cast<int32_t>(arena.size());
      }
      return Explain(session_, failure);
    }
    if (met_newer_version_ && session_.log.reporting != nullptr) {
      session_.log.reporting->warn_of_versions(session_);
    }
    uint8_t* const* spaces = session_.interpreter.spaces_;
    arena.NoteNeed(taken + PlanOf(session_.interpreter).arena_bytes);
    // Set-up counted the ports with them, and monitors must be told the real size.
    reinterpret_cast<PlanHeader*>(spaces[kPlanSpace])->activation_bytes = activation_bytes_;
    return Settle(session_, static_cast<uint32_t>(spaces[kStateSpace] - spaces[kPlanSpace]),
                  activation_bytes_);
  }

  Session& session_;
  midge_config config_{};
  Settings settings_;
  OfflinePlan offline_;
  Vector<int32_t> graph_inputs_;
  uint32_t inputs_subgraph_ = UINT32_MAX;
  const midge_op* last_op_ = nullptr;
  uint32_t last_code_ = UINT32_MAX;
  uint32_t activation_bytes_ = 0;
  size_t lacking_ = 0;
  bool preserves_;
  bool met_newer_version_ = false;
};

}  // namespace

bool LoadModel(Session& session) { return Loader(session).Run(); }

}  // namespace midge::tflm
