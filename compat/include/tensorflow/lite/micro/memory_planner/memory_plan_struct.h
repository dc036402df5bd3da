#pragma once

#include "tensorflow/lite/micro/memory_planner/micro_memory_planner.h"
