#pragma once

#include "midge/midge.h"
#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/kernels/internal/tensor_ctypes.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"
#include "tensorflow/lite/micro/micro_allocator.h"
#include "tensorflow/lite/micro/micro_context.h"
#include "tensorflow/lite/micro/micro_log.h"
#include "tensorflow/lite/micro/micro_op_resolver.h"
#include "tensorflow/lite/micro/micro_profiler_interface.h"
#include "tensorflow/lite/micro/micro_resource_variable.h"
#include "tensorflow/lite/micro/midge_reporting.h"
#include "tensorflow/lite/portable_type_to_tflitetype.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tensorflow/lite/version.h"

namespace midge {

class Lowering;

namespace tflm {

class CustomNodes;
class Placement;
struct CheckSupport;
struct Claim;
struct DescribedTensor;
struct GuardedBuffer;
struct Session;

// Checks and plans a .tflite model.
bool LoadModel(Session& session);
uint32_t PlanInRegions(Session& session, Lowering& lowering);

// All that a MicroInterpreter holds.
struct Session {
  midge_interpreter interpreter;
  // Invoke's one test: this points at a pointer to the session while nothing needs more care.
  void* const* clear_to_run;
  void* self;

  const tflite::Model* model;
  const tflite::MicroOpResolver* resolver;
  tflite::MicroAllocator* allocator;
  tflite::MicroResourceVariables* variables;
  tflite::MicroProfilerInterface* profiler;
  tflite::MicroProfilerInterface* alternate_profiler;
  void* external_context;
  Log log;
  bool (*load)(Session& session);
  const midge_op* decompress;

  const tflite::MicroContext::AlternateMemoryRegion* regions;
  size_t region_count;
  void (*place_in_regions)(Session& session, Placement& placement);

  const midge_span* activation_regions;
  size_t activation_region_count;
  uint32_t (*plan_in_regions)(Session& session, Lowering& lowering);

  const CheckSupport* checks;
  GuardedBuffer* guarded_buffers;

  Claim* claim;  // Null with a shared allocator.
  DescribedTensor* ports;
  CustomNodes* custom_nodes;  // Null, or built in the room below.
  void* room_for_custom_nodes[18];
  const CustomSupport* custom_support;  // Kept, as the resolver may go first.
  // Offsets in the plan.
  uint32_t tensor_records;
  uint32_t tensor_record_count;
  uint32_t resource_variables;

  volatile uint32_t allocating;  // An entry word.
  volatile uint32_t allocated;
  volatile uint32_t failed;

  bool owns_allocator;
};

}  // namespace tflm
}  // namespace midge

namespace tflite {

// It borrows all that it is given.
class MicroInterpreter {
 public:
  MicroInterpreter(const Model* model, const MicroOpResolver& resolver, uint8_t* arena, size_t size,
                   MicroResourceVariables* variables = nullptr,
                   MicroProfilerInterface* profiler = nullptr, bool preserve_all_tensors = false)
      : session_(), own_allocator_(arena, size, preserve_all_tensors) {
    Start(model, resolver, &own_allocator_, variables, profiler);
    session_.owns_allocator = true;
  }
  MicroInterpreter(const Model* model, const MicroOpResolver& resolver, MicroAllocator* allocator,
                   MicroResourceVariables* variables = nullptr,
                   MicroProfilerInterface* profiler = nullptr)
      : session_(), own_allocator_(nullptr, 0, false) {
    Start(model, resolver, allocator, variables, profiler);
  }

  // The older forms, with a reporter. As templates they leave a plain nullptr to those above.
  template <typename Reporter,
            typename = decltype(static_cast<ErrorReporter*>(static_cast<Reporter*>(nullptr)))>
  MicroInterpreter(const Model* model, const MicroOpResolver& resolver, uint8_t* arena, size_t size,
                   Reporter* reporter, MicroResourceVariables* variables = nullptr,
                   MicroProfilerInterface* profiler = nullptr)
      : MicroInterpreter(model, resolver, arena, size, variables, profiler) {
    session_.log.reporter = reporter;
  }
  template <typename Reporter, typename Profiler,
            typename = decltype(static_cast<ErrorReporter*>(static_cast<Reporter*>(nullptr))),
            typename = decltype(&Profiler::BeginEvent)>
  MicroInterpreter(const Model* model, const MicroOpResolver& resolver, uint8_t* arena, size_t size,
                   Reporter* reporter, Profiler* profiler)
      : MicroInterpreter(model, resolver, arena, size, reporter, nullptr, profiler) {}
  template <typename Reporter,
            typename = decltype(static_cast<ErrorReporter*>(static_cast<Reporter*>(nullptr)))>
  MicroInterpreter(const Model* model, const MicroOpResolver& resolver, MicroAllocator* allocator,
                   Reporter* reporter, MicroResourceVariables* variables = nullptr,
                   MicroProfilerInterface* profiler = nullptr)
      : MicroInterpreter(model, resolver, allocator, variables, profiler) {
    session_.log.reporter = reporter;
  }

  MicroInterpreter(const MicroInterpreter&) = delete;
  MicroInterpreter& operator=(const MicroInterpreter&) = delete;
  ~MicroInterpreter();

