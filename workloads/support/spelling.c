/* Spelling is on the path of every operation, so it copies two words at a time from a table. */
#include "workloads/support/spelling.h"

#include <string.h>

#define WORD0 "zero"
#define WORD1 "eins"
#define WORD2 "deux"
#define WORD3 "tres"
#define WORD4 "quattro"
#define WORD5 "пять"
#define WORD6                                                                                      \
    "\xd8\xb3\xd8\xaa\xd8\xa9" /* Arabic, escaped so that editors keep the line in order */
#define WORD7 "सात"
#define WORD8 "捌"
#define WORD9 "ஒன்பது"

/* Words, each followed by a space. Copying a whole phrase is faster than copying `bytes` of it. */
struct phrase {
    char text[47];
    unsigned char bytes;
};

// clang-format off
#define PHRASE(words) {words " ", sizeof(words)}
#define TEN_PHRASES(before) \
    PHRASE(before WORD0), PHRASE(before WORD1), PHRASE(before WORD2), PHRASE(before WORD3), \
    PHRASE(before WORD4), PHRASE(before WORD5), PHRASE(before WORD6), PHRASE(before WORD7), \
    PHRASE(before WORD8), PHRASE(before WORD9)
// clang-format on

static const struct phrase digits[10] = {TEN_PHRASES("")};
static const struct phrase pairs[100] = {
    TEN_PHRASES(WORD0 " "), TEN_PHRASES(WORD1 " "), TEN_PHRASES(WORD2 " "), TEN_PHRASES(WORD3 " "),
    TEN_PHRASES(WORD4 " "), TEN_PHRASES(WORD5 " "), TEN_PHRASES(WORD6 " "), TEN_PHRASES(WORD7 " "),
    TEN_PHRASES(WORD8 " "), TEN_PHRASES(WORD9 " "),
};

static char *append(char *out, const struct phrase *phrase)
{
    memcpy(out, phrase, sizeof *phrase);
    return out + phrase->bytes;
}

size_t spell_number(uint128 number, char out[SPELLING_ROOM])
{
    unsigned char lower_pairs[20];
    size_t count = 0;
    for (; number > UINT64_MAX; number /= 100) /* slow division, but rare */
        lower_pairs[count++] = (unsigned char)(number % 100);
    uint64_t rest = (uint64_t)number;
    for (; rest >= 100; rest /= 100)
        lower_pairs[count++] = (unsigned char)(rest % 100);

    char *end = append(out, rest < 10 ? &digits[rest] : &pairs[rest]);
    while (count)
        end = append(end, &pairs[lower_pairs[--count]]);
    return (size_t)(end - out) - 1;
}

/* Which digit a word would be: no two have the same third byte. */
static unsigned digit_of(const unsigned char *word)
{
    static const unsigned char by_third_byte[256] = {
        ['r'] = 0,  ['n'] = 1,  ['u'] = 2,  ['e'] = 3,  ['a'] = 4,
        [0xd1] = 5, [0xd8] = 6, [0xb8] = 7, [0x8c] = 8, [0x92] = 9,
    };
    return by_third_byte[word[2]];
}

bool unspell_number(const void *spelled, size_t bytes, uint128 *number)
{
    const unsigned char *word = spelled;
    uint128 value = 0;
    while (bytes >= 3) {
        unsigned digit = digit_of(word);
        size_t length = digits[digit].bytes - 1U;
        if (length > bytes || memcmp(word, digits[digit].text, length) != 0)
            return false;
        if (value > ~(uint128)0 / 10 || __builtin_add_overflow(value * 10, digit, &value))
            return false;
        if (length == bytes) {
            *number = value;
            return true;
        }
        if (word[length] != ' ' || value == 0) /* no leading zero */
            return false;
        word += length + 1;
        bytes -= length + 1;
    }
    return false;
}
