/* How the run went, and what that says about the severity of a fault. */
#pragma once

#include "rules/finding.h"

/* It ended with a status other than 0, or by a signal. A job that was interrupted from outside
 * has not failed. */
bool outcome_failed(const struct trace *trace);

/* It failed by a signal, its own or one that a shell passed on. */
bool outcome_crashed(const struct trace *trace);

/* The uncaught exception that the run's failure began with; NULL when none was seen. */
const struct python_exception *outcome_exception(const struct trace *trace);

/* The first uncaught exception, in any process, whose type or message, or that of one of its
 * causes, holds `clue` in any case. */
const struct python_exception *outcome_exception_with(const struct trace *trace, const char *clue);

/* "Type: how the message begins"; NULL for NULL. */
const char *outcome_exception_text(const struct python_exception *exception);

/* What the user saw: the exception, else the signal that killed the program, else NULL. */
const char *outcome_symptom(const struct trace *trace);

/* It quotes a key or a file name of the program's own, in which any word can occur. */
bool outcome_is_about_data(const struct python_exception *exception);

/* The run ended with an exception that says nothing of libraries, imports or the GPU. */
bool outcome_is_unrelated(const struct trace *trace);

/* The run failed as a program does that checks for a GPU and finds none. */
bool outcome_may_be_for_gpu(const struct trace *trace);

/* For a real fault: an error when the run failed in a way that it can explain, else a warning.
 * `clue`, which may be NULL, is text that ties an exception to it, such as a library's name. */
enum severity outcome_severity(const struct trace *trace, const char *clue);

/* The same for a fault that costs the GPU, which is also an error when the program wanted a GPU
 * that is there, whatever its exit status. */
enum severity outcome_severity_without_gpu(const struct trace *trace, const char *clue);

/* The machine has an NVIDIA GPU, as far as the trace shows. */
bool outcome_has_gpu(const struct trace *trace);
