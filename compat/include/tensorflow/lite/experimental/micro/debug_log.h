#pragma once

#include "tensorflow/lite/micro/debug_log.h"
