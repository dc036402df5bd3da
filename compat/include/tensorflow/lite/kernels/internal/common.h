#pragma once

#include "tensorflow/lite/kernels/internal/quantization_util.h"
