#include "custom_nodes.h"

#include <new>

#include "builtin_data.h"
#include "context.h"
#include "model_access.h"
#include "runtime/scope.h"

namespace midge::tflm {
namespace {

using tflite::RecordedAllocationType;

// One short of kMany, which would forbid inputs that are left out.
constexpr uint8_t kMostTensors = kMany - 1;
constexpr Signature kSignature = Custom("")
                                     .Inputs(0, kMostTensors)
                                     .Outputs(0, kMostTensors)
                                     .With(Signature::kStateful)
                                     .With(Signature::kKeepsOutput);
constexpr Form kForm = {CustomNodes::Lower, {kAnyType, kAnyType}};
constexpr midge_op kOperator = {&kSignature, &kForm, 1};

// Calls `visit(subgraph, index, registration)` for each node that is not Midge's own.
template <typename Visit>
bool ForEachCustomNode(const Session& session, Lowering& checker, Visit visit) {
  Model& model = checker.model;
  for (uint32_t subgraph = 0; subgraph < model.subgraphs.size(); ++subgraph) {
    const Tables nodes = model.Nodes(subgraph);
    checker.subgraph = static_cast<uint16_t>(subgraph);
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      checker.node = static_cast<uint16_t>(i);
      const Table node = model.At(nodes, i);
      const auto code = model.Scalar<uint32_t>(node, field::node::kOperatorCode);
      if (code >= model.codes.size()) {
        return checker.Fail(Reason::kOperatorCodeIndex, static_cast<int32_t>(model.codes.size()),
                            static_cast<int32_t>(code));
      }
      const TFLMRegistration* found = FindRegistration(*session.resolver, model, model.Code(code));
      if (found == nullptr || found->invoke == nullptr) {
        return checker.Fail(Reason::kMissingOperator);
      }
      MIDGE_TRY(checker.Tick() && (found->invoke == InvokeNative || visit(subgraph, i, *found)));
    }
  }
  return true;
}

}  // namespace

const CustomSupport kCustomSupport = {CustomNodes::Start, CustomNodes::Reset, CustomNodes::Free,
                                      &kOperator};

CustomNodes::CustomNodes(Session& session) : session_(session) {
  Connect(context_, *this);
  context_.profiler = session.profiler;
  context_.ReportError = ReportError;
}

void CustomNodes::ReportError(TfLiteContext* context, const char* format, ...) {
  const Log& log = static_cast<CustomNodes*>(tflite::GetMicroContext(context))->session_.log;
  if (log.reporting == nullptr) return;
  va_list arguments;
  va_start(arguments, format);
  log.reporting->print(log, format, arguments);
  va_end(arguments);
}

bool CustomNodes::Start(Session& session, Lowering& checker) {
  CustomNode** link = nullptr;
  const auto add = [&](uint32_t subgraph, uint32_t index, const TFLMRegistration& registration) {
    if (session.custom_nodes == nullptr) {
      static_assert(sizeof(CustomNodes) <= sizeof session.room_for_custom_nodes);
      session.custom_nodes = new (session.room_for_custom_nodes) CustomNodes(session);
      session.custom_nodes->checker_ = &checker;
      link = &session.custom_nodes->first_;
    }
    *link = session.custom_nodes->AddNode(subgraph, index, registration);
    if (*link == nullptr) return false;
    link = &(*link)->next;
    return true;
  };
  const bool started = ForEachCustomNode(session, checker, add) && !checker.failed() &&
                       (session.custom_nodes == nullptr || session.custom_nodes->InitAndPrepare());
  if (session.custom_nodes != nullptr) session.custom_nodes->checker_ = nullptr;
  return checker.failed() ? Explain(session, checker.Failure()) : started;
}

