/* The protocol in one-shot mode, for a little-endian machine. There is nothing to edit here. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Row after row. Observations are rows, and a vector is one row. */
typedef struct {
    size_t rows, columns;
    double *at;
} Matrix;

#define ROW(m, i) ((m).at + (i) * (m).columns)
#define AT(m, i, j) ROW(m, i)[j]
#define EACH(m, i, j) \
    for (size_t i = 0; i < (m).rows; i++) \
        for (size_t j = 0; j < (m).columns; j++)

/* n_components and variance_fraction are 0, and new_rows is empty, unless they were asked for. */
typedef struct {
    size_t n_components;
    double variance_fraction;
    int ddof, scale, scale_ddof, whiten;
    Matrix new_rows;
} Options;

static void pca(Matrix x, Options options);

static const char *serve_folder;
static char serve_request[1 << 16], serve_values[1 << 12];
static size_t serve_missing;

static void serve_require(int success, const char *what) {
    if (success) return;
    perror(what);
    exit(1);
}

static FILE *serve_open(const char *name, const char *mode) {
    char path[1 << 12];
    snprintf(path, sizeof path, "%s/%s", serve_folder, name);
    FILE *file = fopen(path, mode);
    serve_require(file != NULL, path);
    return file;
}

/* What follows the first "key": in compact JSON, or an empty string. */
static const char *serve_find(const char *json, const char *key) {
    char quoted[64];
    int length = snprintf(quoted, sizeof quoted, "\"%s\":", key);
    const char *found = strstr(json, quoted);
    return found ? found + length : "";
}

static void serve_finish(const char *key, char open, const char *text, char close) {
    FILE *file = serve_open("answer.json", "w");
    long id = atol(serve_find(serve_request, "id"));
    fprintf(file, "{\"protocol\":1,\"id\":%ld,\"%s\":%c%s%c}\n", id, key, open, text, close);
    serve_require(fclose(file) == 0, "answer.json");
    exit(0);
}

static inline Matrix zeros(size_t rows, size_t columns) {
    Matrix m = {rows, columns, (double *)calloc(rows * columns + 1, sizeof(double))};
    serve_require(m.at != NULL, "calloc");
    return m;
}

/* Decline this request. The reason has no quotes or backslashes. */
static inline void refuse(const char *reason) { serve_finish("refusal", '"', reason, '"'); }

/* Whether this quantity will be checked. */
static inline int wanted(const char *name) {
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%s\"", name);
    const char *list = serve_find(serve_request, "quantities"), *found = strstr(list, quoted);
    return found && found < strchr(list, ']');
}

/* Whether every wanted quantity has been given. */
static inline int all_given(void) { return serve_missing == 0; }

/* Answer with this quantity, once. */
static inline void give(const char *name, Matrix m) {
    if (!wanted(name)) return;
    char path[64], shape[64] = "";
    snprintf(path, sizeof path, "%s.bin", name);
    FILE *file = serve_open(path, "wb");
    size_t count = m.rows * m.columns, used = strlen(serve_values);
    serve_require(fwrite(m.at, sizeof(double), count, file) == count && fclose(file) == 0, path);
    if (strcmp(name, "n_components")) snprintf(shape, sizeof shape, "%zu,%zu", m.rows, m.columns);
    snprintf(serve_values + used, sizeof serve_values - used,
             "%s\"%s\":{\"file\":\"%s\",\"shape\":[%s]}", used ? "," : "", name, path, shape);
    serve_missing--;
}

static Matrix serve_read(const char *key) {
    const char *array = serve_find(serve_request, key);
    if (!*array) return zeros(0, 0);
    char name[256];
    size_t rows, columns;
    int fields = sscanf(serve_find(array, "file"), "\"%255[^\"]", name) +
                 sscanf(serve_find(array, "shape"), "[%zu,%zu", &rows, &columns);
    serve_require(fields == 3, key);
    Matrix m = zeros(rows, columns);
    FILE *file = serve_open(name, "rb");
    serve_require(fread(m.at, sizeof(double), rows * columns, file) == rows * columns, name);
    fclose(file);
    return m;
}

int main(int count, char **arguments) {
    if (count < 2) return fputs("Run this with: pca-conformance run mine.yaml\n", stderr), 2;
    serve_folder = arguments[count - 1];
    FILE *file = serve_open("request.json", "rb");
    serve_require(fread(serve_request, 1, sizeof serve_request - 1, file) > 0, "request.json");
    fclose(file);

    for (const char *c = serve_find(serve_request, "quantities"); *c && *c != ']'; c++)
        serve_missing += *c == '"';
    serve_missing /= 2;

    const char *given = serve_find(serve_request, "options");
    const char *ddof = serve_find(given, "ddof"), *scale_ddof = serve_find(given, "scale_ddof");
    Options options;
    options.n_components = strtoul(serve_find(given, "n_components"), NULL, 10);
    options.variance_fraction = atof(serve_find(given, "variance_fraction"));
    options.ddof = *ddof ? atoi(ddof) : 1;
    options.scale = *serve_find(given, "scale") == 't';
    options.scale_ddof = *scale_ddof ? atoi(scale_ddof) : 1;
    options.whiten = *serve_find(given, "whiten") == 't';
    options.new_rows = serve_read("new_rows");
    pca(serve_read("data"), options);
    serve_finish("values", '{', serve_values, '}');
}
