// Strings and a hash table that keeps insertion order: makes a text, splits it into words and counts them.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { char *bytes; size_t length, capacity; } Text;
typedef struct { const char *word; size_t length; uint32_t hash; int count; } Entry;
// Each slot is zero, or one more than the position of an entry.
typedef struct { uint32_t *slots; size_t mask; Entry *entries; size_t length; } Table;

static void push(Text *text, char letter) {
    if (text->length == text->capacity) text->bytes = realloc(text->bytes, text->capacity = 2 * text->capacity + 16);
    text->bytes[text->length++] = letter;
}

static Text make_text(int words) {
    Text text = {0};
    uint32_t state = 1;
    while (words--) {
        state = state * 1664525 + 1013904223;
        uint32_t number = (state >> 8) % 20000;
        for (uint32_t letters = 3 + number % 5; letters--; number = number / 26 + 7) push(&text, 'a' + number % 26);
        push(&text, ' ');
    }
    return text;
}

static uint32_t hash_of(const char *word, size_t length) {
    uint32_t hash = 2166136261;
    for (size_t i = 0; i < length; i++) hash = (hash ^ (uint8_t)word[i]) * 16777619;
    return hash;
}

static uint32_t *slot_for(const Table *table, const char *word, size_t length, uint32_t hash) {
    for (size_t at = hash & table->mask;; at = (at + 1) & table->mask) {
        if (!table->slots[at]) return &table->slots[at];
        const Entry *entry = &table->entries[table->slots[at] - 1];
        if (entry->hash == hash && entry->length == length && !memcmp(entry->word, word, length)) return &table->slots[at];
    }
}

static void grow(Table *table) {
    free(table->slots);
    table->mask = 2 * table->mask + 1;
    table->slots = calloc(table->mask + 1, sizeof(uint32_t));
    table->entries = realloc(table->entries, (table->mask / 2 + 1) * sizeof(Entry));
    for (size_t i = 0; i < table->length; i++) {
        const Entry *entry = &table->entries[i];
        *slot_for(table, entry->word, entry->length, entry->hash) = i + 1;
    }
}

static int get(const Table *table, const char *word, size_t length) {
    uint32_t slot = *slot_for(table, word, length, hash_of(word, length));
    return slot ? table->entries[slot - 1].count : 0;
}

static void set(Table *table, const char *word, size_t length, int count) {
    if (table->length > table->mask / 2) grow(table);
    uint32_t hash = hash_of(word, length), *slot = slot_for(table, word, length, hash);
    if (!*slot) {
        table->entries[table->length] = (Entry){word, length, hash, 0};
        *slot = ++table->length;
    }
    table->entries[*slot - 1].count = count;
}

int main(void) {
    Text text = make_text(500000);
    size_t distinct = 0;
    int most = 0;
    for (int turn = 0; turn < 6; turn++) {
        Table counts = {.mask = 3};
        grow(&counts);
        const char *word = text.bytes, *end = word + text.length;
        for (const char *space; (space = memchr(word, ' ', end - word)); word = space + 1)
            if (space > word) set(&counts, word, space - word, get(&counts, word, space - word) + 1);
        distinct += counts.length;
        for (size_t i = 0; i < counts.length; i++)
            if (counts.entries[i].count > most) most = counts.entries[i].count;
        free(counts.slots);
        free(counts.entries);
    }
    printf("%zu %zu %d\n", text.length, distinct, most);
}
