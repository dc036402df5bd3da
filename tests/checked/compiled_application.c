/* Plants faults in a compiled model's own function. test_compiled.py writes mine.h. */
#include <stdio.h>
#include <string.h>

#include "mine.h"

static enum { kSound, kPast, kBefore, kInput, kUnwritten } fault;

int mine_custom_Scale(const midge_tensor* inputs, size_t input_count, const midge_tensor* outputs,
                      size_t output_count, const uint8_t* options, size_t options_size) {
  char* y = outputs[0].data;
  memcpy(y, inputs[0].data, outputs[0].bytes - (fault == kUnwritten ? 4 : 0));
  if (fault == kPast) memset(y + outputs[0].bytes, 0, 24);
  if (fault == kBefore) y[-1] = 0;
  if (fault == kInput) ++*(char*)inputs[0].data;
  return input_count == output_count && options[options_size - 1] == 5 ? 0 : 1;
}

static void Print(void* context, const char* line) { fprintf(context, "%s\n", line); }

static void Show(const mine_instance* model, midge_status status) {
  char text[300];
  mine_describe_damage(model, text, sizeof text);
  printf("%d %d %s\n", status.code, (int)mine_damage(model).step.node, text);
}

int main(void) {
  _Alignas(16) static char arena[MINE_ARENA_BYTES];
  static mine_instance model;
  if (mine_init(&model, arena, sizeof arena - 1).needed != MINE_ARENA_BYTES) return 1;
  if (mine_init(&model, NULL, sizeof arena).code != MIDGE_ARENA_TOO_SMALL) return 2;
  if (mine_init_once(&model, arena, sizeof arena).code != MIDGE_OK) return 3;
  mine_dump(&model, Print, stdout);
  mine_trace(&model, Print, stdout);
  mine_invoke(&model);

  for (fault = kSound; fault <= kUnwritten; ++fault) {
    mine_init_shared(&model, arena + MINE_STATE_BYTES, MINE_SHARED_BYTES, arena, MINE_STATE_BYTES);
    Show(&model, fault == kUnwritten ? mine_find_unwritten(&model) : mine_invoke(&model));
  }
  mine_init(&model, arena, sizeof arena);
  memset(mine_input(&model, 0).data, 0, MINE_INPUT_0_BYTES + 1);
  Show(&model, mine_invoke(&model));
  return 0;
}