  // It happens once. After a failure it may be called again, and leaves a shared allocator as it
  // found it. This call, Invoke and the resets give kTfLiteBusy while another caller is inside.
  TfLiteStatus AllocateTensors();
  TfLiteStatus initialization_status() const {
    return session_.failed != 0 ? kTfLiteError : kTfLiteOk;
  }
  // Allocates first if that has not been tried.
  TfLiteStatus Invoke();

  // Null before the tensors are allocated, or if there is no such tensor.
  TfLiteTensor* input(size_t index) { return Port(false, index); }
  TfLiteTensor* output(size_t index) { return Port(true, index); }
  TfLiteTensor* input_tensor(size_t index) { return input(index); }
  TfLiteTensor* output_tensor(size_t index) { return output(index); }
  // Null also if the elements are not of type T.
  template <typename T>
  T* typed_input_tensor(int index) {
    return Typed<T>(input(static_cast<size_t>(index)));
  }
  template <typename T>
  T* typed_output_tensor(int index) {
    return Typed<T>(output(static_cast<size_t>(index)));
  }

  const flatbuffers::Vector<int32_t>& inputs() const { return Indices(false); }
  const flatbuffers::Vector<int32_t>& outputs() const { return Indices(true); }
  size_t inputs_size() const { return inputs().size(); }
  size_t outputs_size() const { return outputs().size(); }

  TfLiteStatus Reset();
  TfLiteStatus ResetVariableTensor(int tensor, int subgraph = 0);
  TfLiteStatus ResetVariableTensors();

  bool preserve_all_tensors() const {
    return session_.allocator != nullptr && session_.allocator->preserves_all_tensor();
  }
  // Null unless all tensors are preserved.
  TfLiteEvalTensor* GetTensor(int tensor, int subgraph = 0);
  // Older: an input or output, by its index in the graph. Null for any other tensor.
  TfLiteTensor* tensor(size_t index);
  size_t tensors_size() const;

  // The smallest arena, at this one's address, that suffices.
  size_t arena_used_bytes() const {
    return session_.allocator != nullptr ? session_.allocator->used_bytes() : 0;
  }

  // Only once.
  TfLiteStatus SetMicroExternalContext(void* context);
  // For operators of the application's own, through MicroContext::GetAlternateProfiler.
  TfLiteStatus SetAlternateProfiler(MicroProfilerInterface* profiler) {
    session_.alternate_profiler = profiler;
    return kTfLiteOk;
  }
  // Before the tensors are allocated. What fits in no region is expanded in the arena.
  TfLiteStatus SetDecompressionMemory(const MicroContext::AlternateMemoryRegion* regions,
                                      size_t count);

  // Midge's own, before the tensors are allocated: as midge_setup_regions. The list must last until
  // then.
  TfLiteStatus SetRegions(const midge_span* regions, size_t count) {
    const TfLiteStatus status = KeepRegions(regions, count);
#ifndef MIDGE_TFLM_COMPILED_ONLY
    if (status == kTfLiteOk) session_.plan_in_regions = midge::tflm::PlanInRegions;
#endif
    return status;
  }

  // Midge's own, before the tensors are allocated: as midge_setup_checked. The other calls of
  // midge/checked.h take the handle.
  TfLiteStatus EnableChecks();
  midge_interpreter* handle() { return &session_.interpreter; }

  // Midge's own, once the tensors are allocated. midge/midge.h documents them.
  midge_status InvokeFor(midge_run& run, uint32_t cycles);
  midge_status Cancel(midge_run& run);
  midge_status Attach(midge_monitor* monitor);
  midge_model AsModel();

 protected:
  const MicroAllocator& allocator() const { return *session_.allocator; }
  void Own(MicroAllocator* allocator) { session_.allocator = allocator; }

 private:
  friend class MicroResourceVariables;

  // Inline, so that the application's own macros decide what is linked.
  void Start(const Model* model, const MicroOpResolver& resolver, MicroAllocator* allocator,
             MicroResourceVariables* variables, MicroProfilerInterface* profiler) {
    session_.clear_to_run = &session_.self;
    session_.model = model;
    session_.resolver = &resolver;
    session_.allocator = allocator;
    session_.variables = variables;
    session_.profiler = profiler;
    session_.log.reporting = MIDGE_TFLM_REPORTING;
#ifndef MIDGE_TFLM_COMPILED_ONLY
    session_.load = midge::tflm::LoadModel;
#endif
#ifdef USE_TFLM_COMPRESSION
    session_.decompress = MIDGE_TFLM_OP(CompressedWeights);
#endif
  }

  template <typename T>
  static T* Typed(TfLiteTensor* tensor) {
    return tensor != nullptr && tensor->type == typeToTfLiteType<T>() ? GetTensorData<T>(tensor)
                                                                      : nullptr;
  }

  // Says why not.
  bool Usable() const;
  midge_status WhyUnusable() const;
  TfLiteStatus Allocate();
  TfLiteStatus KeepRegions(const midge_span* regions, size_t count);
  TfLiteStatus ResetResourceVariables();
  TfLiteTensor* Port(bool output, size_t index);
  const flatbuffers::Vector<int32_t>& Indices(bool output) const;
  TfLiteStatus InvokeWithCare();

  midge::tflm::Session session_;
  MicroAllocator own_allocator_;
};

}  // namespace tflite
