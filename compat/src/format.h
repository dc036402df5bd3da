// printf's formatting. The C library's own links the heap, and often lacks floats.
#pragma once

#include <stdarg.h>
#include <stddef.h>

namespace midge::tflm {

// As vsnprintf, but without %a and %n. A float is right to about 15 digits, and its precision is
// cut to 17.
int Format(char* buffer, size_t size, const char* format, va_list arguments);

}  // namespace midge::tflm
