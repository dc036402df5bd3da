#pragma once

#include <limits.h>

#include "tensorflow/lite/kernels/internal/compatibility.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"
#include "tensorflow/lite/micro/midge_reporting.h"

namespace midge {
namespace tflm {

struct ResolverEntry {
  TFLMRegistration registration;
  int lowest_version;
  int highest_version;
};

// The part of MicroMutableOpResolver that does not depend on its size.
struct ResolverTable {
  static constexpr int kAnyVersion = INT_MIN;

  TfLiteStatus Add(ResolverEntry* entries, ResolverHistory& history, const ResolverEntry& entry);
  TfLiteStatus AddNative(ResolverEntry* entries, ResolverHistory& history, const midge_op* op);
  // Where several take the version, the one that was added with a range wins.
  const TFLMRegistration* Find(const ResolverEntry* entries, int32_t code, const char* name,
                               int version) const;

  Log log;
  uint32_t count;
  uint32_t adding;  // An entry word.
};

}  // namespace tflm
}  // namespace midge

namespace tflite {

// The default size serves code from before the resolver had one.
template <unsigned int kCapacity = 128>
class MicroMutableOpResolver : public MicroOpResolver {
  using Native = midge::tflm::NativeRegistration;
  using Table = midge::tflm::ResolverTable;

 public:
  explicit MicroMutableOpResolver(ErrorReporter* reporter = nullptr)
      : MicroOpResolver(kCapacity), table_{{MIDGE_TFLM_REPORTING, reporter}, 0, 0} {}

  const TFLMRegistration* FindOp(BuiltinOperator code) const override {
    return code == BuiltinOperator_CUSTOM ? nullptr : FindVersion(code, "", Table::kAnyVersion);
  }
  const TFLMRegistration* FindOp(const char* name) const override {
    return FindVersion(BuiltinOperator_CUSTOM, name, Table::kAnyVersion);
  }
  const TFLMRegistration* FindVersion(BuiltinOperator code, const char* name,
                                      int version) const override {
    return table_.Find(entries_, code, name, version);
  }
  unsigned int GetRegistrationLength() const { return table_.count; }

  // Each copies the registration, and keeps the pointer to the name. One that is given a range of
  // versions takes those from the same operator without a range.
  TfLiteStatus AddCustom(const char* name, const TFLMRegistration* registration,
                         int lowest_version = INT_MIN, int highest_version = INT_MAX) {
    return Add(BuiltinOperator_CUSTOM, name, registration, lowest_version, highest_version);
  }
  TfLiteStatus AddBuiltin(BuiltinOperator code, const TFLMRegistration* registration,
                          int lowest_version = INT_MIN, int highest_version = INT_MAX) {
    return Add(code, nullptr, registration, lowest_version, highest_version);
  }
  TfLiteStatus AddBuiltin(BuiltinOperator code, const TFLMRegistration& registration,
                          int lowest_version = INT_MIN, int highest_version = INT_MAX) {
    return AddBuiltin(code, &registration, lowest_version, highest_version);
  }

  // AddConv2D and the rest.
#define MIDGE_OP(name, ...)                                                                   \
  TfLiteStatus Add##name() { return AddNative(MIDGE_TFLM_OP(name)); }                         \
  TfLiteStatus Add##name(const Native& narrow) { return AddNative(narrow); }                  \
  TfLiteStatus Add##name(const TFLMRegistration& own) { return Add##name(&own); }             \
  TfLiteStatus Add##name(const TFLMRegistration* own) {                                       \
    const midge::tflm::OperatorId& id = midge::tflm::k##name##Id;                             \
    return Add(static_cast<BuiltinOperator>(id.code), id.custom_name, own, INT_MIN, INT_MAX); \
  }
#include "midge/ops/list.def"
#undef MIDGE_OP

  // As in a TFLM that is built for no NPU.
  TfLiteStatus AddEthosU() { return kTfLiteOk; }

  TF_LITE_REMOVE_VIRTUAL_DELETE

 private:
  TfLiteStatus Add(BuiltinOperator code, const char* name, const TFLMRegistration* registration,
                   int lowest_version, int highest_version) {
    midge::tflm::ResolverEntry entry = {{}, lowest_version, highest_version};
    if (registration != nullptr) entry.registration = *registration;
    entry.registration.builtin_code = code;
    entry.registration.custom_name = name;
#ifndef MIDGE_TFLM_COMPILED_ONLY
    if (entry.registration.invoke != midge::tflm::InvokeNative) {
      custom_support_ = &midge::tflm::kCustomSupport;
    }
#endif
    return table_.Add(entries_, history_, entry);
  }

  TfLiteStatus AddNative(const midge_op* op) {
    return op != nullptr ? table_.AddNative(entries_, history_, op) : kTfLiteOk;
  }
  TfLiteStatus AddNative(const Native& narrow) {
    // A copy whose invoke was replaced has no operator of Midge's; the table says so.
    return narrow.invoke == midge::tflm::InvokeNative
               ? AddNative(narrow.midge)
               : table_.AddNative(entries_, history_, nullptr);
  }

  Table table_;
  midge::tflm::ResolverEntry entries_[kCapacity > 0 ? kCapacity : 1];
};

}  // namespace tflite
