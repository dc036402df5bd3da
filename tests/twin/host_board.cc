// boards/board.h on the host, as far as the twin driver needs it.
#include <stdio.h>
#include <stdlib.h>

#include "board.h"

namespace board {

void Print(const char* text) {
  fputs(text, stdout);
  fflush(stdout);  // A sanitizer ends the program without flushing.
}

void PrintNumber(uint32_t number) { printf("%u", number); }

void Exit(int status) { exit(status); }

File File::ForReading(const char* name) {
  return File(reinterpret_cast<uintptr_t>(fopen(name, "rb")));
}

File File::ForWriting(const char* name) {
  return File(reinterpret_cast<uintptr_t>(fopen(name, "wb")));
}

bool File::Read(void* data, size_t size) const {
  auto* file = reinterpret_cast<FILE*>(handle_);
  return size == 0 || (file != nullptr && fread(data, 1, size, file) == size);
}

bool File::Write(const void* data, size_t size) const {
  auto* file = reinterpret_cast<FILE*>(handle_);
  return size == 0 || (file != nullptr && fwrite(data, 1, size, file) == size);
}

}  // namespace board
