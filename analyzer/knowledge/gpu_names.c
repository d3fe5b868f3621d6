#include "knowledge/gpu_names.h"

#include <ctype.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"

enum {
    NEAR_NAME_COUNT = 3,
};

/* From NVIDIA's lists of CUDA GPUs; December 2026. */
// clang-format off
static const struct {
    unsigned sm;
    bool has_arm_host;
    const char *names;
} models[] = {
    {35,  false, "K20,K20c,K20m,K20X,K40,K40c,K40m,GTX 780"},
    {37,  false, "K80"},
    {50,  false, "M10,GTX 750"},
    {52,  false, "M4,M6,M40,M60,M2000,M4000,M5000,M6000,GTX 950,GTX 960,GTX 970,GTX 980,"
                 "GTX TITAN X"},
    {53,  true,  "Jetson Nano,Jetson TX1"},
    {60,  false, "P100,GP100"},
    {61,  false, "P4,P6,P40,P400,P600,P620,P1000,P2000,P2200,P4000,P5000,P6000,GT 1030,GTX 1050,"
                 "GTX 1060,GTX 1070,GTX 1080,TITAN Xp,TITAN X Pascal"},
    {62,  true,  "Jetson TX2"},
    {70,  false, "V100,V100S,GV100,TITAN V"},
    {72,  true,  "Xavier"},
    {75,  false, "T4,T4G,T400,T600,T1000,T1200,T2000,GTX 1630,GTX 1650,GTX 1660,RTX 2060,RTX 2070,"
                 "RTX 2080,TITAN RTX,Quadro RTX 3000,Quadro RTX 4000,Quadro RTX 5000,"
                 "Quadro RTX 6000,Quadro RTX 8000"},
    {80,  false, "A100,A30,A800"},
    {86,  false, "A2,A10,A10G,A16,A40,RTX 2050,RTX 3050,RTX 3060,RTX 3070,RTX 3080,RTX 3090,"
                 "RTX A400,RTX A500,RTX A1000,RTX A2000,RTX A3000,RTX A4000,RTX A4500,RTX A5000,"
                 "RTX A5500,RTX A6000"},
    {87,  true,  "Orin,Jetson Orin Nano"},
    {89,  false, "L2,L4,L20,L40,L40S,RTX 4050,RTX 4060,RTX 4070,RTX 4080,RTX 4090,RTX 4090D,"
                 "RTX 500 Ada,RTX 1000 Ada,RTX 2000 Ada,RTX 3000 Ada,RTX 3500 Ada,RTX 4000 Ada,"
                 "RTX 4500 Ada,RTX 5000 Ada,RTX 5880 Ada,RTX 6000 Ada"},
    {90,  false, "H100,H200,H800,H20"},
    {90,  true,  "GH200"},
    {100, false, "B100,B200"},
    {100, true,  "GB200"},
    {103, false, "B300"},
    {103, true,  "GB300"},
    {107, false, "Rubin"},
    {110, true,  "Thor"},
    {120, false, "RTX 5050,RTX 5060,RTX 5070,RTX 5080,RTX 5090,RTX 5090D,RTX PRO 500,RTX PRO 1000,"
                 "RTX PRO 2000,RTX PRO 3000,RTX PRO 4000,RTX PRO 4500,RTX PRO 5000,RTX PRO 6000"},
    {121, true,  "GB10,DGX Spark"},
};
// clang-format on

/* Words that are written without a space before the next, as in "rtx4090". */
static const char *const brands[] = {"nvidia", "geforce", "tesla", "quadro",
                                     "titan",  "rtx",     "gtx",   "pro"};
/* Words that tell no model from another. */
static const char idle_words[] = "nvidia geforce tesla gpu generation laptop mobile ti super nvl "
                                 "pcie sxm* hbm* gb *[0-9]gb";

