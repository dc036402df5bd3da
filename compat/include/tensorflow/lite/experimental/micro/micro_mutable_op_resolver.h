#pragma once

#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
