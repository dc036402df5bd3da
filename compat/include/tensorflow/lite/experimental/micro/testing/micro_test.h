#pragma once

#include "tensorflow/lite/micro/testing/micro_test.h"
