#include "cli/commands.h"

int main(int argc, char** argv) { return layer_bench::run_program({argv, argv + argc}); }