static gpu_model_list all_models(void)
{
    gpu_model_list all = {0};
    array_each (row, models) {
        string_list names = text_words(row->names, ",");
        list_each (name, &names) {
            struct gpu_model *model = NEW(struct gpu_model);
            *model = (struct gpu_model){name, row->sm, row->has_arm_host};
            list_push(&all, model);
        }
    }
    return all;
}

/* "rtx2080ti" is three words, and "a10g" one. */
static size_t first_word_length(const char *text)
{
    array_each (brand, brands)
        if (text_starts_with(text, *brand))
            return strlen(*brand);
    size_t length = 1;
    while (text[length] && !(isdigit((unsigned char)text[length - 1]) &&
                             text_matches_any(text + length, "ti* ada* super* sxm* pcie* nvl*")))
        length++;
    return length;
}

static string_list words_of(const char *name)
{
    char *plain = text_copy(name);
    for (char *at = plain; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : ' ';
    string_list parts = text_words(plain, " "), words = {0};
    list_each (part, &parts)
        for (const char *rest = part; *rest; rest += first_word_length(rest)) {
            const char *word = text_slice(rest, first_word_length(rest));
            if (!text_matches_any(word, idle_words))
                list_push(&words, word);
        }
    return words;
}

static bool has_all(const string_list *words, const string_list *wanted)
{
    list_each (word, wanted)
        if (!strings_contain(words, word))
            return false;
    return wanted->count > 0;
}

/* The longest names that were typed in full. */
static gpu_model_list models_within(const string_list *typed)
{
    gpu_model_list all = all_models(), found = {0};
    size_t longest = 0;
    list_each (model, &all) {
        string_list words = words_of(model->name);
        if (words.count < longest || !has_all(typed, &words))
            continue;
        if (words.count > longest)
            found.count = 0;
        longest = words.count;
        list_push(&found, model);
    }
    return found;
}

/* Those whose names were typed in part. The 6000 of "RTX 6000" is also that of "RTX A6000". */
static gpu_model_list models_around(const string_list *typed)
{
    gpu_model_list all = all_models(), found = {0};
    list_each (model, &all) {
        string_list words = words_of(model->name);
        if (text_matches(list_last(&words), "a[0-9][0-9][0-9][0-9]"))
            list_push(&words, list_last(&words) + 1);
        if (has_all(&words, typed))
            list_push(&found, model);
    }
    return found;
}

gpu_model_list gpu_models_named(const char *name)
{
    string_list typed = words_of(name);
    gpu_model_list found = models_within(&typed);
    if (found.count == 0)
        found = models_around(&typed);
    list_each (model, &found)
        if (model->sm != found.items[0]->sm)
            return found;
    found.count = found.count > 0;
    return found;
}

static const char *spelling_of(const char *name)
{
    string_list words = words_of(name);
    return text_join(&words, "");
}

/* Of names that are equally near, one with the same first letter wins. */
static const char *nearest_name(const char *typed, const string_list *passed_over)
{
    gpu_model_list all = all_models();
    string_list spellings = {0}, names = {0};
    for (int same_start = true; same_start >= false; same_start--)
        list_each (model, &all) {
            const char *last_word = text_or(strrchr(model->name, ' '), model->name);
            const char *forms[] = {spelling_of(model->name), spelling_of(last_word)};
            array_each (form, forms)
                if ((**form == *typed) == same_start &&
                    !strings_contain(passed_over, model->name)) {
                    list_push(&spellings, *form);
                    list_push(&names, model->name);
                }
        }
    const char *nearest = text_nearest(typed, &spellings);
    list_each (spelling, &spellings)
        if (spelling == nearest)
            return names.items[spelling_index];
    return NULL;
}

string_list gpu_names_near(const char *name)
{
    char *typed = text_copy(spelling_of(name));
    for (char *at = typed; *at; at++)
        if (isdigit((unsigned char)at[0]) && at[1] == 'o')
            at[1] = '0';
    string_list near = {0};
    for (int round = 0; round < NEAR_NAME_COUNT; round++)
        strings_push_unique(&near, nearest_name(typed, &near));
    return near;
}
