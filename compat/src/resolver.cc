#include "ops/operator.h"
#include "reporting.h"
#include "runtime/entry.h"
#include "tensorflow/lite/micro/all_ops_resolver.h"

namespace midge::tflm {
namespace {

// The C library's strcmp can be 700 bytes.
bool SameText(const char* a, const char* b) {
  for (; *a != '\0' && *a == *b; ++a) ++b;
  return *a == *b;
}

bool Names(const TFLMRegistration& registration, int32_t code, const char* name) {
  return registration.builtin_code == code &&
         (code != tflite::BuiltinOperator_CUSTOM || SameText(registration.custom_name, name));
}

bool HasRange(const ResolverEntry& entry) {
  return entry.lowest_version != INT_MIN || entry.highest_version != INT_MAX;
}

bool Clash(const ResolverEntry& a, const ResolverEntry& b) {
  return Names(a.registration, b.registration.builtin_code, b.registration.custom_name) &&
         HasRange(a) == HasRange(b) && a.lowest_version <= b.highest_version &&
         b.lowest_version <= a.highest_version;
}

bool Admit(const ResolverTable& table, const ResolverEntry* entries, ResolverHistory& history,
           const ResolverEntry& entry) {
  const TFLMRegistration& added = entry.registration;
  if (added.builtin_code == tflite::BuiltinOperator_CUSTOM && added.custom_name == nullptr) {
    return Say(table.log, Message::kBadName);
  }
  if (added.invoke == nullptr) {
    ++history.without_invoke;
    return SayOf(table.log, Message::kNoInvoke, added);
  }
  if (entry.lowest_version > entry.highest_version) {
    return SayOf(table.log, Message::kEmptyVersionRange, added, entry.lowest_version,
                 entry.highest_version);
  }
  for (unsigned i = 0; i < table.count; ++i) {
    if (Clash(entries[i], entry)) return SayOf(table.log, Message::kAddedTwice, added);
  }
  if (Acquire(history.in_use) != 0) return SayOf(table.log, Message::kResolverInUse, added);
  if (table.count < history.capacity) return true;
  ++history.turned_away;
  return SayOf(table.log, Message::kResolverFull, added, static_cast<int>(history.capacity),
               static_cast<int>(history.capacity + history.turned_away));
}

}  // namespace

TfLiteStatus InvokeNative(TfLiteContext* /*context*/, TfLiteNode* /*node*/) { return kTfLiteError; }

TfLiteStatus ResolverTable::Add(ResolverEntry* entries, ResolverHistory& history,
                                const ResolverEntry& entry) {
  if (!TryEnter(adding)) {
    SayOf(log, Message::kResolverBusy, entry.registration);
    return kTfLiteBusy;
  }
  const bool admitted = Admit(*this, entries, history, entry);
  if (admitted) {
    entries[count] = entry;
    Publish(count, count + 1);
  }
  Leave(adding);
  return admitted ? kTfLiteOk : kTfLiteError;
}

TfLiteStatus ResolverTable::AddNative(ResolverEntry* entries, ResolverHistory& history,
                                      const midge_op* op) {
  if (op == nullptr) {
    Say(log, Message::kEditedRegistration);
    return kTfLiteError;
  }
  ResolverEntry entry = {NativeRegistration(op), INT_MIN, INT_MAX};
  entry.registration.builtin_code = op->signature->code;
  entry.registration.custom_name = op->signature->custom_name;
  return Add(entries, history, entry);
}

const TFLMRegistration* ResolverTable::Find(const ResolverEntry* entries, int32_t code,
                                            const char* name, int version) const {
  const TFLMRegistration* found = nullptr;
  const ResolverEntry* end = entries + Acquire(count);
  for (const ResolverEntry* entry = entries; entry != end; ++entry) {
    if (!Names(entry->registration, code, name)) continue;
    const bool in_range = version >= entry->lowest_version && version <= entry->highest_version;
    if ((in_range || version == kAnyVersion) && (found == nullptr || HasRange(*entry))) {
      found = &entry->registration;
    }
  }
  return found;
}

#define MIDGE_OP(name, signature, ...) \
  const OperatorId k##name##Id = {(signature).code, (signature).custom_name};
#include "midge/ops/list.def"
#undef MIDGE_OP

}  // namespace midge::tflm
