/* conda-forge's gcc has libiberty, and keeps this header among those for plug-ins. */
#include <hashtab.h>
