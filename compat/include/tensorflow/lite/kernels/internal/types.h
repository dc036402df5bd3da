#pragma once

#include "tensorflow/lite/kernels/internal/runtime_shape.h"
