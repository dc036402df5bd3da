// The part of QEMU's plugin interface that the meter uses. Distributions do not ship its header.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint64_t PluginId;
enum { kNoRegisterAccess = 0, kReadsAndWrites = 3 };

void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, void (*)(PluginId, void* block));
void qemu_plugin_register_vcpu_insn_exec_cb(void* instruction, void (*)(unsigned, void*), int flags,
                                            void* data);
void qemu_plugin_register_vcpu_mem_cb(void* instruction,
                                      void (*)(unsigned, uint32_t, uint64_t, void*), int flags,
                                      int directions, void* data);
size_t qemu_plugin_tb_n_insns(const void* block);
void* qemu_plugin_tb_get_insn(const void* block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const void* instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t info);
