/* A plugin for qemu-user that counts the instructions of a program with one thread. At the end it
 * logs a line for each translated block: the instructions run in it, its address and its function.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Debian does not ship qemu's header, so the few calls that are needed are declared here. */
struct qemu_plugin_tb;
struct qemu_plugin_insn;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*call)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb, void (*call)(unsigned, void *),
                                          int flags, void *user);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*call)(uint64_t, void *), void *user);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *tb);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *tb, size_t index);
const char *qemu_plugin_insn_symbol(const struct qemu_plugin_insn *instruction);
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

/* qemu 9 and later refuse version 1, and earlier ones refuse version 2. */
#ifndef PLUGIN_VERSION
#define PLUGIN_VERSION 1
#endif
int qemu_plugin_version = PLUGIN_VERSION;

struct block {
    uint64_t runs, length, address;
    const char *function;
    struct block *next;
};

static struct block *blocks;

static void count_run(unsigned cpu, void *block)
{
    (void)cpu;
    ((struct block *)block)->runs++;
}

static void watch_block(uint64_t id, struct qemu_plugin_tb *tb)
{
    (void)id;
    struct block *block = malloc(sizeof *block);
    if (!block)
        abort();
    *block = (struct block){ 0, qemu_plugin_tb_n_insns(tb), qemu_plugin_tb_vaddr(tb),
                             qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(tb, 0)), blocks };
    blocks = block;
    qemu_plugin_register_vcpu_tb_exec_cb(tb, count_run, 0, block);
}

static void report(uint64_t id, void *user)
{
    (void)id;
    (void)user;
    for (const struct block *block = blocks; block; block = block->next)
        (void)fprintf(stderr, "%" PRIu64 " %" PRIu64 " %" PRIx64 " %s\n", block->runs,
                      block->length, block->address, block->function ? block->function : "?");
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    (void)argc;
    (void)argv;
    qemu_plugin_register_vcpu_tb_trans_cb(id, watch_block);
    qemu_plugin_register_atexit_cb(id, report, NULL);
    return 0;
}
