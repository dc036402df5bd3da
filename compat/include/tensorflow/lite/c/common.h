/* Tensors, nodes and the context, as TFLM's applications and operators see them. No layout here
 * depends on a macro, so the application and the library need not agree on any. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/lite/c/c_api_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define kTfLiteOptionalTensor (-1)

#if defined(__GNUC__)
#define MIDGE_TFLM_FLEXIBLE __extension__
#else
#define MIDGE_TFLM_FLEXIBLE
#endif

typedef struct TfLiteIntArray {
  int size;
  MIDGE_TFLM_FLEXIBLE int data[];
} TfLiteIntArray;

typedef struct TfLiteFloatArray {
  int size;
  MIDGE_TFLM_FLEXIBLE float data[];
} TfLiteFloatArray;

typedef struct TfLiteFloat16 {
  uint16_t data;
} TfLiteFloat16;

typedef struct TfLiteComplex64 {
  float re, im;
} TfLiteComplex64;

typedef union TfLitePtrUnion {
  int32_t* i32;
  uint32_t* u32;
  int64_t* i64;
  uint64_t* u64;
  float* f;
  TfLiteFloat16* f16;
  double* f64;
  char* raw;
  const char* raw_const;
  uint8_t* uint8;
  bool* b;
  int16_t* i16;
  uint16_t* ui16;
  TfLiteComplex64* c64;
  int8_t* int8;
  void* data;
} TfLitePtrUnion;

typedef enum TfLiteQuantizationType {
  kTfLiteNoQuantization,
  kTfLiteAffineQuantization
} TfLiteQuantizationType;

typedef struct TfLiteQuantization {
  TfLiteQuantizationType type;
  void* params; /* A TfLiteAffineQuantization, or NULL. */
} TfLiteQuantization;

typedef struct TfLiteAffineQuantization {
  TfLiteFloatArray* scale;
  TfLiteIntArray* zero_point;
  int32_t quantized_dimension;
} TfLiteAffineQuantization;

typedef enum TfLiteAllocationType {
  kTfLiteMemNone,
  kTfLiteMmapRo,
  kTfLiteArenaRw,
  kTfLiteArenaRwPersistent,
  kTfLiteDynamic,
  kTfLitePersistentRo,
  kTfLiteCustom
} TfLiteAllocationType;

typedef struct TfLiteTensor {
  TfLiteQuantization quantization;
  TfLiteQuantizationParams params;
  TfLitePtrUnion data;
  TfLiteIntArray* dims;
  size_t bytes;
  TfLiteType type;
  TfLiteAllocationType allocation_type;
  bool is_variable;
  const char* name; /* Always NULL, as in TFLM. */
} TfLiteTensor;

typedef struct TfLiteEvalTensor {
  TfLitePtrUnion data;
  TfLiteIntArray* dims;
  TfLiteType type;
} TfLiteEvalTensor;

typedef struct TfLiteNode {
  TfLiteIntArray* inputs;
  TfLiteIntArray* outputs;
  TfLiteIntArray* intermediates;
  void* user_data;
  void* builtin_data;
  const void* custom_initial_data;
  int custom_initial_data_size;
} TfLiteNode;

typedef enum TfLiteExternalContextType {
  kTfLiteEigenContext,
  kTfLiteGemmLowpContext,
  kTfLiteEdgeTpuContext,
  kTfLiteCpuBackendContext,
  kTfLiteMaxExternalContexts
} TfLiteExternalContextType;

typedef struct TfLiteExternalContext TfLiteExternalContext;

typedef struct TfLiteContext {
  void* impl_;
  void (*ReportError)(struct TfLiteContext* context, const char* format, ...);
  void* (*AllocatePersistentBuffer)(struct TfLiteContext* context, size_t bytes);
  TfLiteStatus (*RequestScratchBufferInArena)(struct TfLiteContext* context, size_t bytes,
                                              int* index);
  void* (*GetScratchBuffer)(struct TfLiteContext* context, int index);
  TfLiteTensor* (*GetTensor)(const struct TfLiteContext* context, int index);
  TfLiteEvalTensor* (*GetEvalTensor)(const struct TfLiteContext* context, int index);
  TfLiteExternalContext* (*GetExternalContext)(struct TfLiteContext* context,
                                               TfLiteExternalContextType type);
  void* profiler;
} TfLiteContext;

const char* TfLiteTypeGetName(TfLiteType type);
size_t TfLiteIntArrayGetSizeInBytes(int size);
int TfLiteIntArrayEqual(const TfLiteIntArray* a, const TfLiteIntArray* b);
int TfLiteIntArrayEqualsArray(const TfLiteIntArray* a, int size, const int values[]);

#ifdef __cplusplus
}
#include "tensorflow/lite/micro/micro_common.h"
#endif

#ifdef TF_LITE_STRIP_ERROR_STRINGS
#define TF_LITE_KERNEL_LOG(context, ...) \
  ((void)sizeof((context)->ReportError((context), __VA_ARGS__), 0))
#else
#define TF_LITE_KERNEL_LOG(context, ...) (context)->ReportError((context), __VA_ARGS__)
#endif
#define TF_LITE_MAYBE_KERNEL_LOG(context, ...)             \
  do {                                                     \
    if (context) TF_LITE_KERNEL_LOG(context, __VA_ARGS__); \
  } while (0)

#define TF_LITE_ENSURE_MSG(context, condition, ...) \
  do {                                              \
    if (!(condition)) {                             \
      TF_LITE_KERNEL_LOG(context, __VA_ARGS__);     \
      return kTfLiteError;                          \
    }                                               \
  } while (0)

#define TF_LITE_ENSURE(context, condition) \
  TF_LITE_ENSURE_MSG(context, condition, "%s:%d %s was not true.", __FILE__, __LINE__, #condition)

#define TF_LITE_ENSURE_EQ(context, a, b)                                                           \
  TF_LITE_ENSURE_MSG(context, (a) == (b), "%s:%d %s != %s (%d != %d)", __FILE__, __LINE__, #a, #b, \
                     (int)(a), (int)(b))

#define TF_LITE_ENSURE_TYPES_EQ(context, a, b)                                                     \
  TF_LITE_ENSURE_MSG(context, (a) == (b), "%s:%d %s != %s (%s != %s)", __FILE__, __LINE__, #a, #b, \
                     TfLiteTypeGetName(a), TfLiteTypeGetName(b))

#define TF_LITE_ENSURE_NEAR(context, a, b, epsilon)                                              \
  TF_LITE_ENSURE_MSG(context, ((a) > (b) ? (a) - (b) : (b) - (a)) <= (epsilon),                  \
                     "%s:%d %s not near %s (%f != %f)", __FILE__, __LINE__, #a, #b, (double)(a), \
                     (double)(b))

#define TF_LITE_ENSURE_STATUS(call)                         \
  do {                                                      \
    const TfLiteStatus ensured_status = (call);             \
    if (ensured_status != kTfLiteOk) return ensured_status; \
  } while (0)

#define TF_LITE_ENSURE_OK(context, call) TF_LITE_ENSURE_STATUS(call)
