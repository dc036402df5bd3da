// An application that runs an emitted self-test: with no timer, and with one that counts its calls.
#include "board.h"
#include "self_test.h"

namespace {

uint32_t CountCalls() {
  static uint32_t calls;
  return ++calls;
}

}  // namespace

int main() {
  return midge_self_test(board::Print, nullptr) + midge_self_test(board::Print, CountCalls);
}