CustomNode* CustomNodes::AddNode(uint32_t subgraph, uint32_t index,
                                 const TFLMRegistration& registration) {
  Model& model = checker_->model;
  const Table table = model.At(model.Nodes(subgraph), index);
  const Vector<int32_t> lists[] = {model.Array<int32_t>(table, field::node::kInputs),
                                   model.Array<int32_t>(table, field::node::kOutputs),
                                   model.Array<int32_t>(table, field::node::kIntermediates)};
  CustomNode node{};
  node.registration = &registration;
  node.subgraph = static_cast<uint16_t>(subgraph);
  node.index = static_cast<uint16_t>(index);
  node.node = {
      ArrayOf(lists[0]), ArrayOf(lists[1]), ArrayOf(lists[2]), nullptr, nullptr, nullptr, 0};
  frame_ = {&node, Phase::kOther};
  const auto build = [&]() -> CustomNode* {
    for (const Vector<int32_t> list : lists) {
      if (!checker_->Within(Reason::kTooManyInputs, list.size(), kMostTensors)) return nullptr;
      node.operand_count = static_cast<uint16_t>(node.operand_count + list.size());
    }
    CustomOperand* next = node.operands = KeepRecords<CustomOperand>(node.operand_count);
    for (const Vector<int32_t> list : lists) {
      if (next == nullptr || !ReadOperands(subgraph, list, next)) return nullptr;
    }

    const int32_t code = CodeOf(model, table).code;
    const Vector<uint8_t> options = model.Array<uint8_t>(table, field::node::kCustomOptions);
    if (code == tflite::BuiltinOperator_CUSTOM && options.size() != 0) {
      node.node.custom_initial_data = options.begin();
      node.node.custom_initial_data_size = static_cast<int>(options.size());
    } else if (const size_t bytes = ParseBuiltinData(model, table, code, nullptr)) {
      node.node.builtin_data = Keep(bytes, alignof(int), RecordedAllocationType::kOpData);
      if (node.node.builtin_data == nullptr) return nullptr;
      ParseBuiltinData(model, table, code, node.node.builtin_data);
    }
    auto* kept = KeepRecords<CustomNode>(1);
    if (kept != nullptr) *kept = node;
    return kept;
  };
  CustomNode* kept = build();
  frame_.node = kept;
  return kept;
}

bool CustomNodes::ReadOperands(uint32_t subgraph, Vector<int32_t> list, CustomOperand*& next) {
  const Scope scope(*checker_, subgraph, nullptr);
  for (const int32_t index : list) {
    const Tensor tensor = scope.Read(index, true);
    const bool whole = tensor.constant() && scope.StoredBytes(tensor).size >= tensor.bytes();
    if (!tensor.present() && index != -1) {
      return checker_->Fail(Reason::kTensorIndex,
                            static_cast<int32_t>(checker_->model.Tensors(subgraph).size()), index);
    }
    CustomOperand& operand = *next++;
    operand.index = index;
    operand.eval.data.data =
        whole ? const_cast<uint8_t*>(checker_->ConstantAt(tensor.ref)) : nullptr;
    operand.eval.dims = ArrayOf(tensor.shape);
    operand.eval.type = TfLiteTypeOf(static_cast<uint8_t>(tensor.type));
  }
  return true;
}

// An earlier operator's prepare may have given its output another shape.
void CustomNodes::InheritShapes(CustomNode& node) const {
  for (const CustomNode* earlier = first_; earlier != &node; earlier = earlier->next) {
    if (earlier->subgraph != node.subgraph) continue;
    for (uint32_t out = 0; out < earlier->output_count(); ++out) {
      const CustomOperand& output = earlier->operands[earlier->input_count() + out];
      for (uint32_t in = 0; in < node.input_count(); ++in) {
        if (node.operands[in].index == output.index) node.operands[in].eval.dims = output.eval.dims;
      }
    }
  }
}

bool CustomNodes::InitAndPrepare() {
  for (CustomNode* node = first_; node != nullptr && !broken_; node = node->next) {
    frame_ = {node, Phase::kInit};
    if (node->registration->init == nullptr) {
      node->initialised = true;
      continue;
    }
    // A built-in operator's init gets its parsed options, and a length of 0.
    TfLiteNode& seen = node->node;
    const void* options =
        seen.builtin_data != nullptr ? seen.builtin_data : seen.custom_initial_data;
    seen.user_data = node->registration->init(&context_, static_cast<const char*>(options),
                                              static_cast<size_t>(seen.custom_initial_data_size));
    temporary_bytes_ = 0;
    node->initialised = true;
  }
  for (CustomNode* node = first_; node != nullptr && !broken_; node = node->next) {
    frame_ = {node, Phase::kPrepare};
    checker_->subgraph = node->subgraph;
    checker_->node = node->index;
    InheritShapes(*node);
    if (node->registration->prepare == nullptr) continue;
    const TfLiteStatus status = node->registration->prepare(&context_, &node->node);
    temporary_bytes_ = 0;
    if (status != kTfLiteOk) broken_ = !Complain(Message::kPrepareFailed, node->index, status);
  }
  frame_.phase = Phase::kOther;
  return !broken_;
}

void CustomNodes::Reset(Session& session) {
  CustomNodes& self = *session.custom_nodes;
  for (CustomNode* node = self.first_; node != nullptr; node = node->next) {
    self.frame_ = {node, Phase::kOther};
    if (node->registration->reset != nullptr) {
      node->registration->reset(&self.context_, node->node.user_data);
    }
  }
}

void CustomNodes::Free(Session& session) {
  CustomNodes& self = *session.custom_nodes;
  session.custom_nodes = nullptr;
  for (CustomNode* node = self.first_; node != nullptr && node->initialised; node = node->next) {
    self.frame_ = {node, Phase::kOther};
    if (node->registration->free != nullptr) {
      node->registration->free(&self.context_, node->node.user_data);
    }
  }
}

}  // namespace midge::tflm
