// Built by GCC 11 or later, growing a vector needs a function from libstdc++'s GLIBCXX_3.4.29.
#include <vector>

void append(std::vector<int> &values)
{
    values.push_back(1);
}
