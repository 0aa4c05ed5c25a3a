#pragma once

/// Runs the command, and returns its exit status. The program's main() calls this, and so does the
/// launcher that pip installs, which finds it in the Python module by this name.
extern "C" [[gnu::visibility("default")]] int subtexel_main(int argc, char** argv);
