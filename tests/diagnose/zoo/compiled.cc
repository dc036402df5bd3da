// The test copies this beside the output of `midge compile`.
#include "diagnose/zoo/zoo.h"
#include "guarded.h"
#include "plain.h"

namespace {

bool is_checked;
plain_instance plain;
guarded_instance guarded;

void Copy(const midge_tensor& from, const midge_tensor& to) {
  for (size_t i = 0; i < to.bytes / sizeof(float); ++i) {
    static_cast<float*>(to.data)[i] = static_cast<const float*>(from.data)[i];
  }
}

}  // namespace

// A function's only scratch holds the views of its tensors, 40 bytes each. Its only lasting data is
// a variable.
#define ZOO_OPERATORS(name)                                                                       \
  int name##_custom_Culprit(const midge_tensor* inputs, size_t, const midge_tensor* outputs,      \
                            size_t, const uint8_t*, size_t) {                                     \
    Copy(inputs[0], outputs[0]);                                                                  \
    zoo::RunCulprit(                                                                              \
        {{outputs[0].data, outputs[0].bytes}, {const_cast<midge_tensor*>(inputs), 80}});          \
    return 0;                                                                                     \
  }                                                                                               \
  int name##_custom_Keeper(const midge_tensor* inputs, size_t, const midge_tensor* outputs,       \
                           size_t, const uint8_t*, size_t) {                                      \
    Copy(inputs[0], outputs[0]);                                                                  \
    zoo::RunKeeper(static_cast<uint32_t*>(inputs[1].data), static_cast<float*>(outputs[0].data)); \
    return 0;                                                                                     \
  }
ZOO_OPERATORS(plain)
ZOO_OPERATORS(guarded)

namespace zoo::model {

size_t ArenaBytes() { return PLAIN_ARENA_BYTES; }

midge_status SetUp(midge_span arena, bool checked) {
  is_checked = checked;
  return checked ? guarded_init(&guarded, arena.start, arena.bytes)
                 : plain_init(&plain, arena.start, arena.bytes);
}

midge_status Attach(midge_monitor* monitor) {
  return is_checked ? guarded_attach(&guarded, monitor) : plain_attach(&plain, monitor);
}

midge_model Get() { return is_checked ? guarded_model(&guarded) : plain_model(&plain); }
midge_status Invoke() { return is_checked ? guarded_invoke(&guarded) : plain_invoke(&plain); }
void DescribeDamage(char* text, size_t size) { guarded_describe_damage(&guarded, text, size); }

}  // namespace zoo::model
