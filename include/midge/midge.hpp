// Midge's C++ API. It wraps midge.h, which documents each call.
#ifndef MIDGE_MIDGE_HPP_
#define MIDGE_MIDGE_HPP_

#include "midge/midge.h"
#include "midge/ops.h"

namespace midge {

using Operator = midge_op;
using Options = midge_options;
using Observer = midge_observer;

struct [[nodiscard]] Status : midge_status {
  [[nodiscard]] bool ok() const { return code == MIDGE_OK; }
};

struct TensorView : midge_tensor {
  // The elements, or null if they are not of type T.
  template <typename T>
  [[nodiscard]] T* as() const {
    return Holds(static_cast<const T*>(nullptr)) ? static_cast<T*>(data) : nullptr;
  }

 private:
  bool Holds(const float*) const { return type == MIDGE_FLOAT32; }
  bool Holds(const bool*) const { return type == MIDGE_BOOL; }
  bool Holds(const int8_t*) const { return type == MIDGE_INT8; }
  bool Holds(const int16_t*) const { return type == MIDGE_INT16; }
  bool Holds(const int32_t*) const { return type == MIDGE_INT32; }
  bool Holds(const int64_t*) const { return type == MIDGE_INT64; }
  bool Holds(const uint8_t*) const { return type == MIDGE_UINT8; }
  bool Holds(const uint16_t*) const { return type == MIDGE_UINT16; }
  bool Holds(const uint32_t*) const { return type == MIDGE_UINT32; }
  bool Holds(const uint64_t*) const { return type == MIDGE_UINT64; }
};

// Borrows an array of operators, so there is no count to keep in step.
struct Resolver : midge_resolver {
  template <size_t N>
  constexpr Resolver(const Operator* const (&list)[N]) : midge_resolver{list, N} {}
  template <size_t N>
  Resolver(const Operator* const (&&list)[N]) = delete;
  constexpr Resolver(midge_resolver resolver) : midge_resolver(resolver) {}
};

inline Resolver AllOps() { return midge_all_ops(); }

class Interpreter {
 public:
  constexpr Interpreter() = default;
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  Status Setup(const void* model, size_t model_size, Resolver resolver, void* arena,
               size_t arena_size, const Options& options = {}) {
    const midge_config config{model, model_size, resolver, arena, arena_size, options};
    return {midge_setup(&state_, &config)};
  }

  Status SetupOnce(const void* model, size_t model_size, Resolver resolver, void* arena,
                   size_t arena_size, const Options& options = {}) {
    const midge_config config{model, model_size, resolver, arena, arena_size, options};
    return {midge_setup_once(&state_, &config)};
  }

  template <size_t N>
  Status Setup(const void* model, size_t model_size, Resolver resolver, void* arena,
               size_t arena_size, const midge_span (&regions)[N], const Options& options = {}) {
    const midge_config config{model, model_size, resolver, arena, arena_size, options};
    return {midge_setup_regions(&state_, &config, regions, N)};
  }

  Status Invoke() { return {midge_invoke(&state_)}; }
  Status Invoke(const Observer& observer) { return {midge_invoke_observed(&state_, &observer)}; }
  Status InvokeFor(midge_run& run, uint32_t cycles) {
    return {midge_invoke_for(&state_, &run, cycles)};
  }
  Status Cancel(midge_run& run) { return {midge_cancel(&state_, &run)}; }
  Status Reset() { return {midge_reset(&state_)}; }

  Status Attach(midge_monitor* monitor) { return {midge_attach(&state_, monitor)}; }
  midge_model AsModel() { return midge_model_of(&state_); }
  [[nodiscard]] midge_layout layout() const { return midge_layout_of(&state_); }

  [[nodiscard]] size_t input_count() const { return midge_input_count(&state_); }
  [[nodiscard]] size_t output_count() const { return midge_output_count(&state_); }
  [[nodiscard]] TensorView input(size_t index) const { return {midge_input(&state_, index)}; }
  [[nodiscard]] TensorView output(size_t index) const { return {midge_output(&state_, index)}; }

  Status BindInput(size_t index, const void* buffer, size_t size) {
    return {midge_bind_input(&state_, index, buffer, size)};
  }
  Status BindOutput(size_t index, void* buffer, size_t size) {
    return {midge_bind_output(&state_, index, buffer, size)};
  }

  [[nodiscard]] size_t arena_used() const { return midge_arena_used(&state_); }

  size_t Describe(const Status& status, char* text, size_t size) const {
    return midge_describe(&state_, &status, text, size);
  }

  // For the calls of the C API.
  midge_interpreter* handle() { return &state_; }

 private:
  midge_interpreter state_{};
};

}  // namespace midge

#endif  // MIDGE_MIDGE_HPP_
