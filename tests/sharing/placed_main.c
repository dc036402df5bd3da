/* Runs a model that was compiled for two regions. test_regions.py supplies the rest. */
#include "midge/placement.h"
#include "net.h"

bool Load(midge_tensor input);
bool Save(midge_tensor output);

static MIDGE_FAST_RAM uint8_t fast[NET_REGION_0_BYTES];
static MIDGE_SLOW_RAM uint8_t slow[NET_REGION_1_BYTES];
static net_instance net;

int main(void) {
  midge_copy_hot_code();
  midge_span regions[NET_REGION_COUNT] = {{fast, sizeof fast}, {slow, sizeof slow - 1}};
  const midge_status refusal = net_init_regions(&net, NULL, NET_ARENA_BYTES, regions);
  if (refusal.code != MIDGE_MISUSE || refusal.detail != 1 || refusal.needed != sizeof slow)
    return 1;
  regions[1].bytes = sizeof slow;
  regions[0].start = slow;
  if (net_init_regions(&net, NULL, NET_ARENA_BYTES, regions).code != MIDGE_MISUSE) return 5;
  if (net_init_regions(&net, NULL, NET_ARENA_BYTES, NULL).code != MIDGE_MISUSE) return 6;
  regions[0].start = fast;
  if (net_init_regions(&net, NULL, NET_ARENA_BYTES, regions).code != MIDGE_OK) return 2;
  if (!Load(net_input(&net, 0)) || net_invoke(&net).code != MIDGE_OK) return 3;
  return Save(net_output(&net, 0)) ? 0 : 4;
}
