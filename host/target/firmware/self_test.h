/* A self-test for any board: it runs a model, checks the outputs and prints the time per step. */
#ifndef MIDGE_SELF_TEST_H_
#define MIDGE_SELF_TEST_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns 0 if the outputs are right. `timer` counts up and wraps at 2^32. If it is NULL, a
 * Cortex-M3 or later uses its DWT cycle counter, and other cores print no times. */
int midge_self_test(void (*print)(const char* text), uint32_t (*timer)(void));

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_SELF_TEST_H_ */
