/* Checked mode, which names the node that damages memory, and the dumps that build on it.
 * docs/checked-mode.md has the rest. */
#ifndef MIDGE_CHECKED_H_
#define MIDGE_CHECKED_H_

#include "midge/damage.h"
#include "midge/midge.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In place of midge_setup; it needs a larger arena. An invoke then ends with MIDGE_MEMORY_DAMAGED
 * after the step that did the damage, and so does every later one until the next set-up. Under
 * AddressSanitizer, a step can touch no tensor, scratch or state but its own. */
midge_status midge_setup_checked(midge_interpreter* interpreter, const midge_config* config);

/* Its kind is MIDGE_NO_DAMAGE if there is none, or if the set-up was not a checked one. */
midge_damage midge_damage_of(const midge_interpreter* interpreter);

/* Writes the sentence for that damage, as midge_describe does for a status. */
size_t midge_describe_damage(const midge_interpreter* interpreter, char* text, size_t size);

/* Prints every tensor and node, the converter's version and the arena's use. After a plain set-up
 * only constants, inputs and outputs have an address. */
midge_status midge_dump(const midge_interpreter* interpreter, midge_print_line print,
                        void* context);

/* The rest give MIDGE_MISUSE unless the set-up was a checked one. */

midge_status midge_check_weights(midge_interpreter* interpreter, midge_weight_checks when);

/* Invokes twice on the present inputs, with two fill values, to find an output that a node leaves
 * unwritten. It resets the model before each, and after them. */
midge_status midge_find_unwritten(midge_interpreter* interpreter);

/* Each later invoke prints a checksum of each tensor, for `midge compare`. NULL stops that. */
midge_status midge_trace(midge_interpreter* interpreter, midge_print_line print, void* context);

#ifdef __cplusplus
}
#endif

#endif /* MIDGE_CHECKED_H_ */
