#include "messages.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>

#include "io/file.hpp"

namespace subtexel::cli {

// If a standard stream is closed, the next file to be opened would get its descriptor, and so its
// messages. /dev/null takes the descriptor instead. It is opened read-only for outputs and
// write-only for the input, so that using the stream still fails.
void guard_standard_streams() {
  std::signal(SIGPIPE, SIG_IGN);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1)
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// Terminals also obey the C1 control codes 0x80 to 0x9F, both as single bytes and as their UTF-8
// form, which is 0xC2 and then the code.
std::string printable(std::string_view text) {
  std::string shown;
  int awaited = 0;  // The continuation bytes that the current UTF-8 character still needs.
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool continues = awaited > 0 && (byte & 0xC0) == 0x80;
    awaited = continues ? awaited - 1 : std::countl_one(byte) - 1;
    const bool is_high_code =
        byte >= 0x7F && byte <= 0x9F && (!continues || shown.ends_with('\xC2'));
    if (is_high_code && continues) shown.pop_back();
    shown += byte < ' ' || is_high_code ? '?' : letter;
  }
  return shown;
}

void print_message(std::string_view message) {
  // A long message keeps its start, which names the argument, and its end, which gives the remedy.
  // Each part is long enough for any real path.
  constexpr std::size_t kKeptAtEachEnd = PATH_MAX;
  std::string shown(message);
  if (shown.size() > 2 * kKeptAtEachEnd)
    shown.replace(kKeptAtEachEnd, shown.size() - 2 * kKeptAtEachEnd, "...");
  std::fprintf(stderr, "subtexel: %s\n", printable(shown).c_str());
}

void print_result(std::string_view text) try {
  io::write_stream(stdout, std::as_bytes(std::span(text)));
} catch (const io::SystemError& error) {
  if (error.number != EPIPE) throw io::named("write", "-", error);
}

}  // namespace subtexel::cli
