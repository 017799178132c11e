// Does with llama.cpp what generate_worker.rok does, on as many threads as it has cores.
//
// usage: llama_worker MODEL.gguf prompt|token|text, or with no arguments to print what llama.cpp was built for

#define _GNU_SOURCE
#include <llama.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PROMPT = 128, TOKENS = 8, CONTEXT = 256, NPY_HEADER = 128 };

static struct llama_context *context;
static int vocabulary;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void log_errors(enum ggml_log_level level, const char *text, void *data) {
    if (level == GGML_LOG_LEVEL_ERROR) fputs(text, stderr);
}

static const float *forward(llama_token *ids, int count) {
    if (llama_decode(context, llama_batch_get_one(ids, count)) != 0) exit(1);
    return llama_get_logits_ith(context, -1);
}

static double run(bool times_tokens) {
    llama_token ids[PROMPT + TOKENS];
    for (int position = 0; position < PROMPT + TOKENS; position++) ids[position] = 1000 + 37 * position;
    llama_memory_clear(llama_get_memory(context), false);
    double start = now();
    forward(ids, PROMPT);
    if (!times_tokens) return now() - start;
    start = now();
    for (int position = PROMPT; position < PROMPT + TOKENS; position++) forward(&ids[position], 1);
    return (now() - start) / TOKENS;
}

static FILE *start_result(int rows) {
    char header[NPY_HEADER];
    snprintf(header, sizeof header, "{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d)}", rows, vocabulary);
    FILE *file = fopen("result.npy", "wb");
    if (!file) exit(1);
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, NPY_HEADER - 10, 0, NPY_HEADER - 11, header);
    return file;
}

static int read_text(void) {
    uint64_t ids[CONTEXT];
    FILE *text = fopen("text.npy", "rb");
    if (!text || fseek(text, NPY_HEADER, SEEK_SET) != 0) return 1;
    int count = fread(ids, sizeof *ids, CONTEXT, text);
    FILE *result = start_result(count);
    for (int position = 0; position < count; position++) {
        fwrite(forward(&(llama_token){ids[position]}, 1), sizeof(float), vocabulary, result);
    }
    return fclose(result);
}

int main(int count, char **arguments) {
    llama_log_set(log_errors, NULL);
    llama_backend_init();
    ggml_backend_load_all();
    if (count < 3) return puts(llama_print_system_info()) < 0;

    // A mapped file would count as memory beside the repacked weights.
    struct llama_model_params loading = llama_model_default_params();
    loading.use_mmap = false;
    loading.n_gpu_layers = 0;
    struct llama_model *model = llama_model_load_from_file(arguments[1], loading);
    if (!model) return 1;
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    struct llama_context_params settings = llama_context_default_params();
    settings.n_ctx = CONTEXT;
    settings.n_threads = settings.n_threads_batch = CPU_COUNT(&cores);
    context = llama_init_from_model(model, settings);
    if (!context) return 1;
    vocabulary = llama_vocab_n_tokens(llama_model_get_vocab(model));
    if (strcmp(arguments[2], "text") == 0) return read_text();

    bool times_tokens = strcmp(arguments[2], "token") == 0;
    run(times_tokens);
    FILE *result = start_result(1);
    fwrite(llama_get_logits_ith(context, -1), sizeof(float), vocabulary, result);
    fclose(result);
    puts("ready");
    for (int repetitions; fflush(stdout) == 0 && scanf("%d", &repetitions) == 1;) {
        double seconds = 0;
        while (repetitions-- > 0) seconds += run(times_tokens);
        printf("%.9f\n", seconds);
    }
}
