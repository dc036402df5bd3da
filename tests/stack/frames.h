/* Functions with a frame of a known size, which the compiler must keep. */
#pragma once

#define KEEP __attribute__((noinline, used))
#define FRAME(name, bytes)                  \
  KEEP int name(int seed) {                 \
    volatile char room[bytes];              \
    room[0] = room[bytes - 1] = (char)seed; \
    return room[0];                         \
  }
