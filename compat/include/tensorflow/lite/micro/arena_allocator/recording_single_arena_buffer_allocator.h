#pragma once

#include "tensorflow/lite/micro/arena_allocator/single_arena_buffer_allocator.h"
