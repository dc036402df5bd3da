// A firmware that links every operator, to be measured and searched. It is never run.
#include "midge/midge.h"

midge_interpreter interpreter;
midge_config config;

int main() {
  config.resolver = midge_all_ops();
  midge_setup(&interpreter, &config);
  return midge_invoke(&interpreter).code;
}
