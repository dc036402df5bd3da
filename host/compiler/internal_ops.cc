#include "compiler/internal_ops.h"

#include <algorithm>

#include "kernels/portable/map.h"
#include "kernels/portable/splice.h"
#include "kernels/portable/user_function.h"
#include "ops/node.h"
#include "ops/pace.h"
#include "runtime/resolver.h"
#include "support/text.h"

namespace midge::host {
namespace {

// The model's own operators are resolved before any pass runs, and these names are refused then.
constexpr char kInternalPrefix[] = "midge:";
constexpr char kTableName[] = "midge:table";
constexpr char kSpliceName[] = "midge:splice";

bool PrepareTable(Node& node) {
  const Tensor input = node.input(0);
  Tensor output = node.output(0);
  const Vector<uint8_t> entries = node.custom_options();
  MIDGE_TRY(entries.size() == portable::kTableBytes && node.Produce(output, input.shape));
  node.AllowOverlap(output, input, 0);
  Ref ref = Ref::kAbsent;
  auto* table = node.NewTable<uint8_t>(portable::kTableBytes, ref);
  if (table != nullptr) std::copy(entries.begin(), entries.end(), table);
  node.SetRange(input.count, CyclesOf(node.target(), Effort::kLookUp));
  const Ref operands[] = {input, output, ref};
  return node.EmitStep(MIDGE_KERNEL(portable::LookUp), nullptr, operands, {0, 3});
}

bool PrepareSplice(Node& node) {
  const Tensor source = node.input(0);
  const Tensor appended = node.input(1);
  Tensor output = node.output(0);
  portable::SpliceParams params{};
  MIDGE_TRY(node.custom_options().size() == sizeof params.skipped_bytes &&
            node.Produce(output, output.shape));
  std::memcpy(&params.skipped_bytes, node.custom_options().begin(), sizeof params.skipped_bytes);
  params.appended_bytes = appended.bytes();
  params.kept_bytes = output.bytes() - params.appended_bytes;
  MIDGE_TRY(appended.bytes() <= output.bytes() &&
            uint64_t{params.skipped_bytes} + params.kept_bytes <= source.bytes());
  node.AllowOverlap(output, source, 0);
  return node.Emit(MIDGE_KERNEL(portable::Splice), params, output, source, appended);
}

// The host has no such function to call.
Outcome AbsentUserFunction(Call& call) { return call.Fail(Outcome::kCustomFailed, 0, -1); }

bool PrepareUserFunction(Node& node) {
  const Vector<uint8_t> options = node.custom_options();
  const portable::UserFunctionParams header{node.input_count(), node.output_count(),
                                            options.size()};
  const uint32_t count = header.input_count + header.output_count;
  std::string params(reinterpret_cast<const char*>(&header), sizeof header);
  std::vector<Ref> operands = {node.Scratch(count * portable::kUserViewBytes), Ref::kAbsent};
  auto* table = node.NewTable<uint8_t>(options.size(), operands[1]);
  if (table != nullptr) std::copy(options.begin(), options.end(), table);

  for (uint32_t i = 0; i < count; ++i) {
    const bool is_input = i < header.input_count;
    Tensor tensor = is_input ? node.input(i) : node.output(i - header.input_count);
    MIDGE_TRY(is_input || node.Produce(tensor, tensor.shape));
    portable::UserTensor described{tensor.bytes(),
                                   tensor.present() ? static_cast<uint32_t>(tensor.type) : 0,
                                   tensor.scale,
                                   tensor.zero_point,
                                   static_cast<int32_t>(tensor.rank()),
                                   {}};
    std::copy(tensor.shape.begin(), tensor.shape.end(), described.dims);
    params.append(reinterpret_cast<const char*>(&described), sizeof described);
    operands.push_back(tensor.ref);
  }
  const auto& op = reinterpret_cast<const CompilerResolver::UserOperator&>(node.op());
  node.SetRunsUserCode();
  return node.EmitStep(
      {AbsentUserFunction, op.kernel_name}, params.data(), operands.data(),
      {static_cast<uint16_t>(params.size()), static_cast<uint16_t>(operands.size())});
}

constexpr Signature kTableSignature = Custom(kTableName);
constexpr Signature kSpliceSignature = Custom(kSpliceName).Inputs(1, 2);
constexpr Form kTableForm = {PrepareTable, {kI8 | kU8, kI8 | kU8}};
constexpr Form kSpliceForm = {PrepareSplice, {kWholeBytes, kWholeBytes}};
constexpr Form kUserForm = {PrepareUserFunction, {kAnyType, kAnyType}};
constexpr midge_op kTableOp = {&kTableSignature, &kTableForm, 1};
constexpr midge_op kSpliceOp = {&kSpliceSignature, &kSpliceForm, 1};

std::vector<const midge_op*> KnownOperators() {
  const midge_resolver all = midge_all_ops();
  std::vector<const midge_op*> ops(all.ops, all.ops + all.count);
  ops.insert(ops.end(), {&kTableOp, &kSpliceOp});
  return ops;
}

const Signature* FindSignature(int32_t code, const std::string& custom_name) {
  static const std::vector<const midge_op*> known = KnownOperators();
  for (const midge_op* op : known) {
    const Signature& signature = *op->signature;
    if (signature.code == code &&
        (!signature.custom_name || custom_name == signature.custom_name)) {
      return &signature;
    }
  }
  return nullptr;
}

GraphNode InternalNode(const char* name, std::vector<TensorId> inputs, TensorId output,
                       const void* options, size_t options_bytes) {
  GraphNode node;
  node.code = static_cast<int32_t>(BuiltinCode::CUSTOM);
  node.custom_name = name;
  node.inputs = std::move(inputs);
  node.outputs = {output};
  node.custom_options.assign(static_cast<const char*>(options), options_bytes);
  return node;
}

// No function can do the work of the first two.
bool CanBeUserFunction(const std::string& name) {
  return !StartsWith(name, "Flex") && name != "ethos-u" && !StartsWith(name, kInternalPrefix) &&
         !name.empty() && name.find('\0') == std::string::npos;
}

}  // namespace

GraphNode TableNode(const ByteTable& table, TensorId input, TensorId output) {
  return InternalNode(kTableName, {input}, output, table.data(), table.size());
}

bool IsTableNode(const GraphNode& node) {
  return node.Is(BuiltinCode::CUSTOM) && node.custom_name == kTableName;
}

GraphNode SpliceNode(TensorId source, size_t skipped_bytes, TensorId appended, TensorId output) {
  const auto skipped = static_cast<uint32_t>(skipped_bytes);
  return InternalNode(kSpliceName, {source, appended}, output, &skipped, sizeof skipped);
}

const Signature* SignatureOf(const GraphNode& node) {
  return FindSignature(node.code, node.custom_name);
}

CompilerResolver::CompilerResolver(Model model, Extras extras) : ops_(KnownOperators()) {
  if (!extras.for_passes) ops_.resize(midge_all_ops().count);
  for (uint32_t i = 0;
       extras.for_user_functions && i < std::min(model.codes.size(), kMaxOperatorCodes); ++i) {
    const OperatorCode code = model.Code(i);
    const std::string name(code.custom_name.begin(), code.custom_name.end());
    if (code.code != static_cast<int32_t>(BuiltinCode::CUSTOM) || FindSignature(code.code, name) ||
        !CanBeUserFunction(name)) {
      continue;
    }
    const char* kernel_name = names_.emplace_back(std::string(kUserKernelPrefix) + name).c_str();
    const Signature signature = Custom(kernel_name + kUserKernelPrefix.size())
                                    .UpToVersion(UINT8_MAX)
                                    .Inputs(0, kMany - 1)
                                    .Outputs(0, kMany - 1)
                                    .With(Signature::kStateful)
                                    .With(Signature::kTakesEmpty);
    UserOperator& user = user_operators_.emplace_back(UserOperator{{}, signature, kernel_name});
    user.op = {&user.signature, &kUserForm, 1};
    ops_.push_back(&user.op);
  }
}

}  // namespace midge::host
