// Error codes on a hot path: a recursive-descent calculator, on lines of which some are wrong.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum { NO_FAULT, UNEXPECTED, DIVISION_BY_ZERO } Fault;
typedef struct { const char *text; size_t at; } Parser;

#define TRY(call) do { Fault fault = (call); if (fault) return fault; } while (0)

static char peek(const Parser *parser) { return parser->text[parser->at]; }
static Fault sum(Parser *parser, int64_t *value);

static Fault expect(Parser *parser, char wanted) {
    if (peek(parser) != wanted) return UNEXPECTED;
    parser->at++;
    return NO_FAULT;
}

static Fault factor(Parser *parser, int64_t *value) {
    if (peek(parser) >= '0' && peek(parser) <= '9') {
        *value = parser->text[parser->at++] - '0';
        return NO_FAULT;
    }
    TRY(expect(parser, '('));
    TRY(sum(parser, value));
    return expect(parser, ')');
}

static Fault product(Parser *parser, int64_t *value) {
    TRY(factor(parser, value));
    while (peek(parser) == '*' || peek(parser) == '/') {
        bool is_division = parser->text[parser->at++] == '/';
        int64_t right;
        TRY(factor(parser, &right));
        if (is_division && right == 0) return DIVISION_BY_ZERO;
        *value = is_division ? *value / right : *value * right;
    }
    return NO_FAULT;
}

static Fault sum(Parser *parser, int64_t *value) {
    TRY(product(parser, value));
    while (peek(parser) == '+') {
        parser->at++;
        int64_t right;
        TRY(product(parser, &right));
        *value += right;
    }
    return NO_FAULT;
}

int main(void) {
    const char *lines[] = {"(1+2)*(3+4*(5+6))+7/2;", "9*(8+(7*(6+5)))/3+1;", "4*(2+2)/(0*7)+1;", "((1+2)*3+(4*;"};
    volatile size_t hidden_count = 4;
    size_t count = hidden_count;
    int64_t total = 0;
    for (size_t turn = 0; turn < 3000000; turn++) {
        Parser parser = {lines[turn % count], 0};
        int64_t value;
        Fault fault = sum(&parser, &value);
        total += fault == NO_FAULT ? value : fault == UNEXPECTED ? (int64_t)parser.at : -1;
    }
    printf("%ld\n", total);
}
