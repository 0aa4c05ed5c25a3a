#include "entry.hpp"

int main(int argc, char** argv) { return subtexel_main(argc, argv); }
