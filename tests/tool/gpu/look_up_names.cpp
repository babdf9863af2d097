// For each line of a file, prints the capabilities that it may mean, and why it is refused.
#include <fstream>
#include <iostream>

#include "gpu/names.hpp"

using namespace cuda_arch;

int main(int argc, char** argv) {
  std::ifstream names(argc > 1 ? argv[1] : "");
  for (std::string name; std::getline(names, name);) {
    Strings meanings;
    for (const int capability : look_up(name))
      meanings.push_back(std::to_string(capability));
    const bool explain = argc > 2 && meanings.size() != 1;
    std::cout << join(meanings, ";") << '\t' << (explain ? why_unresolved(name) : "") << '\n';
  }
  return names.eof() ? 0 : 1;
}
