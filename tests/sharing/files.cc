// A tensor from input.bin and to output.bin, for a program in C too.
#include "board.h"
#include "midge/types.h"

extern "C" bool Load(midge_tensor input) {
  return board::File::ForReading("input.bin").Read(input.data, input.bytes);
}

extern "C" bool Save(midge_tensor output) {
  return board::File::ForWriting("output.bin").Write(output.data, output.bytes);
}
