#pragma once

#include "tensorflow/lite/micro/compatibility.h"
