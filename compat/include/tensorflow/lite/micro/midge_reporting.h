// Not for applications. Messages are reached only through kReporting, so the application's own
// TF_LITE_STRIP_ERROR_STRINGS decides whether they are linked.
#pragma once

#include "tensorflow/lite/core/api/error_reporter.h"

namespace midge {
namespace tflm {

struct Reporting;
extern const Reporting kReporting;

#ifdef TF_LITE_STRIP_ERROR_STRINGS
#define MIDGE_TFLM_REPORTING nullptr
#else
#define MIDGE_TFLM_REPORTING (&::midge::tflm::kReporting)
#endif

struct Log {
  const Reporting* reporting;       // Null if there are no messages.
  tflite::ErrorReporter* reporter;  // Null for MicroPrintf.
};

}  // namespace tflm
}  // namespace midge
