// Assertions. The DCHECKs go with NDEBUG.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#ifndef TFLITE_ABORT
#define TFLITE_ABORT abort()
#endif

#define TFLITE_CHECK(condition) ((condition) ? static_cast<void>(0) : TFLITE_ABORT)
#define TFLITE_CHECK_EQ(a, b) TFLITE_CHECK((a) == (b))
#define TFLITE_CHECK_NE(a, b) TFLITE_CHECK((a) != (b))
#define TFLITE_CHECK_GE(a, b) TFLITE_CHECK((a) >= (b))
#define TFLITE_CHECK_GT(a, b) TFLITE_CHECK((a) > (b))
#define TFLITE_CHECK_LE(a, b) TFLITE_CHECK((a) <= (b))
#define TFLITE_CHECK_LT(a, b) TFLITE_CHECK((a) < (b))

#ifdef NDEBUG
#define TFLITE_ASSERT_FALSE static_cast<void>(0)
#else
#define TFLITE_ASSERT_FALSE TFLITE_ABORT
#endif

#define TFLITE_DCHECK(condition) ((condition) ? static_cast<void>(0) : TFLITE_ASSERT_FALSE)
#define TFLITE_DCHECK_EQ(a, b) TFLITE_DCHECK((a) == (b))
#define TFLITE_DCHECK_NE(a, b) TFLITE_DCHECK((a) != (b))
#define TFLITE_DCHECK_GE(a, b) TFLITE_DCHECK((a) >= (b))
#define TFLITE_DCHECK_GT(a, b) TFLITE_DCHECK((a) > (b))
#define TFLITE_DCHECK_LE(a, b) TFLITE_DCHECK((a) <= (b))
#define TFLITE_DCHECK_LT(a, b) TFLITE_DCHECK((a) < (b))
#define TF_LITE_ASSERT(condition) TFLITE_CHECK(condition)
